package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// reclaimEvery bounds how often removed files are emptied to give back their space.
const reclaimEvery = time.Second

// stock is the empty files, folders and pipes that a box has Landlock rules for.
// A command that is running gets no new rules, so removed ones are used again.
type stock struct {
	// dir is locked for as long as its daemon lives.
	dir, record *os.File
	own         map[identity]bool
	// spare has paths by their S_IFMT, longest unused first.
	spare map[uint32][]string
	// removed are files that a command may still have open.
	removed   []string
	reclaimed time.Time
	named     int
}

// identity tells a file from a later one that has got its number.
type identity struct {
	Inode uint64
	Born  unix.StatxTimestamp
}

func identify(path string) (identity, unix.Statx_t, error) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BASIC_STATS|unix.STATX_BTIME, &stat)
	return identity{stat.Ino, stat.Btime}, stat, err
}

func kindOf(stat unix.Statx_t) uint32 { return uint32(stat.Mode) & unix.S_IFMT }

func newStock(parent string, files int, allow func(path string, kind uint32) error) (*stock, error) {
	path, err := os.MkdirTemp(parent, stockPrefix)
	if err != nil {
		return nil, err
	}
	s := &stock{own: map[identity]bool{}, spare: map[uint32][]string{}}
	if s.dir, err = os.Open(path); err != nil {
		return nil, errors.Join(err, os.Remove(path))
	}
	if err := s.fill(files, allow); err != nil {
		s.remove()
		return nil, err
	}
	return s, nil
}

func (s *stock) fill(files int, allow func(path string, kind uint32) error) (err error) {
	// The lock comes first: a stock with a record and no lock is abandoned.
	if err := unix.Flock(int(s.dir.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	if s.record, err = os.Create(filepath.Join(s.dir.Name(), recordName)); err != nil {
		return err
	}
	for kind, count := range map[uint32]int{unix.S_IFREG: files, unix.S_IFDIR: files / 2, unix.S_IFIFO: files / 16} {
		for range count {
			path := s.newPath()
			if kind == unix.S_IFDIR {
				err = unix.Mkdir(path, 0o700)
			} else {
				err = unix.Mknod(path, kind|0o600, 0)
			}
			if err != nil {
				return err
			}
			if err := errors.Join(s.adopt(path), allow(path, kind)); err != nil {
				return err
			}
			s.spare[kind] = append(s.spare[kind], path)
		}
	}
	return nil
}

// otherStock reads the record of another box of this user's.
func otherStock(path string) (*stock, bool) {
	dir, err := os.OpenFile(path, unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, false
	}
	var stat unix.Stat_t
	ours := unix.Fstat(int(dir.Fd()), &stat) == nil && int(stat.Uid) == os.Geteuid()
	if !ours || !exists(filepath.Join(path, recordName)) {
		closeAll(dir)
		return nil, false
	}
	s := &stock{dir: dir, own: map[identity]bool{}}
	record, _ := os.ReadFile(filepath.Join(path, recordName))
	for reader, id := bytes.NewReader(record), (identity{}); binary.Read(reader, binary.LittleEndian, &id) == nil; {
		// Where a file system keeps no time of birth, the number may be a stranger's by now.
		s.own[id] = id.Born != unix.StatxTimestamp{}
	}
	return s, true
}

// abandoned takes the lock if the stock's daemon has ended.
func (s *stock) abandoned() bool {
	return unix.Flock(int(s.dir.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
}

func (s *stock) remove() {
	_ = removeTree(s.dir.Name())
	closeAll(s.record, s.dir)
}

func (s *stock) newPath() string {
	s.named++
	return filepath.Join(s.dir.Name(), strconv.Itoa(s.named))
}

// adopt records that a file is the box's.
func (s *stock) adopt(path string) error {
	id, _, err := identify(path)
	if err != nil {
		return err
	}
	s.own[id] = true
	return binary.Write(s.record, binary.LittleEndian, id)
}

func (s *stock) owned(path string) (unix.Statx_t, bool) {
	id, stat, err := identify(path)
	return stat, err == nil && s.own[id]
}

// take hands use a spare that looks newly made. It stays a spare if use fails.
func (s *stock) take(kind uint32, use func(path string) error) error {
	if kind == unix.S_IFREG && (len(s.spare[kind]) == 0 || time.Since(s.reclaimed) > reclaimEvery) {
		s.reclaim()
	}
	if len(s.spare[kind]) == 0 {
		return unix.ENOSPC
	}
	path, now := s.spare[kind][0], time.Now()
	if err := errors.Join(os.Chmod(path, 0o700), os.Chtimes(path, now, now)); err != nil {
		return err
	}
	if err := use(path); err != nil {
		return err
	}
	s.spare[kind] = s.spare[kind][1:]
	return nil
}

// takeBack does for a file of the box's what unlink or rmdir would.
func (s *stock) takeBack(path string) error {
	id, stat, err := identify(path)
	kind := kindOf(stat)
	switch {
	case err != nil:
		return err
	case kind != unix.S_IFDIR && stat.Nlink > 1:
		return unix.Unlink(path)
	case kind == unix.S_IFLNK || kind == unix.S_IFSOCK:
		delete(s.own, id)
		return unix.Unlink(path)
	}
	place := s.newPath()
	if err := move(path, place); err != nil {
		return err
	}
	if kind == unix.S_IFREG {
		s.removed = append(s.removed, place)
	} else {
		s.spare[kind] = append(s.spare[kind], place)
	}
	return nil
}

// reclaim makes spares of the removed files that no process uses any more.
func (s *stock) reclaim() {
	if len(s.removed) == 0 {
		return
	}
	s.reclaimed = time.Now()
	// On an overlay, as in a container, a lease is blind to a file that is only mapped.
	var mapped []byte
	for _, process := range descendants(os.Getpid()) {
		maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", process.pid))
		for line := range bytes.Lines(maps) {
			if bytes.Contains(line, []byte(s.dir.Name())) {
				mapped = append(mapped, line...)
			}
		}
	}
	s.removed = slices.DeleteFunc(s.removed, func(path string) bool {
		if bytes.Contains(mapped, []byte(path+"\n")) || emptyIfUnused(path) != nil {
			return false
		}
		s.spare[unix.S_IFREG] = append(s.spare[unix.S_IFREG], path)
		return true
	})
}

// emptyIfUnused relies on a lease, which the kernel grants only to a file's one user.
func emptyIfUnused(path string) error {
	if err := os.Chmod(path, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_WRLCK); err != nil {
		return err
	}
	_, err = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	return errors.Join(err, file.Truncate(0))
}
