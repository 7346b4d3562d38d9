// Package sandbox runs commands, confined.
//
// The binary starts itself in three roles:
//
//	daemon      holds the Box, and answers the calls that seccomp passes to it
//	  init      one for each box: owns its namespaces, mounts and Unix sockets
//	    keeper  one for each command: outlives it and ends all that it started
//	      starter  gives up its rights, then becomes the shell
//
// Only the starter and what it becomes are confined, so a command can neither
// trace the others nor read their memory. Each of them ends when its socket to
// the daemon closes, which is how a box dies with a killed daemon.
package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"autofixd/internal/job"
)

// Mode says whether commands are confined.
type Mode string

// The modes. The empty Mode is ModeAuto.
const (
	// ModeAuto enforces all that the host can, and refuses a host without Landlock.
	ModeAuto Mode = "auto"
	// ModeNone keeps the clean environment and the limits, and confines nothing.
	ModeNone Mode = "none"
)

// Spec describes a box.
type Spec struct {
	Mode Mode
	// Dir, Home and Temp are the folders that commands can write: absolute and
	// existing. The box holds on to the folders, not to their names.
	Dir, Home, Temp string
	// Parent may name the folder that holds Dir and Home, which makes unpacking files quicker.
	// Commands can then set its times, and those of any entry that it gains while the box is open.
	Parent string
	// Read holds further paths that commands can read.
	Read []string
	// Deny holds paths that stay unreadable even under a system folder, a
	// toolchain or a Read path. Dir, Home, Temp and Read paths may lie inside one.
	Deny []string
	// Network gives commands the daemon's network.
	Network bool
	// Env holds NAME=value entries to add to the allow-listed environment.
	Env []string
	// LittleScratch says that the commands make few files directly in /tmp, as git
	// does. Without mounts such a box opens several times as fast.
	LittleScratch bool
	// Cache may be nil.
	Cache *Cache
}

func (s Spec) writable() []string { return []string{s.Dir, s.Home, s.Temp} }

func (s Spec) validate() error {
	if !slices.Contains([]Mode{"", ModeAuto, ModeNone}, s.Mode) {
		return &job.Problem{
			Kind:   job.Misconfigured,
			Cause:  fmt.Sprintf("sandbox.mode is %q", s.Mode),
			Remedy: "Set it to auto or none.",
		}
	}
	for _, folder := range s.writable() {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() || !filepath.IsAbs(folder) {
			return fmt.Errorf("the sandbox needs the absolute path of an existing folder, not %q", folder)
		}
	}
	return nil
}

// limits bound each command. They are far above what a test suite needs.
type limits struct {
	// Tasks counts processes and their threads.
	Tasks     int
	FileBytes uint64
	// Spares is how many files a box without mounts can have directly in /tmp. It can have half as many folders.
	Spares int
}

const fewSpares = 16

func defaultLimits() limits { return limits{Tasks: 4096, FileBytes: 8 << 30, Spares: 1024} }

// A role is spelt as a flag that no command has.
const (
	roleInit    = "--sandbox-role=init"
	roleKeeper  = "--sandbox-role=keeper"
	roleStarter = "--sandbox-role=starter"
)

// init does not return in a process that the sandbox started. Waiting for main
// would have each of them compile every other package's patterns and schemas,
// which takes several times as long as all else in running a command.
func init() { //nolint:gochecknoinits // it must run before the packages that it does not need
	if len(os.Args) != 2 {
		return
	}
	switch os.Args[1] {
	case roleInit:
		os.Exit(runInit())
	case roleKeeper:
		os.Exit(runKeeper())
	case roleStarter:
		runStarter()
		os.Exit(cannotExecute)
	}
}

// inRole prepares this binary to run in a role, with files from descriptor 3
// on. It gets none of the daemon's environment and no terminal.
func inRole(role string, files ...*os.File) *exec.Cmd {
	return &exec.Cmd{
		Path:        ownBinary(),
		Args:        []string{"autofixd", role},
		Env:         []string{"GOMAXPROCS=1"}, // fewer threads start sooner
		ExtraFiles:  files,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}

// startAndReap starts a process whose end is reported some other way.
func startAndReap(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
