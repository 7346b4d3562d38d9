package sandbox

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// The starter's files follow its socket.
const (
	workspaceFile = firstFile + 1
	rulesetFile   = firstFile + 2
)

// cannotExecute is a shell's exit code for a command that it could not start.
const cannotExecute = 126

// program is what the daemon tells a starter.
type program struct {
	Args, Env []string
	Dir       string
	Policy    policy
	Limits    limits
}

// runStarter returns only if it could not become the command.
func runStarter() {
	// Rights are given up thread by thread, and exec keeps only the calling one.
	runtime.LockOSThread()
	daemon, err := connection(firstFile)
	if err != nil {
		return
	}
	var program program
	if gob.NewDecoder(daemon).Decode(&program) != nil {
		return
	}
	files, err := program.restrict()
	if answer(daemon, files, err) != nil || err != nil {
		return
	}
	// From here on a failure is the command's own, and goes to its output.
	err = os.Chdir(cmp.Or(program.Dir, "."))
	if err == nil {
		err = syscall.Exec(program.Args[0], program.Args, program.Env)
	}
	fmt.Fprintln(os.Stderr, "autofixd: cannot run the command:", err)
}

// restrict returns the files that the daemon needs to answer the command's calls.
func (p program) restrict() ([]*os.File, error) {
	// The daemon's file would lead out of the box's mounts. There the init has entered the workspace.
	if !p.Policy.Mounts {
		if err := unix.Fchdir(workspaceFile); err != nil {
			return nil, fmt.Errorf("enter the workspace: %w", err)
		}
	}
	unix.CloseOnExec(workspaceFile)
	err := errors.Join(lowerLimit(unix.RLIMIT_FSIZE, p.Limits.FileBytes), lowerLimit(unix.RLIMIT_CORE, 0))
	if err != nil {
		return nil, err
	}
	if p.Policy.Landlock == 0 {
		return nil, nil
	}
	return confine(p.Policy, p.Limits)
}

func lowerLimit(resource int, value uint64) error {
	var limit unix.Rlimit
	err := unix.Getrlimit(resource, &limit)
	if err == nil {
		err = unix.Setrlimit(resource, &unix.Rlimit{Cur: min(limit.Cur, value), Max: min(limit.Max, value)})
	}
	return os.NewSyscallError("setrlimit", err)
}
