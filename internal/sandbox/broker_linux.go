package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is struct seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	call   uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// broker answers the calls that seccomp holds back, until the command is gone.
// Landlock has no say in a file's mode, owner, times or attributes, and seccomp
// cannot read a path. So the daemon opens the file, sees where it lies and makes
// the change itself: a call that was checked and then let through could have its
// path swapped in between.
func (j *jail) broker(notifications *os.File, keeper int, limits limits) {
	defer notifications.Close()
	calls := fileCalls(j.policy)
	for awaitNotification(notifications) {
		var n notification
		if err := ioctl(notifications, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n)); errors.Is(err, unix.ENOENT) {
			continue // the caller was interrupted
		} else if err != nil {
			return // with the file closed, the kernel fails every such call
		}
		reply := response{id: n.id}
		if call, ok := calls[n.call]; ok {
			if err := j.changeFile(notifications, n, call, limits); err != nil {
				errno, ok := errors.AsType[unix.Errno](err)
				if !ok {
					errno = unix.EPERM
				}
				reply.errno = -int32(errno)
			}
		} else if errno := checkSignal(keeper, int(int32(n.args[0]))); errno != 0 {
			reply.errno = -int32(errno)
		} else {
			reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
		}
		_ = ioctl(notifications, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply))
	}
}

func awaitNotification(notifications *os.File) bool {
	for {
		poll := []unix.PollFd{{Fd: int32(notifications.Fd()), Events: unix.POLLIN}}
		_, err := unix.Poll(poll, -1)
		// POLLERR alone is how the kernel says that a signal interrupted it here.
		if !errors.Is(err, unix.EINTR) && poll[0].Revents != unix.POLLERR {
			return poll[0].Revents&unix.POLLIN != 0
		}
	}
}

func ioctl(file *os.File, request uintptr, argument unsafe.Pointer) error {
	for {
		switch _, _, errno := unix.Syscall(unix.SYS_IOCTL, file.Fd(), request, uintptr(argument)); errno {
		case 0:
			return nil
		case unix.EINTR:
		default:
			return errno
		}
	}
}

func (j *jail) changeFile(notifications *os.File, n notification, call fileCall, limits limits) error {
	c := &caller{thread: int(n.thread), args: n.args, uid: os.Geteuid(), gid: os.Getegid(), fileBytes: limits.FileBytes}
	if j.policy.Namespaces {
		c.uid, c.gid = nobody, nobody
	}
	defer c.close()
	file, err := call.find(c)
	if err != nil {
		return err
	}
	defer file.Close()
	// If the caller still waits, its id has not gone to another process.
	if err := ioctl(notifications, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&n.id)); err != nil {
		return err
	}
	// A second look forgives a file that was renamed during the first.
	for range 2 {
		if j.owns(file) {
			return call.change(c, file)
		}
	}
	return unix.EPERM
}

// owns reports whether a file lies in a writable folder, or in none at all.
// Names only suggest where to look: the folders may have been renamed.
func (j *jail) owns(file *os.File) bool {
	var stat unix.Stat_t
	name, err := os.Readlink(procPath(file))
	if err != nil || unix.Fstat(int(file.Fd()), &stat) != nil {
		return false
	}
	kind := stat.Mode & unix.S_IFMT
	if stat.Nlink == 0 && strings.HasSuffix(name, " (deleted)") || !filepath.IsAbs(name) && (kind == unix.S_IFIFO || kind == unix.S_IFSOCK) {
		return true
	}
	return slices.ContainsFunc(j.writable, func(folder *os.File) bool {
		root, err := os.Readlink(procPath(folder))
		if err != nil || !within(name, root) {
			return false
		}
		again, err := openPath(folder, "."+name[len(root):], unix.O_NOFOLLOW, unix.RESOLVE_BENEATH|unix.RESOLVE_NO_SYMLINKS)
		if err != nil {
			return false
		}
		defer again.Close()
		var found unix.Stat_t
		return unix.Fstat(int(again.Fd()), &found) == nil && found.Dev == stat.Dev && found.Ino == stat.Ino
	})
}

// procPath names an open file, whatever has become of its path.
func procPath(file *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", file.Fd()) }

// checkSignal lets a command signal only its own processes. A target is a
// process, a thread or, below zero, a group, as for kill(2).
func checkSignal(keeper, target int) unix.Errno {
	switch {
	case target == 0:
		return 0
	case target == -1:
		return unix.EPERM
	case target < 0:
		if slices.ContainsFunc(descendants(keeper), func(p processStatus) bool { return p.group == -target }) {
			return 0
		}
		return unix.ESRCH
	}
	status, ok := readStatus(target)
	if !ok {
		return unix.ESRCH
	}
	for ; ok; status, ok = readStatus(status.parent) {
		if status.parent == keeper {
			return 0
		}
	}
	return unix.EPERM
}
