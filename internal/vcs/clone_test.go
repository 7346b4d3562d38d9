package vcs

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func shell(t expect.Tester, dir, script string) string {
	t.Helper()
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Env = dir, append(gitEnv(), "GIT_ALLOW_PROTOCOL=file", "HOME="+dir+".home")
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (p *project) realClone() string {
	p.t.Helper()
	dir, err := os.MkdirTemp(p.dir, "cloned")
	expect.NoError(p.t, err)
	shell(p.t, dir, "git clone -q --recurse-submodules "+p.repo+" .")
	return dir
}

func wantSameAnswers(t *testing.T, copied, cloned, script string) {
	t.Helper()
	if got, want := shell(t, copied, script), shell(t, cloned, script); got != want {
		t.Fatalf("a copy answers\n%s\nand a clone\n%s", got, want)
	}
}

const (
	aboutRefs = `git describe --tags --always --dirty; git describe --always; git show-ref -d; git tag -n
		git branch -avv; git status -sb; git log --all --format='%H %s' | sort; git fsck --no-dangling 2>&1`
	aboutFiles = `find . -name .git -prune -o -type f -exec cksum {} + | sort
		find . -name .git -prune -o -type l -print | sort`
)

func TestRefsAreThoseOfAClone(t *testing.T) {
	overBoth(t, files{"a": "1\n"}, func(t *testing.T, p *project) {
		for _, change := range []string{
			`git tag -am First v1.0; git tag light; git tag -am Twice twice v1.0
			git tag key $(echo key | git hash-object -w --stdin)
			git checkout -qb topic/one; git commit -qm Aside --allow-empty; git checkout -q --detach
			git commit -qm Tagged --allow-empty; git tag -am Off off
			git checkout -q main; git commit -qm Next --allow-empty`,
			`git tag -fam Moved v1.0; git tag -d light; git branch -m topic/one topic`,
		} {
			shell(t, p.repo, change)
			p.fetch()
			dir := p.fill()
			wantSameAnswers(t, dir, p.realClone(), aboutRefs+"; git rev-parse --abbrev-ref origin/HEAD @{u}")
			expect.Equal(t, "hooks", shell(t, dir, "ls .git/hooks"), "")
			expect.Equal(t, "origin", git(t, dir, "remote", "get-url", "origin"), p.mirror.origin.address())
			expect.Equal(t, "files with the token", shell(t, dir, "grep -rl "+token+" . "+p.mirrorDir()+" || true"), "")
		}
	})
}

func TestSubmodulesAreThoseOfAClone(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a": "1\n", ".gitattributes": "*.txt eol=crlf\n"})
	shell(t, p.dir, `for name in inner lib; do git init -qb trunk $name; echo $name >$name/$name.txt; done
		cd inner; echo '*.txt text eol=crlf' >.gitattributes; git add .; git commit -qm Inner; git tag -am One v1
		cd ../lib; git submodule -q add ../inner deep/inner; git add .; git commit -qm Lib
		git submodule -q deinit --all
		cd ../shop; git submodule -q add --name 'the lib' ../lib vendor/lib; git commit -qm Link; rm -rf vendor/lib/.git
		git -C ../lib commit -qm Later --allow-empty`)
	p.fetch()
	wantSameAnswers(t, p.fill(), p.realClone(), aboutFiles+`; git submodule status --recursive; git status -s
		git submodule update --init --recursive; cat vendor/lib/.git vendor/lib/deep/inner/.git
		git submodule foreach --recursive 'git rev-parse --show-prefix; git remote get-url origin
			git log --oneline --decorate --all; git status -sb; git describe --always'`)
}

const utf16Text = "\xff\xfeh\x00\xe9\x00\n\x00"

func attributed() files {
	return files{
		".gitattributes": "* text=auto\n*.csv text eol=crlf\n*.c ident\n*.rc text working-tree-encoding=UTF-16LE-BOM\n" +
			"*.dat -text\nprivate export-ignore\nversion export-subst\n",
		"web/.gitattributes": "*.csv eol=lf\n", "web/a.csv": "1\n", "a.csv": "1\n2\n", "a.c": "$Id$\n",
		"a.rc":  utf16Text,
		"a.dat": "1\r\n", "private": "", "version": "$Format:%H$\n", "a.txt": "1\n",
	}
}

func TestAttributesWorkInBothDirections(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), attributed())
	wantSameAnswers(t, p.fill(), p.realClone(),
		aboutFiles+"; git status -s; git archive HEAD | cksum; git ls-files --eol")
	for name, edit := range map[string]string{
		"files": `printf '3\r\n' >>a.csv; printf '4\n' >new.csv; echo more >>a.c; printf 'a\0\n\0' >>a.rc
			printf '2\r\n' | tee -a a.dat a.txt; ln -s a.csv link.csv`,
		"new rules": `echo '*.txt eol=crlf' >>.gitattributes; mkdir new
		 echo '* -text' >new/.gitattributes; printf '1\r\n' >new/a.csv`,
		"deleted rules": `rm web/.gitattributes; printf '2\r\n' >web/b.csv`,
	} {
		dir, cloned := p.fill(), p.realClone()
		shell(t, dir, edit)
		shell(t, cloned, edit+"; git add -A; git commit -qm Edit; git rm -qr .; git reset -q --hard")
		change := p.stage(dir, Byproducts{})
		expect.Equal(t, name, change.Tree, git(t, cloned, "rev-parse", "HEAD^{tree}"))
		applied := p.applied(change)
		wantSameAnswers(t, applied, cloned, aboutFiles)
		expect.Equal(t, name+", staged again", p.stage(applied, Byproducts{}).Tree, change.Tree)
	}
}

