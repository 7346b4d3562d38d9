package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// bareCopies are those of a preparation that the test writes itself.
type bareCopies struct {
	*Prepared
	t *testing.T
}

func newBareCopies(t *testing.T, root string) bareCopies {
	p := &Prepared{settings: Settings{Root: root}}
	for _, name := range []string{repoDir, homeDir, gitDir} {
		must.Do(os.MkdirAll(p.path(preparedDir, name), 0o755))
	}
	return bareCopies{p, t}
}

func reusedCopies(t *testing.T) bareCopies {
	t.Parallel()
	c := newBareCopies(t, t.TempDir())
	if !stampsHold(c.settings.Root) {
		t.Skip("this file system's copies are not used again")
	}
	return c
}

// write makes a file anew, as an installer does.
func (c bareCopies) write(name, content string, at time.Time) {
	path := c.path(name)
	must.Do(errors.Join(removeAll(path), os.MkdirAll(filepath.Dir(path), 0o755),
		os.WriteFile(path, []byte(content), 0o644), os.Chtimes(path, at, at)))
	c.originals = nil
}

func (c bareCopies) read(name string) string { return string(must.Get(os.ReadFile(c.path(name)))) }

func (c bareCopies) next() {
	expect.NoError(c.t, errors.Join(c.setUsedAside(), c.restore(c.t.Context())))
}

// hold keeps a file open, so that no new one can take its inode, and later tells whether a name has it.
func (c bareCopies) hold(name string) (isAt func(name string) bool) {
	file := must.Get(os.Open(c.path(name)))
	c.t.Cleanup(func() { _ = file.Close() })
	return func(name string) bool { return os.SameFile(must.Get(file.Stat()), must.Get(os.Stat(c.path(name)))) }
}

func TestAFileThatIsInstalledAgainIsCopiedOnlyIfItDiffers(t *testing.T) {
	c, long := reusedCopies(t), strings.Repeat("x", 200_000)
	install := func(end string, at time.Time) {
		c.write("prepared/repo/same", long, at)
		c.write("prepared/repo/other", long+end, at)
		c.next()
	}
	install("1", time.Unix(1000, 0))
	isAt := c.hold("current/repo/same")

	install("2", time.Unix(2000, 0))
	expect.Equal(t, "whether the file stayed", isAt("current/repo/same"), true)
	expect.Equal(t, "its time", must.Get(os.Stat(c.path("current/repo/same"))).ModTime().Unix(), 2000)
	expect.Equal(t, "the other's end", c.read("current/repo/other")[len(long):], "2")
}

func TestFoldersThatTradePlacesGetTheirOwnFilesBack(t *testing.T) {
	c := reusedCopies(t)
	c.write("prepared/repo/a/deep/file", "one", time.Unix(1000, 0))
	c.write("prepared/repo/b/deep/file", "two", time.Unix(1000, 0))
	c.write("prepared/repo/b/deep/more", "", time.Unix(1000, 0))
	c.next()
	// No stamp below the two changes.
	must.Do(swap(c.path("current/repo/a"), c.path("current/repo/b")))

	c.next()
	expect.Equal(t, "the files", c.read("current/repo/a/deep/file")+c.read("current/repo/b/deep/file"), "onetwo")
	expect.Equal(t, "those of a", len(must.Get(os.ReadDir(c.path("current/repo/a/deep")))), 1)
}

func TestKeepingTheBasesCacheCopiesOnlyWhatIsNewInIt(t *testing.T) {
	c := reusedCopies(t)
	c.write("prepared/home/.cache/ccache/old", "old", time.Unix(1000, 0))
	c.write("prepared/repo/built", "built", time.Unix(1000, 0))
	// A compiler's cache may link to what it built.
	must.Do(os.Link(c.path("prepared/repo/built"), c.path("prepared/home/.cache/ccache/linked")))
	c.next()
	isAt := c.hold("prepared/home/.cache/ccache/old")
	c.write("current/home/.cache/ccache/new", "new", time.Now())
	c.settings.Commands.Dir = "none"
	must.Do(c.keepBuildCaches())

	c.next()
	expect.Equal(t, "whether the old file is used", isAt("current/home/.cache/ccache/old"), true)
	expect.Equal(t, "the new one", c.read("current/home/.cache/ccache/new"), "new")
	must.Do(os.WriteFile(c.path("current/home/.cache/ccache/linked"), []byte("poison"), 0o644))
	expect.Equal(t, "what the cache linked to", c.read("prepared/repo/built"), "built")
}

func TestAnInventoryThatIsCutShortOrOfAnotherFormatCostsOnlyTime(t *testing.T) {
	c := reusedCopies(t)
	c.write("prepared/repo/a/file", "one", time.Unix(1000, 0))
	c.next()
	whole := c.read("current/" + inventoryFile)
	for _, saved := range []string{whole[:len(whole)/2+1], "\x0f\xff\x83" + whole, ""} {
		must.Do(os.WriteFile(c.path("current/repo/a/file"), []byte("two"), 0o644))
		must.Do(os.WriteFile(c.path(currentDir, inventoryFile), []byte(saved), 0o600))
		c.next()
		expect.Equal(t, "the file", c.read("current/repo/a/file"), "one")
	}
}

func TestAFoldersAccessTimeDoesNotOutlastItsCopy(t *testing.T) {
	c, future := reusedCopies(t), time.Now().AddDate(50, 0, 0)
	c.write("prepared/repo/a/file", "one", time.Unix(1000, 0))
	c.next()
	must.Do(os.Chtimes(c.path("current/repo/a"), future, time.Time{}))
	c.next()
	var stat unix.Stat_t
	must.Do(unix.Stat(c.path("current/repo/a"), &stat))
	expect.Equal(t, "whether it is the command's", stat.Atim.Sec == future.Unix(), false)
}

func TestACacheIsMeasuredToItsDepth(t *testing.T) {
	c := newBareCopies(t, t.TempDir())
	c.write("prepared/home/deep/file", strings.Repeat("x", 1<<20), time.Now())
	expect.Equal(t, "megabytes", sizeOf(c.path(preparedDir))>>20, 1)
}

func TestAnUnreadableFileStaysSoUnlessItHasAnotherName(t *testing.T) {
	c := reusedCopies(t)
	for _, name := range []string{"alone", "linked"} {
		c.write("prepared/repo/"+name, name, time.Unix(1000, 0))
		must.Do(os.Chmod(c.path("prepared/repo", name), 0o200))
	}
	// Two walkers could otherwise lock it again in each other's way.
	must.Do(os.Link(c.path("prepared/repo/linked"), c.path("prepared/home/linked")))
	c.next()
	expect.Equal(t, "the lone file's rights", statusAt(c.path("prepared/repo/alone")).rights, 0o200)
	expect.Equal(t, "the linked one's", statusAt(c.path("prepared/repo/linked")).rights, 0o600)
	expect.Equal(t, "its copy's size", statusAt(c.path("current/home/linked")).size, int64(len("linked")))
}

func TestABorrowedFileIsNotReadFromAFolderThatWasMovedAway(t *testing.T) {
	c := newBareCopies(t, t.TempDir())
	c.write("prepared/home/cache/file", "the base's", time.Unix(1000, 0))
	cache := c.path("prepared/home/cache")
	listed := must.Get(lister{borrowed: true}.list(t.Context(), cache))
	dir := must.Get(openFolder(cache))
	defer dir.Close()
	must.Do(os.Rename(cache, c.path("in use")))

	_, err := listed.entries[0].open(dir)
	expect.Equal(t, "whether the file is gone", errors.Is(err, os.ErrNotExist), true)
}
