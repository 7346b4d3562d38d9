package verify

import (
	"context"
	"errors"
	"os"
	"path"
	"regexp"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/disk"
	"autofixd/internal/verify/runner"
)

// Lend lends a throwaway copy that has the change, built.
func (v *Verifier) Lend(ctx context.Context, change job.Change, use func(job.Workspace) error) error {
	return v.built(ctx, "Trying to break the fix", change.Files, func(workspace job.Workspace, _ job.Output) error {
		return use(workspace)
	})
}

// LendWithoutFix lends a throwaway copy that has only the change's tests, built, as the proof has it.
func (v *Verifier) LendWithoutFix(
	ctx context.Context, task job.Task, change job.Change, use func(job.Workspace) error,
) error {
	parts, err := v.part(change, task.Sites)
	if err != nil {
		return err
	}
	const what = "Running the fixer's command without its fix"
	return v.built(ctx, what, parts.tests.changes(), func(workspace job.Workspace, _ job.Output) error {
		return use(workspace)
	})
}

// TryObjection runs a reviewer's test on the change, in clean copies. The status is failed only
// if the test ran and failed twice, and then failure is what it printed. It is passed only if it ran.
func (v *Verifier) TryObjection(
	ctx context.Context, change job.Change, objection job.Objection,
) (status job.Status, failure string, err error) {
	// With the test laid into each copy, it is built and run as any other.
	with := *v
	with.copies = withTest{v.copies, objection}
	present := job.FileChange{Path: objection.Path, After: job.FileVersion{Blob: "unstored"}}
	own := files{{FileChange: present, after: objection.Content}}
	only := v.narrow(own.selection())

	first, err := with.run(ctx, "Running the review's test on the fix", change.Files, only)
	// The checks have said so already.
	if _, ok := errors.AsType[serviceFailure](err); ok {
		return job.StatusNotRun, "", nil
	}
	if err != nil || first.TimedOut {
		return job.StatusNotRun, "", err
	}
	if len(first.Runners) == 0 {
		return v.tryByExitCode(ctx, &with, change, first)
	}
	ran := where(first.Tests, func(test runner.Test) bool {
		_, found := own.holding(test)
		return found && test.Ran()
	})
	failures := newFailures(red(v.base.Suite.Tests), runner.Results{Tests: ran}, own)
	switch {
	case len(ran) == 0:
		return job.StatusNotRun, "", nil
	case len(failures) == 0:
		return job.StatusPassed, "", nil
	}
	again, err := with.run(ctx, "Running the review's test again", change.Files, only)
	failures = withStatus(again, job.StatusFailed, failures)
	if len(failures) == 0 {
		return job.StatusFlaky, "", err
	}
	return job.StatusFailed, describeFailures(failures, ""), err
}

// malformed is how interpreters refuse a file's text.
var malformed = regexp.MustCompile(`(?i)\bsyntax ?error\b`)

// tryByExitCode never finds that a test passed, since the command may not have run it.
func (v *Verifier) tryByExitCode(
	ctx context.Context, with *Verifier, change job.Change, first runner.Results,
) (job.Status, string, error) {
	refused := slices.ContainsFunc([]*regexp.Regexp{doesNotLoad, cannotStart, malformed},
		func(sign *regexp.Regexp) bool {
			return sign.MatchString(first.Fault)
		})
	// With no exit code, it was the build that failed.
	if first.ExitCode == 0 || refused || len(v.base.Suite.Runners) > 0 {
		return job.StatusNotRun, "", nil
	}
	control, err := v.run(ctx, "Running the tests without the review's", change.Files, runner.Selection{})
	if err != nil || control.Fault != "" {
		return job.StatusNotRun, "", err
	}
	again, err := with.run(ctx, "Running the review's test again", change.Files, runner.Selection{})
	if again.Fault == "" {
		return job.StatusFlaky, "", err
	}
	return job.StatusFailed, first.Fault, err
}

// withTest lends copies that also hold a reviewer's test.
type withTest struct {
	Copies
	test job.Objection
}

func (w withTest) Clean(ctx context.Context, files []job.FileChange, use func(job.Workspace) error) error {
	return w.Copies.Clean(ctx, files, func(workspace job.Workspace) error {
		// A path that the change has made unusable is a test that does not run.
		if err := w.write(workspace.Dir); err != nil {
			progress.Recordf(ctx, progress.Warning, "cannot write the review's test: %v", err)
		}
		return use(workspace)
	})
}

func (w withTest) write(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(w.test.Path), 0o755); err != nil {
		return err
	}
	file, _, err := disk.OpenRegular(root, w.test.Path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(w.test.Content)
	return err
}
