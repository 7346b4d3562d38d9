package sandbox

import (
	"errors"
	"maps"
	"os"
	"slices"
	"sync"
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

// handler does a call in the caller's place. Its error is the call's, or errGoAhead.
type handler func(*jail, *caller) error

// errGoAhead has the kernel make the call. The caller can change what the call
// names before that, so it is only for calls that Landlock or the filter make safe.
var errGoAhead = errors.New("the kernel makes the call")

func handlers(p policy) map[uint32]handler {
	all := socketCalls()
	maps.Copy(all, entryCalls())
	all[unix.SYS_IOCTL] = (*jail).openPeer
	for number, flags := range openCalls() {
		// The path comes before the flags, and the folder, if there is one, before the path.
		all[number] = openFile(pathArgument{int(flags) - 2, int(flags) - 1})
	}
	for number, call := range fileCalls(p) {
		all[number] = call.handle
	}
	for _, number := range signalCalls() {
		all[number] = (*jail).signal
	}
	return all
}

// broker answers the calls that seccomp holds back, until the command is gone.
func (j *jail) broker(notifications *os.File, keeper int, limits limits) {
	defer notifications.Close()
	var waiting sync.WaitGroup
	defer waiting.Wait()
	handlers := handlers(j.policy)
	// Caller and broker then take turns on one core, and neither waits for another to wake. Linux 6.6 has it.
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, notifications.Fd(), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS,
		unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	for awaitNotification(notifications) {
		var n notification
		_, err := ioctl(notifications, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&n))
		if errors.Is(err, unix.ENOENT) {
			continue // the caller was interrupted
		} else if err != nil {
			return // with the file closed, the kernel fails every such call
		}
		c := &caller{
			notifications: notifications, id: n.id, thread: int(n.thread), args: n.args,
			policy: j.policy, keeper: keeper, fileBytes: limits.FileBytes,
		}
		serve := func() { c.finish(handlers[n.call](j, c)) }
		if n.call == unix.SYS_CONNECT {
			waiting.Go(serve) // it may wait for another of the command's processes
		} else {
			serve()
		}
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

func ioctl(file *os.File, request uintptr, argument unsafe.Pointer) (int, error) {
	for {
		switch result, _, errno := unix.Syscall(unix.SYS_IOCTL, file.Fd(), request, uintptr(argument)); errno {
		case 0:
			return int(result), nil
		case unix.EINTR:
		default:
			return 0, errno
		}
	}
}

func (*jail) signal(c *caller) error {
	if errno := checkSignal(c.keeper, c.number(0)); errno != 0 {
		return errno
	}
	return errGoAhead
}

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
