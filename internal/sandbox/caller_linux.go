package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// caller is a thread that waits in a system call for the broker.
type caller struct {
	notifications *os.File
	id            uint64
	thread        int
	args          [6]uint64

	policy policy
	// keeper is known only where there are no namespaces.
	keeper    int
	fileBytes uint64
	// result is what the call returns if it succeeds.
	result int64
}

func (c *caller) number(argument int) int { return int(int32(c.args[argument])) }

// peek reads from where an argument points, and returns the part of data that it could fill.
func (c *caller) peek(argument int, data []byte) ([]byte, error) {
	if len(data) == 0 {
		return data, nil
	}
	length, err := unix.ProcessVMReadv(c.thread, []unix.Iovec{{Base: &data[0], Len: uint64(len(data))}},
		[]unix.RemoteIovec{{Base: uintptr(c.args[argument]), Len: len(data)}}, 0)
	if err != nil {
		// The seccomp profiles of older container engines refuse that call.
		return c.peekThroughProc(argument, data)
	}
	return data[:length], nil
}

func (c *caller) peekThroughProc(argument int, data []byte) ([]byte, error) {
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", c.thread))
	if err != nil {
		return nil, unix.EPERM
	}
	defer memory.Close()
	length, _ := memory.ReadAt(data, int64(c.args[argument]))
	return data[:length], nil
}

func (c *caller) bytes(argument, size int) ([]byte, error) {
	data, err := c.peek(argument, make([]byte, size))
	if err == nil && len(data) < size {
		err = unix.EFAULT
	}
	return data, err
}

func (c *caller) text(argument int) (string, error) {
	var room [unix.PathMax]byte
	data, err := c.peek(argument, room[:])
	text, _, ended := bytes.Cut(data, []byte{0})
	switch {
	case err != nil || ended:
		return string(text), err
	case len(data) == unix.PathMax:
		return "", unix.ENAMETOOLONG
	}
	return "", unix.EFAULT
}

// fdPath names what one of the caller's descriptors stands for.
func (c *caller) fdPath(fd int) string {
	if fd == unix.AT_FDCWD {
		return fmt.Sprintf("/proc/%d/cwd", c.thread)
	}
	return fmt.Sprintf("/proc/%d/fd/%d", c.thread, fd)
}

func (c *caller) file(fd int) (*os.File, error) {
	file, err := openPath(nil, c.fdPath(fd), 0, 0)
	if err != nil {
		return nil, unix.EBADF
	}
	return file, nil
}

func (c *caller) umask() (int, error) {
	return procNumber(fmt.Sprintf("/proc/%d/status", c.thread), "Umask", 8)
}

func (c *caller) openFlags(fd int) (int, error) {
	return procNumber(fmt.Sprintf("/proc/%d/fdinfo/%d", c.thread, fd), "flags", 8)
}

// procNumber reads a field, other than the first, of a file in /proc.
func procNumber(path, field string, base int) (int, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(text), "\n"+field+":\t")
	value, _, _ := strings.Cut(rest, "\n")
	number, err := strconv.ParseInt(value, base, 0)
	return int(number), err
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
	return c.lookUp(dir, path, flags)
}

func (c *caller) lookUp(dir int, path string, flags int) (*os.File, error) {
	if filepath.IsAbs(path) {
		dir = unix.AT_FDCWD
	}
	if fd := slices.Index([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, path); fd >= 0 {
		return c.file(fd)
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
	if !c.policy.Mounts {
		return openPath(start, path, noFollow, unix.RESOLVE_NO_MAGICLINKS)
	}
	file, err := openPath(start, path, noFollow, unix.RESOLVE_NO_MAGICLINKS|unix.RESOLVE_BENEATH)
	if !errors.Is(err, unix.EXDEV) {
		return file, err
	}
	return c.lookUpFromRoot(start, path, noFollow)
}

// lookUpFromRoot is for a path that leaves its folder, where "/" must be the box's and not the daemon's.
func (c *caller) lookUpFromRoot(start *os.File, path string, flags uint64) (*os.File, error) {
	if !filepath.IsAbs(path) {
		folder, err := os.Readlink(procPath(start))
		if err != nil {
			return nil, err
		}
		path = folder + "/" + path
	}
	root, err := openPath(nil, fmt.Sprintf("/proc/%d/root", c.thread), 0, 0)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return openPath(root, path, flags, unix.RESOLVE_NO_MAGICLINKS|unix.RESOLVE_IN_ROOT)
}

// openPath takes hold of a file without opening it for any use, so a pipe or a
// device does not notice. dir may be nil for an absolute path.
func openPath(dir *os.File, path string, flags, resolve uint64) (*os.File, error) {
	fd, err := openDescriptor(dir, path, flags, resolve)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

func openDescriptor(dir *os.File, path string, flags, resolve uint64) (int, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC | flags, Resolve: resolve}
	fd, err := unix.Openat2(int(dir.Fd()), path, &how)
	// The kernel gives up on ".." when anything on the host is renamed meanwhile.
	for tries := 0; errors.Is(err, unix.EAGAIN) && tries < 100; tries++ {
		fd, err = unix.Openat2(int(dir.Fd()), path, &how)
	}
	return fd, err
}
