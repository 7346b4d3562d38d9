package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// caller is a thread that waits in a system call for the broker.
type caller struct {
	thread int
	args   [6]uint64
	// uid and gid are as the caller sees them.
	uid, gid  int
	fileBytes uint64
	memory    *os.File
}

func (c *caller) close() { closeAll(c.memory) }

func (c *caller) number(argument int) int { return int(int32(c.args[argument])) }

// peek reads up to size bytes from where an argument points.
func (c *caller) peek(argument, size int) ([]byte, error) {
	if c.memory == nil {
		var err error
		if c.memory, err = os.Open(fmt.Sprintf("/proc/%d/mem", c.thread)); err != nil {
			return nil, unix.EPERM
		}
	}
	data := make([]byte, size)
	length, _ := c.memory.ReadAt(data, int64(c.args[argument]))
	return data[:length], nil
}

func (c *caller) bytes(argument, size int) ([]byte, error) {
	data, err := c.peek(argument, size)
	if err == nil && len(data) < size {
		err = unix.EFAULT
	}
	return data, err
}

func (c *caller) text(argument int) (string, error) {
	data, err := c.peek(argument, unix.PathMax)
	text, _, ended := bytes.Cut(data, []byte{0})
	switch {
	case err != nil || ended:
		return string(text), err
	case len(data) == unix.PathMax:
		return "", unix.ENAMETOOLONG
	}
	return "", unix.EFAULT
}

// file opens what one of the caller's descriptors stands for.
func (c *caller) file(fd int) (*os.File, error) {
	name := "fd/" + strconv.Itoa(fd)
	if fd == unix.AT_FDCWD {
		name = "cwd"
	}
	file, err := os.OpenFile(fmt.Sprintf("/proc/%d/%s", c.thread, name), unix.O_PATH, 0)
	if err != nil {
		return nil, unix.EBADF
	}
	return file, nil
}

// resolve opens the path in an argument as the caller would, from its folder dir.
func (c *caller) resolve(dir, argument, flags int) (*os.File, error) {
	if flags&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return nil, unix.EINVAL
	}
	path, err := c.text(argument)
	if err != nil {
		return nil, err
	}
	if path == "" && flags&unix.AT_EMPTY_PATH != 0 {
		return c.file(dir)
	}
	if filepath.IsAbs(path) {
		dir = unix.AT_FDCWD
	}
	// Here "self" would be the daemon. The C library's lchmod uses such a path.
	for _, own := range []string{"/proc/self/fd/", "/proc/thread-self/fd/", "/dev/fd/"} {
		rest, isOwn := strings.CutPrefix(path, own)
		number, rest, _ := strings.Cut(rest, "/")
		if fd, err := strconv.Atoi(number); isOwn && err == nil {
			if rest == "" {
				return c.file(fd)
			}
			dir, path = fd, "./"+rest
			break
		}
	}
	start, err := c.file(dir)
	if err != nil {
		return nil, err
	}
	defer start.Close()
	var noFollow uint64
	if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		noFollow = unix.O_NOFOLLOW
	}
	return openPath(start, path, noFollow, unix.RESOLVE_NO_MAGICLINKS)
}

// openPath takes hold of a file without opening it for any use, so a pipe or a
// device does not notice.
func openPath(dir *os.File, path string, flags, resolve uint64) (*os.File, error) {
	fd, err := unix.Openat2(int(dir.Fd()), path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC | flags, Resolve: resolve})
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
