package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Before ABI 9 Landlock has no say in where a Unix socket connects, and a call
// that the broker checked and let through could have its descriptor and address
// swapped in between. So there a command never holds a socket that can be
// connected: socket(2) gives it a standby, and bind or connect replaces that with
// one that the init has already bound or connected. Any other call can then go ahead.

const (
	// socketKind masks the flags in the type of a socket.
	socketKind   = 0xf
	connectPause = 10 * time.Millisecond
)

// socketCalls are answered by the broker where policy.brokersSockets.
func socketCalls() map[uint32]handler {
	return map[uint32]handler{
		unix.SYS_SOCKET:  (*jail).makeSocket,
		unix.SYS_BIND:    (*jail).bindSocket,
		unix.SYS_CONNECT: (*jail).connectSocket,
	}
}

func (j *jail) makeSocket(c *caller) error {
	kind := c.number(1) & socketKind
	standby, err := j.namespaces.askFile(request{taskStandby, socketRequest{Kind: kind}})
	if err != nil {
		return err
	}
	defer standby.Close()
	// Its time marks it as a standby, and a forged mark gets a command nothing that it could not ask for.
	// A new socket can have the time of an earlier one, so the mark is the socket's own number.
	var stat unix.Stat_t
	if err := unix.Fstat(int(standby.Fd()), &stat); err != nil {
		return err
	}
	mark := unix.Timespec{Sec: int64(stat.Ino), Nsec: int64(kind)}
	if err := unix.UtimesNanoAt(int(standby.Fd()), "", []unix.Timespec{mark, mark}, unix.AT_EMPTY_PATH); err != nil {
		return err
	}
	if err := unix.SetNonblock(int(standby.Fd()), c.number(1)&unix.SOCK_NONBLOCK != 0); err != nil {
		return err
	}
	return c.give(standby, c.number(1))
}

// unixCall is a bind or connect whose socket the broker can replace.
type unixCall struct {
	socketRequest
	// standby is false for a real socket, with which the kernel can do most things itself.
	standby bool
	mode    int
	flags   int
}

func (u unixCall) abstract() bool { return len(u.Address) == 0 || u.Address[0] == 0 }

// readUnixCall fails with errGoAhead for a call on any other socket.
func (j *jail) readUnixCall(c *caller) (unixCall, error) {
	size := c.number(2)
	if size < 2 || size > unix.SizeofSockaddrUnix {
		return unixCall{}, errGoAhead
	}
	address, err := c.bytes(1, size)
	var stat unix.Stat_t
	if err != nil || binary.NativeEndian.Uint16(address) != unix.AF_UNIX ||
		unix.Stat(c.fdPath(c.number(0)), &stat) != nil {
		return unixCall{}, errGoAhead
	}
	u := unixCall{mode: int(stat.Mode), standby: stat.Mtim.Sec == int64(stat.Ino)}
	switch {
	case u.standby && stat.Mtim.Nsec == unix.SOCK_SEQPACKET:
		u.Kind = unix.SOCK_SEQPACKET
	case u.standby, j.policy.Landlock >= landlockSockets && isUnixStream(c.fdPath(c.number(0))):
		u.Kind = unix.SOCK_STREAM
	default:
		return u, errGoAhead
	}
	u.Address = address[2:]
	if !u.abstract() {
		u.Address, _, _ = bytes.Cut(u.Address, []byte{0})
	}
	u.flags, err = c.openFlags(c.number(0))
	return u, err
}

func isUnixStream(path string) bool {
	name := make([]byte, 32)
	length, err := unix.Getxattr(path, "system.sockprotoname", name)
	return err == nil && string(name[:length]) == "UNIX-STREAM\x00"
}

func (j *jail) bindSocket(c *caller) error {
	u, err := j.readUnixCall(c)
	if err != nil {
		return err
	}
	if u.Umask, err = c.umask(); err != nil {
		return err
	}
	u.Umask |= ^u.mode & 0o777
	from, err := c.file(unix.AT_FDCWD)
	if err != nil {
		return err
	}
	defer from.Close()
	bind := func(files ...*os.File) error {
		socket, err := j.namespaces.askFile(request{taskBind, u.socketRequest}, files...)
		if err != nil {
			return err
		}
		return c.replace(c.number(0), socket, u.flags)
	}
	if e, ok := j.socketEntry(c, u); ok {
		// Landlock would refuse the folder, but nothing can make these two names lead elsewhere.
		if bytes.ContainsRune(u.Address, '/') {
			u.Address = []byte(e.at)
		}
		return e.change(func() error {
			if err := bind(e.dir); err != nil {
				return err
			}
			return e.stock.adopt(e.at)
		})
	}
	switch {
	case !u.standby:
		return errGoAhead
	case u.abstract() && !j.policy.privateNetwork():
		return unix.EPERM
	}
	return bind(from, j.ruleset)
}

func (j *jail) socketEntry(c *caller, u unixCall) (entry, bool) {
	if u.abstract() {
		return entry{}, false
	}
	return j.entryAt(c, unix.AT_FDCWD, string(u.Address))
}

func (j *jail) connectSocket(c *caller) error {
	u, err := j.readUnixCall(c)
	if err != nil {
		return err
	}
	var target []*os.File
	switch {
	case string(u.Address) == nscdSocket && !j.policy.Mounts:
		return j.connectToUsers(c, u.flags)
	case u.abstract() && !u.standby:
		return errGoAhead
	case u.abstract() && !j.policy.privateNetwork():
		return unix.EPERM
	case !u.abstract():
		file, err := c.lookUp(unix.AT_FDCWD, string(u.Address), 0)
		defer closeAll(file)
		switch {
		case !u.standby && (err != nil || !j.inScratch(sight(file))):
			return errGoAhead
		case err != nil:
			return err
		case !j.inOwnFolder(sight(file)):
			return unix.EACCES
		}
		target = append(target, file)
	}
	for {
		socket, err := j.namespaces.askFile(request{taskConnect, u.socketRequest}, target...)
		if err == nil {
			return c.replace(c.number(0), socket, u.flags)
		}
		if !errors.Is(err, unix.EAGAIN) || u.flags&unix.O_NONBLOCK != 0 || c.stillWaits() != nil {
			return err
		}
		time.Sleep(connectPause)
	}
}
