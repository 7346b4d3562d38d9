package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// nobody is the user and group that commands seem to be, whoever runs the
// daemon. PostgreSQL and others refuse root and want an entry in /etc/passwd.
const nobody = 65534

// What the daemon asks of the init.
const (
	requestLoopback = "loopback"
	requestCheck    = "check"
	requestKeeper   = "keeper"
	requestListener = "listener"
)

var errNoNamespaces = errors.New("the host refuses user namespaces")

// namespaces is the daemon's handle on a box's init.
type namespaces struct {
	init *exec.Cmd
	turn sync.Mutex
	conn *net.UnixConn
}

func openNamespaces(ctx context.Context, hostNetwork bool) (*namespaces, error) {
	conn, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	n := &namespaces{init: inRole(roleInit, theirs), conn: conn}
	attributes := n.init.SysProcAttr
	attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWPID | unix.CLONE_NEWIPC
	attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Geteuid(), Size: 1}}
	attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}}
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	first := requestCheck
	if !hostNetwork {
		attributes.Cloneflags |= unix.CLONE_NEWNET
		first = requestLoopback
	}
	err = n.init.Start()
	closeAll(theirs)
	if err != nil {
		_ = conn.Close()
		// A shortage of memory or processes is no reason to settle for less.
		if errno, _ := errors.AsType[syscall.Errno](err); slices.Contains([]syscall.Errno{unix.EPERM, unix.EACCES, unix.EINVAL, unix.ENOSPC, unix.ENOSYS}, errno) {
			return nil, errNoNamespaces
		}
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := n.ask(first); err != nil {
		n.close()
		// AppArmor can allow the namespaces and refuse every right in them.
		if _, refused := errors.AsType[refusal](err); refused {
			return nil, errNoNamespaces
		}
		return nil, errors.Join(ctx.Err(), err)
	}
	return n, nil
}

func (n *namespaces) ask(request string, files ...*os.File) ([]*os.File, error) {
	n.turn.Lock()
	defer n.turn.Unlock()
	_ = n.conn.SetDeadline(time.Now().Add(startLimit))
	if err := send(n.conn, request, files...); err != nil {
		return nil, err
	}
	made, err := awaitAnswer(n.conn)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		// A late answer would be taken for that to the next request.
		_ = n.conn.Close()
	}
	return made, err
}

// close relies on the kernel, which empties a PID namespace when its first process ends.
func (n *namespaces) close() {
	_ = n.conn.Close()
	_ = n.init.Process.Kill()
	_ = n.init.Wait()
}

func runInit() int {
	daemon, err := connection(firstFile)
	if err != nil {
		return 1
	}
	for {
		request, files, err := receive(daemon)
		if err != nil {
			return 0
		}
		made, err := serve(request, files)
		closeAll(files...)
		if answer(daemon, made, err) != nil {
			return 1
		}
	}
}

func serve(request string, files []*os.File) ([]*os.File, error) {
	switch request {
	case requestLoopback:
		return nil, raiseLoopback()
	case requestCheck:
		// The exec fails, but only after the step that is in question.
		_, err := syscall.ForkExec("", nil, &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID}})
		if errors.Is(err, unix.ENOENT) {
			err = nil
		}
		return nil, err
	case requestKeeper:
		keeper := inRole(roleKeeper, files...)
		keeper.SysProcAttr.Cloneflags = unix.CLONE_NEWPID
		return nil, startAndReap(keeper)
	case requestListener:
		listener, err := net.Listen("tcp", loopbackAddress)
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		file, err := listener.(*net.TCPListener).File()
		return []*os.File{file}, err
	}
	return nil, fmt.Errorf("unknown request %q", request)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	loopback, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	loopback.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, loopback)
}
