package verify

import (
	"context"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// PassesWithout reports whether the tests of a change that was proven on an
// earlier commit now pass, twice, on the base without the rest of it. A test
// that is skipped or does not run has not passed.
func (v *Verifier) PassesWithout(ctx context.Context, task job.Task, change job.Change) (bool, error) {
	parts, err := v.part(change, task.Sites)
	if err != nil || v.settings.Commands.Test == "" || len(parts.tests.present()) == 0 || len(parts.code) == 0 {
		return false, err
	}
	for range 2 {
		report, err := v.run(ctx, "Running the change's tests on the new base, without the fix", parts.tests.changes(),
			runner.Selection{})
		if err != nil || report.Fault != "" || report.TimedOut {
			return false, err
		}
		own := where(report.Tests, func(test runner.Test) bool {
			_, found := parts.tests.holding(test)
			return found
		})
		passed := slices.ContainsFunc(own, func(test runner.Test) bool { return test.Status == job.StatusPassed })
		unsettled := slices.ContainsFunc(own, func(test runner.Test) bool { return test.Status != job.StatusPassed })
		if len(report.Runners) > 0 &&
			(!passed || unsettled || len(newFailures(red(v.base.Suite.Tests), report, parts.tests.old())) > 0) {
			return false, nil
		}
	}
	return true, nil
}
