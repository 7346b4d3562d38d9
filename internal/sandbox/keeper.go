package sandbox

import (
	"encoding/gob"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	countEvery = 250 * time.Millisecond
	killEvery  = 20 * time.Millisecond
)

// charge is the first thing that the daemon tells a keeper.
type charge struct {
	Policy policy
	Tasks  int
}

// terminate is the only other thing: ask the command to end.
const terminate = true

// ending is the keeper's report, made when no process of the command is left.
type ending struct {
	ExitCode int
	// Overran means that the command was killed for its number of tasks.
	Overran bool
}

// runKeeper inherits the leash, the command's three streams, and then the
// starter's files.
func runKeeper() int {
	leash, err := connection(firstFile)
	if err != nil {
		return 1
	}
	orders := gob.NewDecoder(leash)
	var charge charge
	if orders.Decode(&charge) != nil || adoptOrphans() != nil {
		return 1
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	shell, err := startStarter(charge.Policy)
	if err != nil {
		return 1
	}
	family := watchFamily(shell)
	overran := family.await(orders, signals, charge.Tasks)
	family.kill(charge.Policy.Namespaces)
	if gob.NewEncoder(leash).Encode(ending{ExitCode: family.exitCode, Overran: overran}) != nil {
		return 1
	}
	return 0
}

func startStarter(policy policy) (pid int, err error) {
	count := 5 // three streams, the starter's socket, the workspace
	if policy.Landlock > 0 {
		count++ // the ruleset
	}
	files := make([]*os.File, count)
	for i := range files {
		fd := firstFile + 1 + i
		syscall.CloseOnExec(fd)
		files[i] = os.NewFile(uintptr(fd), "inherited")
	}
	defer closeAll(files...)
	if policy.Proc {
		if err := showOwnProcesses(files[count-1]); err != nil {
			return 0, err
		}
	}
	cmd := inRole(roleStarter, files[3:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = files[0], files[1], files[2]
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return cmd.Process.Pid, nil
}

// family is a shell and all that descends from it.
type family struct {
	shell    int
	exitCode int
	// exited closes when the shell has ended, and gone when all have.
	exited, gone chan struct{}
}

func watchFamily(shell int) *family {
	f := &family{shell: shell, exited: make(chan struct{}), gone: make(chan struct{})}
	go f.reap()
	return f
}

func (f *family) reap() {
	defer close(f.gone)
	for waiting := true; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		if errors.Is(err, syscall.ECHILD) {
			return
		}
		if pid == f.shell && waiting {
			waiting, f.exitCode = false, status.ExitStatus()
			if status.Signaled() {
				f.exitCode = 128 + int(status.Signal())
			}
			close(f.exited)
		}
	}
}

// await returns when it is time to kill whatever is left.
func (f *family) await(orders *gob.Decoder, signals <-chan os.Signal, taskLimit int) (overran bool) {
	asked := make(chan struct{})
	go func() {
		defer close(asked)
		for orders.Decode(new(bool)) == nil {
			asked <- struct{}{}
		}
	}()
	finished, count := f.exited, time.Tick(countEvery)
	for {
		select {
		case <-finished:
			return false
		case <-signals:
			return false
		case _, leashed := <-asked:
			if !leashed {
				return false
			}
			// A shell ends at once, while the server that it started needs a moment.
			finished = f.gone
			_ = syscall.Kill(-f.shell, syscall.SIGTERM)
		case <-count:
			if hasMoreTasks(taskLimit) {
				return true
			}
		}
	}
}

func (f *family) kill(ownNamespace bool) {
	_ = syscall.Kill(-f.shell, syscall.SIGKILL)
	for {
		select {
		case <-f.gone:
			return
		case <-time.After(killEvery):
			killDescendants(ownNamespace)
		}
	}
}
