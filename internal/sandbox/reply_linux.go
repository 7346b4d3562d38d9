package sandbox

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// addition is struct seccomp_notif_addfd.
type addition struct {
	id                                 uint64
	flags, source, target, targetFlags uint32
}

// stillWaits vouches for what was read from /proc: the caller's id has not gone to another process.
func (c *caller) stillWaits() error {
	_, err := ioctl(c.notifications, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
	return err
}

// finish ends the call with a handler's result.
func (c *caller) finish(result error) {
	reply := response{id: c.id}
	switch errno, _ := errors.AsType[unix.Errno](result); {
	case result == nil:
		reply.value = c.result
	case errors.Is(result, errGoAhead):
		reply.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case errno != 0:
		reply.errno = -int32(errno)
	default:
		reply.errno = -int32(unix.EPERM)
	}
	_, _ = ioctl(c.notifications, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&reply))
}

// give makes the call return a new descriptor for a file. Of flags it reads O_CLOEXEC.
func (c *caller) give(file *os.File, flags int) error {
	// SECCOMP_ADDFD_FLAG_SEND would save a call, but a signal to the daemon can make it answer with descriptor 0.
	fd, err := c.add(file, flags, addition{})
	c.result = int64(fd)
	return err
}

// replace puts a socket in the place of one of the caller's descriptors, and closes the daemon's.
func (c *caller) replace(fd int, socket *os.File, flags int) error {
	defer socket.Close()
	if err := unix.SetNonblock(int(socket.Fd()), flags&unix.O_NONBLOCK != 0); err != nil {
		return err
	}
	_, err := c.add(socket, flags, addition{flags: unix.SECCOMP_ADDFD_FLAG_SETFD, target: uint32(fd)})
	return err
}

func (c *caller) add(file *os.File, flags int, how addition) (fd int, _ error) {
	how.id, how.source, how.targetFlags = c.id, uint32(file.Fd()), uint32(flags&unix.O_CLOEXEC)
	return ioctl(c.notifications, unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&how))
}
