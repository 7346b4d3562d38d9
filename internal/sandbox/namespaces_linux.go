package sandbox

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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
const (
	nobody     = 65534
	nobodyName = "nobody"
)

var errNoNamespaces = errors.New("the host refuses user namespaces")

// namespaces is the daemon's handle on a box's init.
type namespaces struct {
	init *exec.Cmd
	turn sync.Mutex
	conn *net.UnixConn
}

// openNamespaces mounts nothing if plan is nil.
func openNamespaces(ctx context.Context, hostNetwork bool, plan *mountPlan) (*namespaces, error) {
	// Go leaks a pipe when a clone with an id mapping is refused, so one without goes first. It starts nothing.
	_, err := syscall.ForkExec("", nil, &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER}})
	if refusesNamespaces(err) {
		return nil, errNoNamespaces
	}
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
	if plan != nil {
		attributes.Cloneflags |= unix.CLONE_NEWNS
	}
	first := taskCheck
	if !hostNetwork {
		attributes.Cloneflags |= unix.CLONE_NEWNET
		first = taskLoopback
	}
	err = n.init.Start()
	closeAll(theirs)
	if err != nil {
		_ = conn.Close()
		if refusesNamespaces(err) {
			return nil, errNoNamespaces
		}
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_, err = n.ask(request{Task: first})
	if err == nil && plan != nil {
		err = n.mount(*plan)
	}
	if err != nil {
		n.close()
		// AppArmor can allow the namespaces and refuse every right in them.
		if _, refused := errors.AsType[roleError](err); refused {
			return nil, errNoNamespaces
		}
		return nil, errors.Join(ctx.Err(), err)
	}
	return n, nil
}

// refusesNamespaces is false for a shortage of memory or processes, which is no reason to settle for less.
func refusesNamespaces(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{unix.EPERM, unix.EACCES, unix.EINVAL, unix.ENOSPC, unix.ENOSYS}, errno)
}

// mount passes the plan in a file, since it can be longer than a message.
func (n *namespaces) mount(plan mountPlan) error {
	fd, err := unix.MemfdCreate("plan", unix.MFD_CLOEXEC)
	if err != nil {
		return os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), "plan")
	defer file.Close()
	if err := gob.NewEncoder(io.NewOffsetWriter(file, 0)).Encode(plan); err != nil {
		return err
	}
	_, err = n.ask(request{Task: taskMount}, file)
	return err
}

// open takes hold of a path as the box sees it.
func (n *namespaces) open(path string) (*os.File, error) {
	root, err := os.OpenFile(fmt.Sprintf("/proc/%d/root", n.init.Process.Pid), unix.O_PATH, 0)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return openPath(root, path, 0, unix.RESOLVE_IN_ROOT)
}

// askFile is ask for a task that makes one file.
func (n *namespaces) askFile(asked request, files ...*os.File) (*os.File, error) {
	made, err := n.ask(asked, files...)
	switch {
	case err != nil:
		return nil, err
	case len(made) != 1:
		return nil, unix.EMFILE
	}
	return made[0], nil
}

func (n *namespaces) ask(asked request, files ...*os.File) ([]*os.File, error) {
	message, err := json.Marshal(asked)
	if err != nil {
		return nil, err
	}
	n.turn.Lock()
	defer n.turn.Unlock()
	_ = n.conn.SetDeadline(time.Now().Add(startLimit))
	if err := send(n.conn, string(message), files...); err != nil {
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
