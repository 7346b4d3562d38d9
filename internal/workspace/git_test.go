package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/vcs/lfs"
)

// sabotage makes a .git run a program, hide files and convert them.
const sabotage = `sabotage() (cd "$1"; own=$(git rev-parse --absolute-git-dir)
	printf '#!/bin/sh\ntouch %s/obeyed; echo spoilt\n' "$2" >"$own/spy"; chmod +x "$own/spy"
	for key in core.fsmonitor filter.spy.clean filter.spy.smudge diff.external; do git config $key "$own/spy"; done
	for hook in post-index-change post-checkout reference-transaction; do cp "$own/spy" "$own/hooks/$hook"; done
	git -c core.fsmonitor= -c core.hooksPath=/dev/null update-index --assume-unchanged a.txt
	echo '*' >"$own/info/exclude"; echo '* filter=spy' >"$own/info/attributes"
	echo /nowhere >"$own/objects/info/alternates"
	cp "$own/config" ~/.gitconfig; rm -f "$2/obeyed"
); sabotage lib "$PWD"; sabotage . "$PWD"`

func TestNothingInACopysOwnGitIsObeyed(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n", ".gitattributes": "*.txt text\n"})
	p.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", p.repo, "lib")
	p.commit(nil)
	p.settings.Commands.Setup = sabotage
	prepared := p.prepare()
	fixer := p.open(prepared)
	p.run(fixer.Workspace(), `for dir in . lib; do echo b >$dir/a.txt; done; echo new >new.txt
		echo '*' >.git/info/exclude
		for name in config index; do (echo >>../git/watch/$name) 2>/dev/null && exit 1; done; true`)
	change := p.stage(fixer, "lib a.txt new.txt")
	expect.Equal(t, "the fixer's files", p.run(fixer.Workspace(), "ls"), "a.txt\nlib\nnew.txt")
	expect.Equal(t, "a clean copy",
		p.runClean(prepared, change.Files, "ls; cat a.txt new.txt"), "a.txt\nlib\nnew.txt\nb\nnew")
}

func TestATagRunsSetupAgainAndABranchDoesNot(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.settings.Commands.Setup = "git describe --tags >>version; git pack-refs --all"
	const look = "cat version; git branch -r --format='%(refname:lstrip=3)'; git status -sb -uno"
	p.git("tag", "v1")
	p.git("branch", "old")
	p.prepare()
	p.git("branch", "-m", "old", "new")
	p.events = nil
	expect.Equal(t, "a later run", p.runClean(p.prepare(), nil, look), "v1\nHEAD\nmain\nnew\n## main...origin/main")
	expect.Equal(t, "commands", p.recorded(progress.Command), "")
	p.git("tag", "-am", "Two", "v2")
	expect.Equal(t, "after a tag", p.runClean(p.prepare(), nil, "cat version"), "v2")
}

// inLFS commits a pointer, and has the repository's own store hold the content if it is to be had.
func (p *project) inLFS(name, content string, stored bool) {
	pointer := lfs.PointerTo([]byte(content))
	if stored {
		expect.NoError(p.t, lfs.StoreIn(filepath.Join(p.repo, ".git")).Put(pointer, strings.NewReader(content)))
	}
	p.commit(map[string]string{".gitattributes": "*.bin filter=lfs -text\n", name: string(pointer.Text())})
}

func TestWhatSetupFetchesIsNotMissing(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.inLFS("a.bin", "content", false)
	expect.NoError(t, os.Mkdir(filepath.Join(p.repo, "lib"), 0o755))
	p.git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",lib")
	p.commit(nil)
	missing := func() (names string) {
		for _, each := range p.prepare().Missing() {
			names += each.What + ";"
		}
		return names
	}
	for range 2 {
		expect.Equal(t, "missing", missing(), "the submodule lib;the Git LFS content of a.bin;")
	}
	p.settings.Commands.Setup = "cat lib/a"
	_, err := p.tryPrepare()
	expect.Problem(t, err, job.Lasting, "lacks the submodule lib", "setup exited")

	p.settings.Commands.Setup = "printf content >a.bin; git init -q lib; touch lib/a"
	expect.Equal(t, "missing after setup", missing(), "")
	p.stage(p.open(p.prepare()), "")
}

func TestLFSCanBeSkippedAsInAnyClone(t *testing.T) {
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.inLFS("a.bin", "content", true)
	expect.Equal(t, "by default", p.runClean(p.prepare(), nil, "cat a.bin"), "content")
	p.settings.Env = []string{"GIT_LFS_SKIP_SMUDGE=1"}
	expect.Equal(t, "skipped", p.runClean(p.prepare(), nil, "head -c7 a.bin"), "version")
}

func TestGitLFSWorksInABox(t *testing.T) {
	testenv.Program(t, "git-lfs")
	p := newProject(t, map[string]string{"a.txt": "a\n"})
	p.inLFS("a.bin", "content\n", true)
	p.settings.Commands.Setup = "git lfs install --local && git lfs pull"
	fixer := p.open(p.prepare())
	expect.Equal(t, "git",
		p.run(fixer.Workspace(), "git lfs ls-files -n; echo x >a.bin; git restore a.bin; git status -s; cat a.bin"),
		"a.bin\ncontent")
	p.stage(fixer, "")
}
