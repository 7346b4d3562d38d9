package workspace

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// stamp changes with anything that is done to a file. No command can set a time of change.
type stamp struct {
	Inode   uint64
	Changed int64
}

type stamps struct{ Original, Copy stamp }

// inventory has each path of a copy as it was before any command ran there.
type inventory map[string]stamps

func stampOf(info fs.FileInfo) stamp {
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{stat.Ino, changeTime(stat)}
}

// stampAt is zero where there is nothing.
func stampAt(path string) stamp {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return stamp{}
	}
	return stamp{stat.Ino, changeTime(&stat)}
}

// isSameFolder reports whether a folder can stay though its entries have changed: it is the one
// that was made there, and no command has given it an attribute, such as an ACL.
func (was inventory) isSameFolder(path string) bool {
	if known, listed := was[path]; !listed || known.Copy.Inode != stampAt(path).Inode || !isFolder(path) {
		return false
	}
	names := make([]byte, 256)
	size, err := unix.Llistxattr(path, names)
	if err != nil {
		return errors.Is(err, unix.ENOTSUP)
	}
	return size == 0 || bytes.Equal(names[:size], []byte("security.selinux\x00"))
}

// holdsAlready reports whether an untouched copy has the bytes of an original that was made anew,
// as each is by `npm ci`. Reading both saves deleting and writing one.
func (was inventory) holdsAlready(file item) bool {
	known, listed := was[file.to]
	if !listed || !file.info.Mode().IsRegular() {
		return false
	}
	info, err := os.Lstat(file.to)
	return err == nil && stampOf(info) == known.Copy && info.Mode() == file.info.Mode() &&
		info.Size() == file.info.Size() && sameBytes(file.from, file.to, info.Size())
}

func sameBytes(one, other string, size int64) bool {
	const chunk = 64 << 10
	oneFile, err := os.Open(one)
	if err != nil {
		return false
	}
	defer oneFile.Close()
	otherFile, err := os.Open(other)
	if err != nil {
		return false
	}
	defer otherFile.Close()
	first, second := make([]byte, min(size, chunk)), make([]byte, min(size, chunk))
	for left := size; left > 0; left -= chunk {
		first, second = first[:min(left, chunk)], second[:min(left, chunk)]
		_, err := io.ReadFull(oneFile, first)
		_, otherErr := io.ReadFull(otherFile, second)
		if err != nil || otherErr != nil || !bytes.Equal(first, second) {
			return false
		}
	}
	return true
}

// longestTick is the coarsest clock of a file system that is waited for.
const longestTick = 100 * time.Millisecond

// stampsHold reports whether each write in a folder from now on will change a stamp. It waits for the
// file system's clock to tick, and tries a write through a mapping, which tmpfs for one does not stamp.
func stampsHold(dir string) bool {
	file, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return false
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.Write([]byte{0}); err != nil {
		return false
	}
	mapped, err := unix.Mmap(int(file.Fd()), 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Munmap(mapped) }()
	// A page that is read first may be mapped so that a write to it causes no fault.
	read, before := mapped[0], stampAt(file.Name())
	for deadline := time.Now().Add(longestTick); ; time.Sleep(time.Millisecond) {
		if os.Chtimes(dir, time.Now(), time.Now()) != nil || time.Now().After(deadline) {
			return false
		}
		if stampAt(dir).Changed > before.Changed {
			break
		}
	}
	mapped[0] = read + 1
	return stampAt(file.Name()) != before
}
