package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Without mounts a box has to use the same /tmp and /dev/shm as everything else,
// and Landlock cannot grant a folder without all that others keep in it. But a
// rule stays with its file when that is renamed. So a box gets no right to the
// shared folder, only to a stock of empty files and folders, and when a command
// makes /tmp/name the broker moves one of those there. The kernel then keeps every
// other entry from the box, and this one from every other box.

const (
	// stockPrefix begins the name of a box's stock in the shared folder. No command may use it.
	stockPrefix = ".autofixd-stock-"
	// recordName is a file in the stock that lists the identities of all that is the box's.
	recordName = "record"
)

// sharedFolder is one box's part in /tmp or /dev/shm.
type sharedFolder struct {
	dir  *os.File
	info fs.FileInfo
	// crowded means that another open box had entries here when this one opened.
	crowded bool

	// mu is held for every change to the box's entries, which only the daemon can make.
	mu    sync.Mutex
	stock *stock
	// aside maps names to their places in the stock. It is not nil while the box is set aside, or closed.
	aside map[string]string
}

// openShared first clears away what the boxes of killed daemons left.
func openShared(path string, spares int, allow func(path string, kind uint32) error) (*sharedFolder, error) {
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	s := &sharedFolder{dir: dir}
	s.info, err = dir.Stat()
	if err == nil {
		s.meetOthers()
		s.stock, err = newStock(path, spares, allow)
	}
	if err != nil {
		closeAll(dir)
		return nil, fmt.Errorf("prepare %s for the sandbox: %w", path, err)
	}
	return s, nil
}

func (s *sharedFolder) path(name string) string { return filepath.Join(s.dir.Name(), name) }

func (s *sharedFolder) meetOthers() {
	for _, path := range children(s.dir.Name(), fs.ModeDir) {
		if !strings.HasPrefix(filepath.Base(path), stockPrefix) {
			continue
		}
		switch other, ok := otherStock(path); {
		case !ok:
		case other.abandoned():
			s.clear(other)
		default:
			s.crowded = s.crowded || len(s.entries(other)) > 0
			closeAll(other.dir)
		}
	}
}

// entries returns the names of what a stock has given out.
func (s *sharedFolder) entries(of *stock) (names []string) {
	all, _ := os.ReadDir(s.dir.Name())
	for _, entry := range all {
		if _, ok := of.owned(s.path(entry.Name())); ok {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s *sharedFolder) clear(of *stock) {
	for _, name := range s.entries(of) {
		_ = removeTree(s.path(name))
	}
	of.remove()
}

func (s *sharedFolder) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear(s.stock)
	s.aside = map[string]string{}
	closeAll(s.dir)
}

func (s *sharedFolder) setAside() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.aside == nil {
		s.aside = map[string]string{}
	}
	for _, name := range s.entries(s.stock) {
		place := s.stock.newPath()
		if err := move(s.path(name), place); err != nil {
			return err
		}
		s.aside[name] = place
	}
	return nil
}

// bringBack leaves out an entry whose name another program has taken meanwhile.
func (s *sharedFolder) bringBack() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, place := range s.aside {
		_ = move(place, s.path(name))
	}
	s.aside = nil
}

// holds reports whether a file is or lies in one of the box's entries, removed ones included.
func (s *sharedFolder) holds(seen sighting) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	path, ok := seen.pathFrom(s.dir)
	if !ok {
		return false
	}
	parts := strings.SplitN(path, "/", 3)
	top := parts[0]
	if s.path(top) == s.stock.dir.Name() && len(parts) > 1 {
		top = filepath.Join(top, parts[1])
	}
	_, owned := s.stock.owned(s.path(top))
	return owned && seen.liesIn(s.dir, unix.RESOLVE_NO_XDEV)
}

// move renames an entry to a free name in another folder, for which a folder must be writable.
func move(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	rename := func() error { return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE) }
	if !info.IsDir() || info.Mode()&0o200 != 0 {
		return rename()
	}
	if err := os.Chmod(from, info.Mode()|0o200); err != nil {
		return err
	}
	if err := rename(); err != nil {
		return errors.Join(err, os.Chmod(from, info.Mode()))
	}
	return os.Chmod(to, info.Mode())
}

// removeTree also removes folders that a command has locked. No command may be running in it.
func removeTree(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
