package sandbox

import (
	"encoding/binary"
	"os"
	"runtime"
	"unsafe"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// socketRequest describes a Unix socket that the init makes for a command, so
// that it belongs to the box's network and sees the box's mounts.
type socketRequest struct {
	// Kind is SOCK_STREAM or SOCK_SEQPACKET.
	Kind int
	// Address is a path, or an abstract name after a zero byte.
	Address []byte
	// Umask is the caller's, with what the mode of its socket takes away.
	Umask int
}

// standby returns one end of a pair whose other end is gone. It can never be connected again.
func (r socketRequest) standby() (*os.File, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, r.Kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_ = unix.Close(pair[1])
	return os.NewFile(uintptr(pair[0]), "socket"), nil
}

// bind returns a socket that already listens, since one that is only bound could
// still be connected. It gets the very address that was asked for, which
// programs read back, so Landlock has to judge where that leads.
func (r socketRequest) bind(from *os.File, rulesets []*os.File) (*os.File, error) {
	back, err := os.OpenFile(".", unix.O_PATH, 0)
	if err != nil {
		return nil, err
	}
	defer back.Close()
	if err := from.Chdir(); err != nil {
		return nil, err
	}
	defer func() { _ = back.Chdir() }()
	defer unix.Umask(unix.Umask(r.Umask))
	return r.newSocket(func(fd int) error {
		if err := confined(rulesets, func() error { return withAddress(unix.SYS_BIND, fd, r.Address) }); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
}

// connect never waits: it fails with EAGAIN while the server's queue is full.
func (r socketRequest) connect(target []*os.File) (*os.File, error) {
	address := r.Address
	if len(target) > 0 {
		address = []byte(procPath(target[0]))
	}
	return r.newSocket(func(fd int) error { return withAddress(unix.SYS_CONNECT, fd, address) })
}

// withAddress passes an address on byte for byte. x/sys would take a leading @ for an abstract name.
func withAddress(call uintptr, fd int, address []byte) error {
	raw := append(binary.NativeEndian.AppendUint16(nil, unix.AF_UNIX), address...)
	if _, _, errno := unix.Syscall(call, uintptr(fd), uintptr(unsafe.Pointer(&raw[0])), uintptr(len(raw))); errno != 0 {
		return errno
	}
	return nil
}

func (r socketRequest) newSocket(use func(fd int) error) (*os.File, error) {
	fd, err := unix.Socket(unix.AF_UNIX, r.Kind|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	err = use(fd)
	if err == nil {
		err = unix.SetNonblock(fd, false)
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "socket"), nil
}

// confined runs do under the rulesets, on a thread that ends with it.
func confined(rulesets []*os.File, do func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread()
		err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
		for _, ruleset := range rulesets {
			if err == nil {
				err = ll.LandlockRestrictSelf(int(ruleset.Fd()), 0)
			}
		}
		if err == nil {
			err = do()
		}
		result <- err
	}()
	return <-result
}
