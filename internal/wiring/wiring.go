// Package wiring turns the config into steps, by hand. It is the only package that
// knows which client, forge or fixer stands behind each step's interface.
package wiring

import (
	"slices"
	"time"

	"autofixd/internal/config"
	"autofixd/internal/run"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

// Wiring is all that the steps are made from.
type Wiring struct {
	Config   *config.Config
	Scrubber *redact.Scrubber
	// Environ is the process's, and Getenv reads it.
	Environ []string
	Getenv  func(name string) string
	Now     func() time.Time
	Retry   remote.Policy
	Version string
}

func (w Wiring) environWithoutSecrets() []string {
	return slices.DeleteFunc(slices.Clone(w.Environ), w.Scrubber.Holds)
}

// SecretIfNamed returns the secret in a variable, or none if no variable is named.
func (w Wiring) SecretIfNamed(variable string) (redact.Secret, error) {
	if variable == "" {
		return redact.Secret{}, nil
	}
	return w.Config.Secret(variable)
}

func (w Wiring) runner(store *state.Store, statusCommand string, watch progress.Recorder) run.Runner {
	return run.Runner{
		Store: store, Scrubber: w.Scrubber, Now: w.Now, Location: w.Config.Location, KeepRuns: w.Config.KeepRuns,
		USDPerDay: w.Config.Limits.USDPerDay, Timeout: w.Config.Limits.RunTimeout,
		Watch: watch, StatusCommand: statusCommand,
	}
}
