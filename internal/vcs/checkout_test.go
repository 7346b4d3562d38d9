package vcs

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func (p *project) addSubmodule(path string) {
	git(p.t, p.repo, "update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+","+path)
	git(p.t, p.repo, "commit", "-qm", "Add a submodule")
	p.fetch()
}

func TestGitWorksInAFilledFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "one\n", "dos.txt": "a\r\n", "run.sh": "#!/bin/sh\n", "link": "->a.txt",
		"a/b": "", "a-b": "", "a.b": "", "ünï code": "x"})
	second := p.commit(files{"a.txt": "one\ntwo\n"})
	files{".gitattributes": "* text eol=crlf\n"}.write(t, p.repo)
	git(t, p.repo, "add", ".gitattributes")
	p.addSubmodule("vendor/lib")
	dir := p.fill()

	expect.Equal(t, "status", git(t, dir, "status", "--short", "--branch"), "## main...origin/main")
	expect.Equal(t, "remotes", git(t, dir, "remote"), "origin")
	expect.Equal(t, "log", git(t, dir, "log", "--format=%H"), git(t, p.repo, "log", "--format=%H"))
	expect.Equal(t, "blame", git(t, dir, "blame", "-ls", "-L2,2", "a.txt"), second+" 2) two")
	wantPaths(t, p.stage(dir, Byproducts{}), "")

	files{"a.txt": "one\nTWO\n", "out/[x] y": "", "made *.txt": ""}.write(t, dir)
	expect.NoError(t, StartBranch(dir, job.Base{Branch: branch, Commit: p.base.Commit},
		Byproducts{Created: map[string]int64{"made *.txt": 0}, Folders: map[string]bool{"out": true}}))
	files{"made by hand.txt": ""}.write(t, dir)
	expect.Equal(t, "status", git(t, dir, "status", "--short", "--branch"), "## "+branch+"\n M a.txt\n?? \"made by hand.txt\"")
	expect.Equal(t, "diff", git(t, dir, "diff", "--numstat"), "1\t1\ta.txt")
}

func TestWhatWasStagedIsOutOfAFilledFoldersSight(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	blob := p.change(files{"a.txt": "another attempt\n"}).Files[0].After.Blob
	expect.Equal(t, "lookup", gitIn(t, p.fill(), blob+"\n", "cat-file", "--batch-check"), blob+" missing")
	content, err := p.mirror.ReadBlob(blob)
	expect.NoError(t, err)
	expect.Equal(t, "blob", string(content), "another attempt\n")
}

func TestTreeAndChangedBetween(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"b.txt": "b\n", "a/run.sh": "#!/bin/sh\n", "link": "->b.txt", "swap": "file\n"})
	first := p.base.Commit
	expect.NoError(t, os.Remove(filepath.Join(p.repo, "swap")))
	p.commit(files{"swap/inner": "folder\n", "b.txt": "bb\n", "big": strings.Repeat("x", maxFileSize+1)})
	p.addSubmodule("lib")

	tree, err := p.mirror.Tree(p.base.Commit)
	expect.NoError(t, err)
	expect.Equal(t, "files", strings.Join(tree.Files(), " "), "a/run.sh b.txt big swap/inner")
	content, err := tree.ReadFile("b.txt")
	expect.NoError(t, err)
	expect.Equal(t, "content", string(content), "bb\n")
	for _, name := range []string{"link", "lib", "a", "none", "../b.txt"} {
		_, err = tree.ReadFile(name)
		expect.Equal(t, name+" does not exist", errors.Is(err, fs.ErrNotExist), true)
	}
	_, err = tree.ReadFile("big")
	wantTooLarge(t, err, "big")

	changed, err := p.mirror.ChangedBetween(first, p.base.Commit)
	expect.NoError(t, err)
	expect.Equal(t, "changed", strings.Join(changed, " "), "b.txt big lib swap swap/inner")

	dir := p.fill()
	wantPaths(t, p.stage(dir, Byproducts{}), "")
	expect.NoError(t, os.Remove(filepath.Join(dir, "big")))
	wantGitAgrees(t, p, p.stage(dir, Byproducts{}))
}

func TestAHostileTreeIsNeverWritten(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"hook": "#!/bin/sh\n"})
	filled := p.worktree(p.fill())
	inner := plumbing.NewHash(git(t, p.repo, "rev-parse", "HEAD^{tree}"))
	for _, name := range []string{"..", ".", ".git", ".GIT", ".git ", "git~1", ".g\u200cit", `a\.git`, "a/../..", "/abs"} {
		tree := gitIn(t, p.repo, fmt.Sprintf("40000 %s\x00%s", name, inner[:]), "hash-object", "-w", "--literally", "-t", "tree", "--stdin")
		commit := git(t, p.repo, "commit-tree", "-m", "Hostile", tree)
		git(t, p.repo, "update-ref", "refs/heads/main", commit)
		_, err := p.mirror.Fetch(p.ctx(), "")
		expect.Problem(t, err, job.Lasting, "not safe")

		_, err = p.mirror.FetchClone(p.ctx(), job.Base{Branch: "main", Commit: commit}, CloneOptions{})
		expect.Problem(t, err, job.Lasting, "not safe")
		expect.Problem(t, filled.Apply(p.ctx(), []job.FileChange{{Path: name + "/hook"}}), job.Lasting, "not safe")
	}
}

func TestApplyGoesThroughNoLink(t *testing.T) {
	t.Parallel()
	for _, first := range []files{{}, {".gitattributes": "* text\n"}} {
		maps.Copy(first, files{"a/old": "old\n", "b/kept": "1\n", "c": "1\n", "real/old": "real\n", "real/kept": "real\n"})
		p := newProject(t, t.TempDir(), first)
		edited := p.fill()
		expect.NoError(t, os.Remove(filepath.Join(edited, "a/old")))
		files{"b/kept": "2\n", "c": "2\n"}.write(t, edited)
		dir := p.fill()
		files{"a": "->real", "b": "->real", "c": "->real/kept"}.write(t, dir)
		expect.NoError(t, p.worktree(dir).Apply(p.ctx(), p.stage(edited, Byproducts{}).Files))
		expect.Equal(t, "status", git(t, dir, "status", "--short"), " D a/old\n M b/kept\n M c\n?? a")
	}
}
