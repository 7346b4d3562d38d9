package vcs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func wantTooLarge(t *testing.T, err error, path string) {
	t.Helper()
	expect.Problem(t, err, job.Lasting, "over the limit")
	cause, ok := errors.AsType[*TooLarge](err)
	if !ok || !strings.HasPrefix(cause.Path, path) {
		t.Fatalf("got %v, want %s to be too large", err, path)
	}
}

func (p *project) snapshot(dir string) Byproducts {
	p.t.Helper()
	byproducts, err := p.worktree(dir).Snapshot(p.ctx())
	expect.NoError(p.t, err)
	return byproducts
}

func TestStageDescribesEachFile(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "one\ntwo\n-- three\n", "gone.txt": "x\n", "run": "x\n"})
	dir := p.fill()
	files{"a.txt": "one\n2\n++ 3\n4", "logo.png": "\x89\x00"}.write(t, dir)
	expect.NoError(t, errors.Join(os.Remove(filepath.Join(dir, "gone.txt")), os.Chmod(filepath.Join(dir, "run"), 0o700)))
	change := p.stage(dir, Byproducts{})
	var got []string
	for _, f := range change.Files {
		got = append(got, fmt.Sprintf("%s %o>%o +%d -%d %t", f.Path, f.Before.Mode, f.After.Mode, f.LinesAdded, f.LinesRemoved, f.Binary))
	}
	expect.Equal(t, "files", strings.Join(got, "\n"),
		"a.txt 100644>100644 +3 -2 false\ngone.txt 100644>0 +0 -1 false\nlogo.png 0>100644 +0 -0 true\nrun 100644>100755 +0 -0 false")
	wantGitAgrees(t, p, change)
}

func TestStageTakesItsIgnoreRulesFromTheBase(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{".gitignore": "*.log\ndist/\n", "web/.gitignore": "!keep.log\n/cache\n", "dist/tracked.js": "1\n"})
	wantPaths(t, p.change(files{
		".gitignore": "hidden.go\n", "hidden.go": "", "exposed.log": "",
		"new/.gitignore": "*\n", "new/hidden.go": "", "new/__pycache__/a.pyc": "",
		".git/info/exclude": "*\n",
		"web/keep.log":      "", "web/other.log": "", "web/cache/a": "", "web/src/cache/a": "",
		"dist/tracked.js": "2\n", "dist/built.js": "",
	}), ".gitignore dist/tracked.js hidden.go new/.gitignore new/hidden.go web/keep.log web/src/cache/a")
}

func TestStageCopesWithWhateverIsInTheFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"piped": "x\n", "linked/a": "x\n", "locked/a": "x\n", "locked/b": "x\n"})
	outside := t.TempDir()
	files{"a": "private\n"}.write(t, outside)
	dir := p.fill()
	in := func(name string) string { return filepath.Join(dir, name) }
	files{"linked": "->" + outside, "peek": "->" + outside + "/a", "locked/a": "y\n",
		"nested/.git/config": "", "nested/a": "", "pointer/.git": "gitdir: ..\n", ".GIT/config": ""}.write(t, dir)
	git(t, dir, "init", "-q", "real")
	git(t, dir, "init", "-q", "real/inner")
	files{"real/a": "", "real/inner/b": ""}.write(t, dir)
	expect.NoError(t, errors.Join(os.Remove(in("piped")), syscall.Mkfifo(in("piped"), 0o644), syscall.Mkfifo(in("pipe"), 0o644),
		os.Mkdir(in("empty"), 0o755), os.RemoveAll(in(".git")), os.Chmod(in("locked/a"), 0), os.Chmod(in("locked"), 0), os.Chmod(dir, 0)))
	defer func() { expect.NoError(t, errors.Join(os.Chmod(dir, 0o755), os.Chmod(in("locked"), 0o755))) }()

	change := p.stage(dir, Byproducts{})
	wantPaths(t, change, "linked linked/a locked/a nested/a peek piped real/a real/inner/b")
	expect.Equal(t, "patch shows what a link leads to", strings.Contains(string(change.Patch), "private"), false)
	expect.Equal(t, "notes", strings.Join(p.events, "\n"),
		"left out of the change, since git cannot track them in this repository: .GIT/config")
	wantGitAgrees(t, p, change)
}

func TestStageRefusesWhatIsTooLarge(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"tracked": "x\n", ".gitignore": "ignored\n"})
	sparse := func(dir, name string, size int64) {
		files{name: ""}.write(t, dir)
		expect.NoError(t, os.Truncate(filepath.Join(dir, name), size))
	}
	for path, grow := range map[string]func(dir string){
		"tracked": func(dir string) { sparse(dir, "tracked", 100<<30) },
		"new":     func(dir string) { sparse(dir, "ignored", maxFileSize+1); sparse(dir, "new", maxFileSize+1) },
		"part": func(dir string) {
			for i := range maxChangeSize/maxFileSize + 1 {
				sparse(dir, fmt.Sprint("part", i), maxFileSize)
			}
		},
		"many/": func(dir string) {
			files{"many/a": ""}.write(t, dir)
			for i := range maxChangedFiles {
				expect.NoError(t, os.Link(filepath.Join(dir, "many/a"), filepath.Join(dir, fmt.Sprint("many/", i))))
			}
		},
		"d/d/": func(dir string) { files{strings.Repeat("d/", maxDepth+1) + "a": ""}.write(t, dir) },
	} {
		dir := p.fill()
		grow(dir)
		_, err := p.worktree(dir).Stage(p.ctx(), Byproducts{})
		wantTooLarge(t, err, path)
	}
	saved, _ := filepath.Glob(filepath.Join(p.mirror.stagedDir(), "objects/??"))
	expect.Equal(t, "objects saved", len(saved), 0)
}

