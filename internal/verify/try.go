package verify

import (
	"context"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// BaseRun is how one of the project's commands fares on the base.
type BaseRun struct {
	// Step is build, lint or test.
	Step, Command string
	Took          time.Duration
	// Broken is the problem that would end a run.
	Broken error
	// Complaint is the output of a failure that a run would go on after.
	Complaint string
	// Tally is nil unless results per test were read, by Runners. Red names the tests that
	// fail and are not known to.
	Tally        *job.Tally
	Runners, Red []string
	// Skipped are the tests that were left out, each with its reason as its output.
	Skipped []runner.Test
	// Failures is what the tests of Red printed.
	Failures string
	// Refusal says what the sandbox seems to have refused, and the remedy.
	Refusal string
}

// Try runs the commands on the base as New does, but caches nothing, and tells
// how each went as it ends. Nothing runs after a build that fails.
func Try(ctx context.Context, copies Copies, source Source, settings Settings, tell func(BaseRun)) error {
	v, commands := &Verifier{copies: copies, source: source, settings: settings}, settings.Commands
	return copies.Base(ctx, func(workspace job.Workspace) error {
		for _, run := range []BaseRun{
			{Step: checkBuild, Command: commands.Build}, {Step: checkLint, Command: commands.Lint},
		} {
			if run.Command == "" {
				continue
			}
			output, err := v.step(ctx, workspace, run.Command)
			if err != nil {
				return err
			}
			run.Took = output.Took
			if !output.OK() {
				run.Complaint = describeOutput(output)
				run.Refusal = v.refusalIn(run.Complaint)
			}
			if !output.OK() && run.Step == checkBuild {
				run.Broken = v.broken(run.Step, run.Command, output.TimedOut, run.Complaint)
			}
			if tell(run); run.Broken != nil {
				return nil
			}
		}
		if commands.Test == "" {
			return nil
		}
		run, err := v.tryTests(ctx, workspace)
		if err == nil {
			tell(run)
		}
		return err
	})
}

func (v *Verifier) tryTests(ctx context.Context, workspace job.Workspace) (BaseRun, error) {
	started := time.Now()
	suite, err := v.suite().Run(ctx, workspace, runner.Selection{})
	if err != nil {
		return BaseRun{}, err
	}
	failures := v.notKnown(red(suite.Tests))
	run := BaseRun{Step: checkTest, Command: v.settings.Commands.Test, Took: time.Since(started),
		Complaint: suite.Fault,
		Tally:     suite.Tally(), Runners: suite.Runners, Red: labels(failures),
		Refusal: v.refusalsOf(failures, suite.Fault)}
	for _, test := range suite.Tests {
		if test.Skipped() {
			run.Skipped = append(run.Skipped, test)
		}
	}
	if len(failures) > 0 {
		run.Failures = describeFailures(failures, suite.Fault)
	}
	run.Broken = v.needsMissing(suite)
	if v.cannotRun(suite) {
		run.Broken = v.broken(run.Step, run.Command, suite.TimedOut, describeFailures(red(suite.Tests), suite.Fault))
	}
	return run, nil
}
