package verify

import (
	"context"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// Trial is how one of the project's commands fares on the base.
type Trial struct {
	// Step is build, lint or test.
	Step, Command string
	Took          time.Duration
	// Broken is the problem that would end a run.
	Broken error
	// Complaint is the output of a failure that a run would go on after.
	Complaint string
	// Tally is nil unless results per test were read, by Runners. Red names the tests that fail.
	Tally        *job.Tally
	Runners, Red []string
}

// Try runs the commands on the base as New does, but caches nothing, and tells
// how each went as it ends. Nothing runs after a build that fails.
func Try(ctx context.Context, bench Bench, settings Settings, tell func(Trial)) error {
	v, commands := &Verifier{bench: bench, settings: settings}, settings.Commands
	return bench.Base(ctx, func(workspace job.Workspace) error {
		for _, trial := range []Trial{{Step: "build", Command: commands.Build}, {Step: "lint", Command: commands.Lint}} {
			if trial.Command == "" {
				continue
			}
			output, err := v.step(ctx, workspace, trial.Command)
			if err != nil {
				return err
			}
			if trial.Took = output.Took; !output.OK() {
				trial.Complaint = describeOutput(output)
			}
			if !output.OK() && trial.Step == "build" {
				trial.Broken = broken(trial.Step, trial.Command, output.TimedOut, trial.Complaint)
			}
			if tell(trial); trial.Broken != nil {
				return nil
			}
		}
		if commands.Test == "" {
			return nil
		}
		started := time.Now()
		suite, err := v.suite().Run(ctx, workspace, runner.Selection{})
		if err != nil {
			return err
		}
		trial := Trial{Step: "test", Command: commands.Test, Took: time.Since(started), Complaint: suite.Fault,
			Tally: suite.Tally(), Runners: suite.Runners, Red: labels(red(suite.Tests))}
		if v.cannotRun(suite) {
			trial.Broken = broken(trial.Step, trial.Command, suite.TimedOut, describeFailures(red(suite.Tests), suite.Fault))
		}
		tell(trial)
		return nil
	})
}
