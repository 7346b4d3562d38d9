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

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"autofixd/internal/run/progress"
)

// copiers is how many folders' files are copied at once. The kernel creates
// the files of one folder one by one, however many ask.
const copiers = 8

// copyTree copies a folder with its modes, links and modification times, and
// without its pipes and sockets. Files share nothing with their originals, so an
// edit in place reaches no other copy. No command may be able to write to
// either side meanwhile.
func copyTree(ctx context.Context, from, to string) error {
	defer progress.Begin(ctx, "copying files")()
	return new(copying).tree(ctx, from, to)
}

// Borrow copies a folder that is not ours, as copyTree does, but for what skip
// names. It fails where copyTree would change the original's rights.
func Borrow(ctx context.Context, from, to string, skip func(fs.DirEntry) bool) error {
	return (&copying{borrowed: true, skip: skip}).tree(ctx, from, to)
}

func (c *copying) tree(ctx context.Context, from, to string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(copiers)
	c.group = group
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	err = c.folder(ctx, item{from, to, info, c.borrowed})
	if err := cmp.Or(group.Wait(), err); err != nil {
		return err
	}
	// Folders are finished last and innermost first: each may be read-only.
	for _, folder := range slices.Backward(c.folders) {
		if err := folder.finish(); err != nil {
			return err
		}
	}
	return nil
}

type copying struct {
	group    *errgroup.Group
	folders  []item
	borrowed bool
	skip     func(fs.DirEntry) bool
}

// item is one thing to copy.
type item struct {
	from, to string
	info     fs.FileInfo
	borrowed bool
}

func (c *copying) folder(ctx context.Context, folder item) error {
	if err := errors.Join(ctx.Err(), folder.allow(0o500), os.Mkdir(folder.to, 0o700)); err != nil {
		return err
	}
	c.folders = append(c.folders, folder)
	entries, err := os.ReadDir(folder.from)
	if err != nil {
		return err
	}
	if c.skip != nil {
		entries = slices.DeleteFunc(entries, c.skip)
	}
	var files []item
	for _, entry := range entries {
		child := item{
			from: filepath.Join(folder.from, entry.Name()), to: filepath.Join(folder.to, entry.Name()),
			borrowed: c.borrowed,
		}
		if child.info, err = entry.Info(); err != nil {
			return err
		}
		if entry.IsDir() {
			if err := c.folder(ctx, child); err != nil {
				return err
			}
		} else if entry.Type()&^fs.ModeSymlink == 0 {
			files = append(files, child)
		}
	}
	c.group.Go(func() error {
		for _, file := range files {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			if err := file.copy(); err != nil {
				return err
			}
			if err := file.finish(); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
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

func (i item) finish() error {
	if !i.isLink() {
		if err := os.Chmod(i.to, i.info.Mode().Perm()); err != nil {
			return err
		}
	}
	modified := unix.NsecToTimespec(i.info.ModTime().UnixNano())
	return unix.UtimesNanoAt(unix.AT_FDCWD, i.to, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW)
}

// removeAll is os.RemoveAll for each path in turn, that also removes read-only
// folders, of which Go's module cache is made.
func removeAll(paths ...string) error {
	for _, path := range paths {
		if os.RemoveAll(path) == nil {
			continue
		}
		if parent, err := os.OpenRoot(filepath.Dir(path)); err == nil && isFolder(path) {
			unlock(parent, filepath.Base(path))
			_ = parent.Close()
		}
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	return nil
}

// unlock makes a folder and those below it writable, as far as it can.
func unlock(parent *os.Root, name string) {
	_ = parent.Chmod(name, 0o700)
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return
	}
	defer folder.Close()
	entries, _ := fs.ReadDir(folder.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() {
			unlock(folder, entry.Name())
		}
	}
}
