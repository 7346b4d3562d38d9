package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// copiers is how many folders' files are copied at once. The kernel creates
// the files of one folder one by one, however many ask.
const copiers = 8

// Borrow copies a folder that is not ours, but for what skip names. It fails
// where a copy of our own would change the original's rights.
func Borrow(ctx context.Context, from, to string, skip func(fs.DirEntry) bool) error {
	return (&copying{borrowed: true, skip: skip, now: inventory{}}).tree(ctx, from, to)
}

// copying makes a folder equal to another, with its modes, links and modification times, and
// without its pipes and sockets. Files share nothing with their originals, so an edit in
// place reaches no other copy. No command may be able to write to either side meanwhile.
type copying struct {
	// was is how an earlier copying left the place. What is still so on both sides is not copied again.
	was      inventory
	borrowed bool
	skip     func(fs.DirEntry) bool

	group   *errgroup.Group
	folders []*folder
	mu      sync.Mutex
	now     inventory
}

// item is one thing to copy.
type item struct {
	from, to string
	info     fs.FileInfo
	borrowed bool
}

// folder is an item whose mode and time must be set again if anything in it is written.
type folder struct {
	item
	opened bool
}

func (c *copying) tree(ctx context.Context, from, to string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(copiers)
	c.group, c.folders = group, nil
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	err = c.folder(ctx, &folder{opened: true}, item{from, to, info, c.borrowed})
	if err := cmp.Or(group.Wait(), err); err != nil {
		return err
	}
	// Folders are finished last and innermost first: each may be read-only.
	for _, folder := range slices.Backward(c.folders) {
		if folder.opened {
			if err := c.finish(folder.item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *copying) folder(ctx context.Context, parent *folder, own item) error {
	if err := errors.Join(ctx.Err(), own.allow(0o500)); err != nil {
		return err
	}
	entries, err := os.ReadDir(own.from)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Type()&^(fs.ModeSymlink|fs.ModeDir) != 0 || c.skip != nil && c.skip(entry)
	})
	here := &folder{item: own}
	if !c.keep(own) {
		if err := c.clear(parent, here, entries); err != nil {
			return err
		}
	}
	c.folders = append(c.folders, here)
	var files []fs.DirEntry
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry)
			continue
		}
		child, err := own.child(entry)
		if err == nil {
			err = c.folder(ctx, here, child)
		}
		if err != nil {
			return err
		}
	}
	c.group.Go(func() error { return c.files(ctx, here, files) })
	return nil
}

// clear leaves at a folder's place one that holds no more than the entries.
func (c *copying) clear(parent, here *folder, entries []fs.DirEntry) error {
	if !c.was.isSameFolder(here.to) {
		if err := parent.makeRoom(here.to, c.was != nil); err != nil {
			return err
		}
		here.opened = true
		return os.Mkdir(here.to, 0o700)
	}
	if err := here.open(); err != nil {
		return err
	}
	present, err := os.ReadDir(here.to)
	for _, entry := range present {
		if _, wanted := slices.BinarySearchFunc(entries, entry.Name(), func(e fs.DirEntry, name string) int {
			return strings.Compare(e.Name(), name)
		}); !wanted && err == nil {
			err = removeAll(filepath.Join(here.to, entry.Name()))
		}
	}
	return err
}

func (c *copying) files(ctx context.Context, here *folder, entries []fs.DirEntry) error {
	for _, entry := range entries {
		file, err := here.child(entry)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if c.keep(file) {
			continue
		}
		if !c.was.holdsAlready(file) {
			if err := here.makeRoom(file.to, c.was != nil); err != nil {
				return err
			}
			if err := file.copy(); err != nil {
				return err
			}
		}
		if err := c.finish(file); err != nil {
			return err
		}
	}
	return nil
}

// keep reports whether neither an item's original nor its copy has been touched since it was copied.
func (c *copying) keep(i item) bool {
	was, known := c.was[i.to]
	if !known || was != (stamps{stampOf(i.info), stampAt(i.to)}) {
		return false
	}
	c.record(i.to, was)
	return true
}

func (c *copying) finish(i item) error {
	if !i.isLink() {
		if err := os.Chmod(i.to, i.info.Mode().Perm()); err != nil {
			return err
		}
	}
	modified := unix.NsecToTimespec(i.info.ModTime().UnixNano())
	err := unix.UtimesNanoAt(unix.AT_FDCWD, i.to, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW)
	c.record(i.to, stamps{stampOf(i.info), stampAt(i.to)})
	return err
}

func (c *copying) record(path string, both stamps) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now[path] = both
}

func (f *folder) open() error {
	if f.opened {
		return nil
	}
	f.opened = true
	return os.Chmod(f.to, 0o700)
}

// makeRoom lets a path in the folder be made anew. Nothing is there unless the place is a used one.
func (f *folder) makeRoom(path string, used bool) error {
	if err := f.open(); err != nil || !used {
		return err
	}
	return removeAll(path)
}

func (i item) child(entry fs.DirEntry) (item, error) {
	info, err := entry.Info()
	return item{filepath.Join(i.from, entry.Name()), filepath.Join(i.to, entry.Name()), info, i.borrowed}, err
}

// allow gives the owner rights to the original that setup took away.
func (i item) allow(rights fs.FileMode) error {
	if i.borrowed || i.info.Mode()&rights == rights {
		return nil
	}
	return os.Chmod(i.from, i.info.Mode()|rights)
}

func (i item) isLink() bool { return i.info.Mode()&fs.ModeSymlink != 0 }

func (i item) copy() error {
	if i.isLink() {
		target, err := os.Readlink(i.from)
		if err != nil {
			return err
		}
		return os.Symlink(target, i.to)
	}
	if err := i.allow(0o400); err != nil {
		return err
	}
	in, err := os.Open(i.from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(i.to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
