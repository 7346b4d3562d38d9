package sandbox

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// These handlers make and remove the entries of a shared folder. Whatever is not
// plainly the box's own they leave to the kernel, where Landlock refuses it.

// pathArgument has the positions of a call's folder and path.
type pathArgument struct{ dir, path int }

// inCwd stands for the folder in a call that takes none.
const inCwd = -1

func entryCalls() map[uint32]handler {
	first, second := pathArgument{0, 1}, pathArgument{2, 3}
	calls := olderEntryCalls()
	calls[unix.SYS_MKDIRAT] = makeFolder(first)
	calls[unix.SYS_MKNODAT] = makeNode(first)
	calls[unix.SYS_SYMLINKAT] = makeSymlink(pathArgument{1, 2})
	calls[unix.SYS_LINKAT] = makeLink(first, second)
	calls[unix.SYS_RENAMEAT] = renameEntry(first, second, noFlags)
	calls[unix.SYS_RENAMEAT2] = renameEntry(first, second, 4)
	calls[unix.SYS_UNLINKAT] = func(j *jail, c *caller) error {
		return removeEntry(first, c.number(2)&unix.AT_REMOVEDIR != 0)(j, c)
	}
	return calls
}

func (a pathArgument) read(c *caller) (dir int, path string, err error) {
	dir = unix.AT_FDCWD
	if a.dir != inCwd {
		dir = c.number(a.dir)
	}
	path, err = c.text(a.path)
	return dir, path, err
}

// entry is a name directly in a shared folder.
type entry struct {
	*sharedFolder
	at string
}

func (e entry) exists() bool {
	_, err := os.Lstat(e.at)
	return err == nil
}

// sharedAt returns the shared folder that a path of the caller's names, if it is one.
func (j *jail) sharedAt(c *caller, dir int, path string, stat func(string) (os.FileInfo, error)) *sharedFolder {
	if !filepath.IsAbs(path) {
		path = c.fdPath(dir) + "/" + path
	}
	if info, err := stat(path); err == nil {
		for _, shared := range j.shared {
			if os.SameFile(info, shared.info) {
				return shared
			}
		}
	}
	return nil
}

func (j *jail) entryAt(c *caller, dir int, path string) (entry, bool) {
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	if name == "" || name == "." || name == ".." || strings.HasPrefix(name, stockPrefix) {
		return entry{}, false
	}
	shared := j.sharedAt(c, dir, parent, os.Stat)
	if shared == nil || c.stillWaits() != nil {
		return entry{}, false
	}
	return entry{shared, shared.path(name)}, true
}

func (j *jail) entryIn(c *caller, argument pathArgument) (entry, bool) {
	dir, path, err := argument.read(c)
	if err != nil {
		return entry{}, false
	}
	return j.entryAt(c, dir, path)
}

// change runs do while no other command can change the box's entries.
func (e entry) change(do func() error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.aside != nil {
		return errGoAhead
	}
	return do()
}

func onEntry(argument pathArgument, do func(*caller, entry) error) handler {
	return func(j *jail, c *caller) error {
		e, ok := j.entryIn(c, argument)
		if !ok {
			return errGoAhead
		}
		return e.change(func() error { return do(c, e) })
	}
}

// create moves a spare to the entry's name. prepare may be nil, or gets the spare before that.
func (e entry) create(c *caller, kind uint32, mode int, prepare func(path string) error) error {
	umask, err := c.umask()
	switch {
	case err != nil:
		return err
	case e.exists():
		return unix.EEXIST
	}
	return e.stock.take(kind, func(path string) error {
		if prepare != nil {
			if err := prepare(path); err != nil {
				return err
			}
		}
		if err := unix.Chmod(path, uint32(mode&^umask&0o1777)); err != nil {
			return err
		}
		return move(path, e.at)
	})
}

func makeFolder(at pathArgument) handler {
	return onEntry(at, func(c *caller, e entry) error { return e.create(c, unix.S_IFDIR, c.number(at.path+1), nil) })
}

func makeNode(at pathArgument) handler {
	return onEntry(at, func(c *caller, e entry) error {
		mode := c.number(at.path + 1)
		if mode&unix.S_IFMT != unix.S_IFIFO {
			return errGoAhead
		}
		return e.create(c, unix.S_IFIFO, mode, nil)
	})
}

