package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/verify/runner"
)

// ErrBroken means that the project's build or its suite cannot run on the base.
var ErrBroken = errors.New("the project is broken on its base branch")

// baselineFormat changes when cached results would be misread.
const baselineFormat = 4

// manyRed tests, with no green one beside them, lack something that they all need.
const manyRed = 3

// cannotStart is how shells and launchers say that there is nothing to run.
var cannotStart = regexp.MustCompile(
	`(?m)^\S*sh: .*not found$|Missing script|No rule to make target|\] Error 12[67]$|^\S*python[\d.]*: No module named`)

// baseline is how the base commit fares by itself.
type baseline struct {
	// LintFailure is empty if lint passes.
	LintFailure string
	Suite       runner.Results
	// passesAlone holds the red tests of Suite that passed when run again, and
	// retried how each of the others ended the last time.
	passesAlone []runner.Key
	retried     map[runner.Key]runner.Test
}

// clean reports whether nothing failed. No other result outlives its run: a full
// disk or an outage would be kept as the truth about the base.
func (b baseline) clean() bool {
	return b.LintFailure == "" && b.Suite.Fault == "" && len(red(b.Suite.Tests)) == 0
}

func (v *Verifier) loadBaseline(ctx context.Context) error {
	key := sha256.Sum256(fmt.Appendf(nil, "%d %s %q %q", baselineFormat, v.commit, v.settings.Commands,
		v.settings.JUnit))
	file := filepath.Join(v.copies.CacheDir(), fmt.Sprintf("baseline-%x.json", key[:8]))
	// A file that a crash cut short does not parse, and is made again.
	var cached baseline
	if content, err := os.ReadFile(file); err == nil && json.Unmarshal(content, &cached) == nil {
		v.base = cached
		return nil
	}
	if commands := v.settings.Commands; commands.Build+commands.Lint+commands.Test == "" {
		return nil
	}

	progress.Recordf(ctx, progress.Step, "Checking the base commit")
	err := v.copies.Base(ctx, func(workspace job.Workspace) error { return v.measureBase(ctx, workspace) })
	if err != nil || !v.base.clean() {
		return err
	}
	content, err := json.Marshal(v.base)
	if err := errors.Join(err, os.WriteFile(file, content, 0o600)); err != nil {
		progress.Recordf(ctx, progress.Warning, "The base's results are not kept for the next run: %v", err)
	}
	return nil
}

func (v *Verifier) measureBase(ctx context.Context, workspace job.Workspace) error {
	commands := v.settings.Commands
	build, err := v.step(ctx, workspace, commands.Build)
	if err != nil {
		return err
	}
	if !build.OK() {
		return v.broken("build", commands.Build, build.TimedOut, describeOutput(build))
	}
	lint, err := v.step(ctx, workspace, commands.Lint)
	if err != nil {
		return err
	}
	if !lint.OK() {
		v.base.LintFailure = describeOutput(lint)
		progress.Recordf(ctx, progress.Warning, "Lint fails on the base, so a fix will be a Draft")
	}
	if commands.Test == "" {
		return nil
	}
	suite, err := v.test(ctx, workspace, runner.Selection{})
	if err != nil {
		return err
	}
	if v.cannotRun(suite) {
		return v.broken("test", commands.Test, suite.TimedOut, describeFailures(red(suite.Tests), suite.Fault))
	}
	if len(v.settings.JUnit) > 0 && len(suite.Runners) == 0 {
		progress.Recordf(ctx, progress.Warning,
			"The test command wrote no file that matches `junit` (%s), so only its exit code is read",
			strings.Join(v.settings.JUnit, ", "))
	}
	v.base.Suite = suite
	if advice := v.refusalsOnBase(); advice != "" {
		progress.Recordf(ctx, progress.Warning, "%s", advice)
	}
	return nil
}

// cannotRun tells a suite that does not run from one that is merely red.
func (v *Verifier) cannotRun(suite runner.Results) bool {
	switch {
	case suite.TimedOut:
		return true
	case len(red(suite.Tests)) >= manyRed && suite.Tally().Passed == 0:
		return true
	case suite.AnyRan() || suite.Fault == "" && len(red(suite.Tests)) == 0:
		return false
	case len(suite.Runners) > 0 || len(v.settings.JUnit) > 0:
		return true
	}
	return suite.ExitCode == 126 || suite.ExitCode == 127 || cannotStart.MatchString(suite.Output) ||
		doesNotLoad.MatchString(suite.Output)
}

// retryBase runs again what failed, just before that could excuse a change. A test
// that failed by chance must not hide that the change breaks it for good.
func (v *Verifier) retryBase(ctx context.Context) error {
	if v.base.Suite.Fault != "" {
		again, err := v.run(ctx, baseAgain, nil, runner.Selection{})
		if err != nil {
			return err
		}
		if again.Fault == "" {
			v.base.Suite, v.units = again, unitsOf(again.Tests)
		}
	}
	failures := v.base.alreadyRed()
	if len(failures) == 0 {
		return nil
	}
	again, err := v.run(ctx, "Running the base's red tests again", nil, v.narrow(runner.Alone(failures)))
	for _, test := range passedIn(again, failures) {
		v.base.passesAlone = append(v.base.passesAlone, test.Key)
	}
	v.base.retried = again.ByKey()
	return err
}

func (v *Verifier) refusalsOnBase() string {
	return v.refusalsOf(v.notKnown(v.base.alreadyRed()), v.base.Suite.Fault, v.base.LintFailure)
}

// alreadyRed returns the tests that failed on the base every time.
func (b baseline) alreadyRed() []runner.Test {
	return slices.DeleteFunc(red(b.Suite.Tests), func(test runner.Test) bool {
		return slices.Contains(b.passesAlone, test.Key)
	})
}

func (v *Verifier) broken(name, command string, timedOut bool, output string) error {
	const maxEnd = 1500
	refused := v.refusalIn(output)
	if len(output) > maxEnd {
		output = "…" + strings.ToValidUTF8(output[len(output)-maxEnd:], "")
	}
	remedy := fmt.Sprintf("Make `%s` work in a fresh checkout with no network, after `setup`; "+
		"what it needs belongs in `setup`, `services` or `env`.", name)
	remedy = cmp.Or(v.settings.BrokenRemedy, remedy)
	if timedOut {
		remedy = "Raise limits.check_timeout, or name a quicker command that does not watch for changes."
	}
	problem := &job.Problem{
		Kind: job.Lasting,
		Cause: fmt.Sprintf("the %s command `%s` cannot run on the base:\n%s", name, command,
			strings.TrimSuffix(output, ".")),
		Remedy: strings.TrimSpace(refused + " " + remedy),
		Err:    ErrBroken,
	}
	return problem.Lacking(v.settings.Missing)
}
