package main

import (
	"errors"

	"autofixd/internal/frontend/terminal"
	"autofixd/internal/job"
	"autofixd/internal/state"
)

const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
	exitLocked = 3

	exitCodeHelp = "Exit codes: 0 finished, whatever it found; 1 something failed; " +
		"2 bad usage or config;\n3 another run holds the lock."
)

// summarised is a failure that the summary on stdout has already described.
type summarised struct{ error }

func (s summarised) Unwrap() error { return s.error }

// exit reports err and chooses the exit code.
func (a *app) exit(err error) int {
	if err == nil {
		return exitOK
	}
	if _, shown := errors.AsType[summarised](err); !shown || a.asJSON || !terminal.IsTerminal(a.stdout) {
		_ = a.say(a.stderr, "autofixd: "+err.Error())
	}
	switch {
	case errors.Is(err, state.ErrLocked):
		return exitLocked
	case job.KindOf(err) == job.Misconfigured:
		return exitUsage
	}
	return exitFailed
}

func badUsage(cause, remedy string) error { return job.Misconfiguration(cause, remedy) }