// makeSymlink needs no spare: what counts for Landlock is where a link leads.
func makeSymlink(at pathArgument) handler {
	return onEntry(at, func(c *caller, e entry) error {
		target, err := c.text(0)
		if err != nil {
			return err
		}
		path := e.stock.newPath()
		if err := unix.Symlink(target, path); err != nil {
			return err
		}
		if err := e.stock.adopt(path); err != nil {
			return err
		}
		return move(path, e.at)
	})
}

func removeEntry(at pathArgument, folder bool) handler {
	return onEntry(at, func(_ *caller, e entry) error {
		stat, owned := e.stock.owned(e.at)
		if !owned {
			return errGoAhead
		}
		if err := removable(e.at, stat, folder); err != nil {
			return err
		}
		return e.stock.takeBack(e.at)
	})
}

// removable returns the error of rmdir, or of unlink.
func removable(path string, stat unix.Statx_t, folder bool) error {
	switch isFolder := kindOf(stat) == unix.S_IFDIR; {
	case isFolder && !folder:
		return unix.EISDIR
	case folder && !isFolder:
		return unix.ENOTDIR
	case !folder:
		return nil
	}
	if stat.Mode&0o400 == 0 {
		_ = unix.Chmod(path, uint32(stat.Mode|0o400))
		defer func() { _ = unix.Chmod(path, uint32(stat.Mode)) }()
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if _, err := dir.Readdirnames(1); !errors.Is(err, io.EOF) {
		return unix.ENOTEMPTY
	}
	return nil
}

// onPair is for a call that gives a file a new name. A file from elsewhere has
// no rule of its own, so to come in it must be copied, as from another disk.
func onPair(from, to pathArgument, within func(c *caller, from, to entry) error, out handler) handler {
	return func(j *jail, c *caller) error {
		source, isSource := j.entryIn(c, from)
		target, isTarget := j.entryIn(c, to)
		switch {
		case !isTarget && isSource:
			return out(j, c)
		case !isTarget:
			return errGoAhead
		case source.sharedFolder != target.sharedFolder:
			return unix.EXDEV
		}
		return source.change(func() error {
			if _, owned := source.stock.owned(source.at); !owned {
				return errGoAhead
			}
			return within(c, source, target)
		})
	}
}

func makeLink(from, to pathArgument) handler {
	link := func(_ *caller, source, target entry) error { return unix.Link(source.at, target.at) }
	return onPair(from, to, link, func(*jail, *caller) error { return unix.EXDEV })
}

func renameEntry(from, to pathArgument, flagsArgument int) handler {
	flags := func(c *caller) uint {
		if flagsArgument == noFlags {
			return 0
		}
		return uint(c.number(flagsArgument))
	}
	return onPair(from, to,
		func(c *caller, source, target entry) error { return source.renameTo(target, flags(c)) },
		func(j *jail, c *caller) error { return j.moveOut(c, from, to, flags(c)) })
}

func (e entry) renameTo(target entry, flags uint) error {
	rename := func(flags uint) error { return unix.Renameat2(unix.AT_FDCWD, e.at, unix.AT_FDCWD, target.at, flags) }
	moved, _ := e.stock.owned(e.at)
	replaced, owned := e.stock.owned(target.at)
	switch {
	case flags&^unix.RENAME_NOREPLACE != 0:
		return unix.EINVAL
	case flags != 0 || !target.exists():
		return rename(unix.RENAME_NOREPLACE)
	case !owned:
		return errGoAhead
	case moved.Ino == replaced.Ino:
		return nil
	}
	if err := removable(target.at, replaced, kindOf(moved) == unix.S_IFDIR); err != nil {
		return err
	}
	// An exchange is as atomic as the rename, and saves what it replaces for the stock.
	if err := rename(unix.RENAME_EXCHANGE); err != nil {
		return err
	}
	return e.stock.takeBack(e.at)
}

// moveOut renames an entry into another of the box's folders.
func (j *jail) moveOut(c *caller, from, to pathArgument, flags uint) error {
	source, ok := j.entryIn(c, from)
	dir, path, err := to.read(c)
	if !ok || err != nil || flags&^unix.RENAME_NOREPLACE != 0 {
		return errGoAhead
	}
	parentPath, name := filepath.Split(strings.TrimRight(path, "/"))
	parent, err := c.lookUp(dir, parentPath+".", 0)
	defer closeAll(parent)
	if err != nil || !j.inOwnFolder(sight(parent)) {
		return errGoAhead
	}
	return source.change(func() error {
		if _, owned := source.stock.owned(source.at); !owned {
			return errGoAhead
		}
		return unix.Renameat2(unix.AT_FDCWD, source.at, int(parent.Fd()), name, flags)
	})
}
