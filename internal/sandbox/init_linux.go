package sandbox

import (
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// request is what the daemon asks of the init.
type request struct {
	Task   task
	Socket socketRequest
}

type task int

const (
	taskLoopback task = iota
	taskCheck
	// taskMount comes with a file that holds a mountPlan.
	taskMount
	// taskProc also has later keepers start with mounts of their own.
	taskProc
	// taskKeeper comes with the keeper's files.
	taskKeeper
	taskListener
	taskStandby
	// taskBind comes with the caller's folder, and with the ruleset unless the daemon vouches for the address.
	taskBind
	// taskConnect comes with the socket's file, unless its name is abstract.
	taskConnect
)

// initState is what the init remembers between requests.
type initState struct{ keeperFlags uintptr }

func runInit() int {
	daemon, err := connection(firstFile)
	if err != nil {
		return 1
	}
	state := initState{keeperFlags: unix.CLONE_NEWPID}
	for {
		message, files, err := receive(daemon)
		var asked request
		if err != nil || json.Unmarshal([]byte(message), &asked) != nil {
			return 0
		}
		made, err := state.serve(asked, files)
		closeAll(files...)
		if answer(daemon, made, err) != nil {
			return 1
		}
	}
}

func (s *initState) serve(asked request, files []*os.File) ([]*os.File, error) {
	switch asked.Task {
	case taskLoopback:
		return nil, raiseLoopback()
	case taskCheck:
		// The exec fails, but only after the step that is in question.
		_, err := syscall.ForkExec("", nil, &syscall.ProcAttr{Sys: &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID}})
		if errors.Is(err, unix.ENOENT) {
			err = nil
		}
		return nil, err
	case taskMount:
		var plan mountPlan
		if err := gob.NewDecoder(files[0]).Decode(&plan); err != nil {
			return nil, err
		}
		return nil, mountOwn(plan)
	case taskProc:
		err := mountProc()
		if err == nil {
			s.keeperFlags |= unix.CLONE_NEWNS
		}
		return nil, err
	case taskKeeper:
		keeper := inRole(roleKeeper, files...)
		keeper.SysProcAttr.Cloneflags = s.keeperFlags
		return nil, startAndReap(keeper)
	case taskListener:
		return single(listenOnLoopback())
	case taskStandby:
		return single(asked.Socket.standby())
	case taskBind:
		return single(asked.Socket.bind(files[0], files[1:]))
	case taskConnect:
		return single(asked.Socket.connect(files))
	}
	return nil, fmt.Errorf("unknown task %d", asked.Task)
}

func single(file *os.File, err error) ([]*os.File, error) { return []*os.File{file}, err }

func listenOnLoopback() (*os.File, error) {
	listener, err := net.Listen("tcp", loopbackAddress)
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	return listener.(*net.TCPListener).File()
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
