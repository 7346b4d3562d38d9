package triage

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

const (
	// signalReadLimit is more than signalLimit so that redaction sees whole values
	// where the final cut is made.
	signalReadLimit = 256 << 10
	signalLimit     = 8 << 10
)

// Signals are the owner's own commands, such as a deployment's status. They
// run on the daemon's host, outside the sandbox, and no model can choose them.
type Signals struct {
	Commands []Signal
	// Dir and Env are what the commands run with. Env holds none of the daemon's secrets.
	Dir      string
	Env      []string
	Timeout  time.Duration
	Scrubber *redact.Scrubber
}

// Signal is one named command.
type Signal struct{ Name, Command string }

// Reading is what a signal printed, without personal data or credentials.
type Reading struct{ Name, Output string }

// Read runs every signal. A failure is part of the reading: that the status
// cannot be had is a signal too.
func (s Signals) Read(ctx context.Context) []Reading {
	var readings []Reading
	for _, signal := range s.Commands {
		output, err := s.run(ctx, signal.Command)
		output = s.Scrubber.Middle(output, signalLimit)
		if err != nil {
			progress.Recordf(ctx, progress.Warning, "the signal %q failed (%v): %s", signal.Name, err,
				clip.Line(output, 200))
			output += fmt.Sprintf("\n(the command failed: %v)", err)
		}
		readings = append(readings, Reading{Name: signal.Name, Output: strings.TrimSpace(output)})
	}
	return readings
}

func (s Signals) run(ctx context.Context, line string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, s.Timeout, fmt.Errorf("it did not end within %s", s.Timeout))
	defer cancel()
	output := clip.NewBuffer(signalReadLimit)
	command := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	// A nil Env would hand on the daemon's own.
	command.Dir, command.Env = s.Dir, append([]string{}, s.Env...)
	command.Stdout, command.Stderr = output, output
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	command.WaitDelay = time.Second
	err := command.Run()
	if command.Process != nil {
		// What it left in the background would pile up, night after night.
		_ = command.Cancel()
	}
	switch {
	case errors.Is(err, exec.ErrWaitDelay):
		err = nil // it succeeded, and only such a leftover kept its output open
	case err != nil && ctx.Err() != nil:
		err = context.Cause(ctx)
	}
	return output.String(), err
}