func TestStageLeavesOutByproductsAndKeepsEdits(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"lock": "one\n", "src/messy.js": "a ;\n", "src/edited.js": "b ;\n", "stale": "x\n", "test/old.js": ""})
	afterSetup := files{"lock": "2\n", "deps/a/index.js": ""}
	afterChecks := files{"lock": "3\n", "src/messy.js": "a;\n", "src/edited.js": "b;\n", "coverage/run-1/a.json": "",
		"test/report.xml": "1", "TEST-2026-01-01T10:00.xml": "", "test/case1.txt": ""}
	base := p.fill()
	afterSetup.write(t, base)
	byproducts := p.snapshot(base)
	afterChecks.write(t, base)
	expect.NoError(t, os.Remove(filepath.Join(base, "stale")))
	byproducts = byproducts.With(p.snapshot(base))

	dir := p.fill()
	afterSetup.write(t, dir)
	byproducts = byproducts.With(p.snapshot(dir))
	wantPaths(t, p.stage(dir, byproducts), "")
	expect.Equal(t, "notes", strings.Join(p.events, "\n"), "left out of the change, since the project's own commands write there: lock")

	p.events = nil
	expect.NoError(t, os.Remove(filepath.Join(dir, "stale")))
	files{"lock": "3\n", "src/messy.js": "a;\n", "src/edited.js": "fixed;\n", "coverage/run-2/b.json": "",
		"test/report.xml": "2", "TEST-2026-01-02T11:30.xml": "", "test/new.js": "", "test/case2.txt": ""}.write(t, dir)
	wantPaths(t, p.stage(dir, byproducts), "src/edited.js test/case2.txt test/new.js")
	expect.Equal(t, "notes", strings.Join(p.events, "\n"), "left out of the change, since the project's own commands write there: "+
		"TEST-2026-01-02T11:30.xml, coverage/run-2/b.json, lock, src/messy.js, test/report.xml, stale\n"+
		"in the change, although the project's own commands rewrite them too: src/edited.js")

	files{"stale/now-a-folder": ""}.write(t, dir)
	change := p.stage(dir, byproducts)
	wantPaths(t, change, "src/edited.js stale stale/now-a-folder test/case2.txt test/new.js")
	wantGitAgrees(t, p, change)
}

func TestStageTellsANewStampFromAnEdit(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"version.js": "built = 20250101\nlimit = 10\n", "2025/a": ""})
	base := p.fill()
	files{"version.js": "built = 20260101\nlimit = 10\n", "run-1001/log": "", "2026/log": ""}.write(t, base)
	byproducts := p.snapshot(base)
	for content, want := range map[string]string{
		"built = 20260102\nlimit = 10\n":   "2025/b",
		"built = 20260102\nlimit = 11\n":   "2025/b version.js",
		"built = 20250101\nlimit = 11\n":   "2025/b version.js",
		"built = now()\nlimit = 10\n":      "2025/b version.js",
		"built = 20260102\nlimit = 10\n\n": "2025/b version.js",
	} {
		dir := p.fill()
		files{"version.js": content, "run-1002/log": "", "2025/b": ""}.write(t, dir)
		wantPaths(t, p.stage(dir, byproducts), want)
	}
}

func TestStageSeesEditsThatKeepSizeAndTime(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"in-place": "one\n", "replaced": "one\n", "mode": "one\n", "same": "one\n"})
	dir := p.fill()
	in := func(name string) string { return filepath.Join(dir, name) }
	info, err := os.Stat(in("same"))
	expect.NoError(t, err)
	time.Sleep(1100 * time.Millisecond) // git may know the time of a change only to the second
	files{"replaced": "two\n", "same": "one\n"}.write(t, dir)
	expect.NoError(t, errors.Join(os.WriteFile(in("in-place"), []byte("two\n"), 0), os.Chmod(in("mode"), 0o755)))
	for _, name := range []string{"in-place", "replaced"} {
		expect.NoError(t, os.Chtimes(in(name), info.ModTime(), info.ModTime()))
	}
	wantPaths(t, p.stage(dir, Byproducts{}), "in-place mode replaced")
	wantPaths(t, p.stage(dir, Byproducts{}), "in-place mode replaced")
}

func TestStageGoesOnAfterAGitThatWasKilled(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a": "1\n", "b": "1\n"})
	dir := p.fill()
	files{"a": "2\n", "b": "1\n"}.write(t, dir)
	files{"index.lock": ""}.write(t, p.worktree(dir).private(watchDir))
	wantPaths(t, p.stage(dir, Byproducts{}), "a")
}
