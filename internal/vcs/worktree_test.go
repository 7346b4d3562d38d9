package vcs

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestStageSeesEditsThatKeepSizeAndTimeInFilesThatItNoLongerReads(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"in-place": "one\n", "replaced": "one\n", "mode": "one\n", "same": "one\n"})
	dir := p.fill()
	for deadline := time.Now().Add(10 * time.Second); len(p.worktree(dir).untouched) < 4; p.snapshot(dir) {
		if time.Now().After(deadline) {
			t.Fatal("untouched files are read again and again")
		}
	}
	in := func(name string) string { return filepath.Join(dir, name) }
	info, err := os.Stat(in("same"))
	must(t, err)
	files{"replaced": "two\n", "same": "one\n"}.write(t, dir)
	must(t, errors.Join(os.WriteFile(in("in-place"), []byte("two\n"), 0), os.Chmod(in("mode"), 0o755)))
	for _, name := range []string{"in-place", "replaced"} {
		must(t, os.Chtimes(in(name), info.ModTime(), info.ModTime()))
	}
	wantPaths(t, p.stage(dir, Byproducts{}), "in-place mode replaced")
	wantPaths(t, p.stage(dir, Byproducts{}), "in-place mode replaced")
}

func TestAFileThatChangedInTheTickOfAWalkIsReadAgain(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a": "one\n"})
	dir := p.fill()
	root, err := os.OpenRoot(dir)
	must(t, err)
	defer root.Close()
	info, err := root.Lstat("a")
	must(t, err)
	w := p.worktree(dir).newWalker()
	w.began = inodeStateOf(info).changed
	before, err := w.current(diskFile{root, "a", info})
	must(t, err)

	// A coarse clock would leave info just as it is.
	must(t, root.WriteFile("a", []byte("two\n"), 0))
	after, err := w.current(diskFile{root, "a", info})
	must(t, err)
	wantEqual(t, "the edit is seen", after != before, true)
}