func TestAFileThatIsNotNormalisedKeepsItsBytes(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(),
		files{"dos.txt": "a\r\nb\r\n", "own.bin": "plain", "a.c": "$Id: old $\n", "a": "1\n"})
	files{".gitattributes": "*.txt text\n*.bin filter=lfs\n*.c ident\n"}.write(t, p.repo)
	shell(t, p.repo, "git add .gitattributes; git commit -qm Rules")
	p.fetch()
	dir := p.fill()
	shell(t, dir, "touch *; echo 2 >a")
	wantPaths(t, p.stage(dir, Byproducts{}), "a")
	expect.Text(t, string(p.change(files{"dos.txt": "a\r\nc\r\n"}).Patch), "\n a\r\n-b\r\n+c\r\n")
}

func TestAFileThatGitCannotConvertIsNamed(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{".gitattributes": "*.rc working-tree-encoding=UTF-16\n"})
	dir := p.fill()
	files{"a.rc": "plain\n"}.write(t, dir)
	_, err := p.worktree(dir).Stage(p.ctx(), Byproducts{})
	expect.Problem(t, err, job.Lasting, "a.rc")
	_, unstorable := errors.AsType[*Unstorable](err)
	expect.Equal(t, "it goes back to the fixer", unstorable, true)
}

func TestOnlyAttributesInTheChangeCount(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{".gitattributes": "*.csv text\n", ".gitignore": "out/\n", "out/a.csv": "1\n"})
	change := p.change(files{"out/.gitattributes": "* -text\n", "out/a.csv": "1\r\n2\r\n"})
	wantPaths(t, change, "out/a.csv")
	expect.Text(t, string(change.Patch), "\n 1\n+2\n")
}

// forging changes the objects that git has written, before they are read.
type forging struct{ job.Shell }

func TestAnObjectThatIsNotWhatItsNameSaysIsRefused(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{".gitattributes": "* text\n"})
	dir := p.fill()
	files{"a": "1\n", "b": "2\n"}.write(t, dir)
	tree := p.worktree(dir)
	tree.Shell = forging{tree.Shell}
	_, err := tree.Stage(p.ctx(), Byproducts{})
	expect.Problem(t, err, job.Transient, "wrong hash")
	saved, _ := filepath.Glob(filepath.Join(p.mirror.stagedDir(), "objects/??"))
	expect.Equal(t, "objects saved", len(saved), 0)
}

func (f forging) Run(ctx context.Context, command job.Command) (job.Output, error) {
	command.Line += `; set -- "$PWD".private/scratch/objects/??/*; test $# -lt 2 || cp -f "$1" "$2"`
	return f.Shell.Run(ctx, command)
}

func TestAMovedSubmoduleIsAChangeLikeAnother(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a": "1\n"})
	p.addSubmodule("lib")
	before := p.base.Commit
	git(t, p.repo, "update-index", "--cacheinfo", "160000,"+strings.Repeat("2", 40)+",lib")
	git(t, p.repo, "commit", "-qm", "Move it")
	p.fetch()
	change, err := p.mirror.Change(before, p.base.Commit)
	expect.NoError(t, err)
	wantPaths(t, change, "lib")
	expect.Equal(t, "mode", change.Files[0].After.Mode, 0o160000)
}
