package verify

import (
	"context"
	"errors"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// Yardstick is the tests of a fix that is known to be right, by which another fix of the same bug is measured.
type Yardstick struct {
	// Unfit says why the tests do not show a bug, or is empty.
	Unfit string
	// Failures are what the tests print without the fix.
	Failures []string
	// NeedsFix means that without the fix none of them even loads.
	NeedsFix bool

	files     []job.FileChange
	selection runner.Selection
	// passing are those that pass with the fix. With none, only the exit code could be read.
	passing []runner.Test
}

// Yardstick runs the tests of a known fix with it and without it.
func (v *Verifier) Yardstick(ctx context.Context, known job.Change) (Yardstick, error) {
	parts, err := v.part(known, nil)
	if err != nil {
		return Yardstick{}, err
	}
	y := Yardstick{files: parts.tests.changes(), selection: v.narrow(parts.tests.selection())}
	const what = "Running the commit's tests"
	with, err := v.runDespiteServices(ctx, what, known.Files, y.selection)
	if err == nil && !y.selection.Whole() && !parts.tests.reachedBy(with) { // it changes only fixtures
		y.selection = runner.Selection{}
		with, err = v.runDespiteServices(ctx, what, known.Files, y.selection)
	}
	if err != nil {
		return y, err
	}
	if stillRed := except(red(with.Tests), red(v.base.Suite.Tests)); len(stillRed) > 0 {
		y.Unfit = "its tests fail on the commit too: " + names(stillRed)
		return y, nil
	}
	y.passing = withStatus(with, job.StatusPassed, with.Tests)
	if len(y.passing) == 0 && (with.Fault != "" || len(with.Runners) > 0) {
		y.Unfit = "none of its tests passes on the commit, with the parent's dependencies"
		return y, nil
	}
	without, err := v.runDespiteServices(ctx, what+" on its parent", y.files, y.selection)
	turned := passedIn(with, red(without.Tests))
	for _, test := range turned {
		y.Failures = append(y.Failures, test.Output)
	}
	if len(turned) == 0 && with.Fault == "" && without.Fault != "" {
		y.Failures = []string{without.Fault}
	}
	if len(y.Failures) == 0 {
		y.Unfit = "its tests pass on the parent too"
	}
	y.NeedsFix = len(y.passing) > 0 && !slices.ContainsFunc(turned, runner.Test.Ran)
	return y, err
}

// Meets reports whether a change's code passes the yardstick's tests. The change's own test files are left out.
func (v *Verifier) Meets(ctx context.Context, y Yardstick, change job.Change) (bool, error) {
	parts, err := v.part(change, nil)
	if err != nil || len(parts.code) == 0 {
		return false, err
	}
	files := append(parts.code.changes(), y.files...)
	ran, err := v.runDespiteServices(ctx, "Running the real fix's tests on the change", files, y.selection)
	if len(y.passing) == 0 {
		return ran.Fault == "" && len(red(ran.Tests)) == 0, err
	}
	return len(withStatus(ran, job.StatusPassed, y.passing)) == len(y.passing), err
}

// runDespiteServices takes a service that the files keep from starting for a failure of the tests.
func (v *Verifier) runDespiteServices(
	ctx context.Context, what string, files []job.FileChange, only runner.Selection,
) (runner.Results, error) {
	ran, err := v.run(ctx, what, files, only)
	if failure, ok := errors.AsType[serviceFailure](err); ok {
		return runner.Results{Fault: failure.Error() + "\n" + failure.ServiceOutput()}, nil
	}
	return ran, err
}
