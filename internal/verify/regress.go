package verify

import (
	"context"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

const wholeSuite = "Running the whole suite on the fix"

// judgeChangedTests reports whether the changed tests pass on the fix, so that
// the whole suite is worth its time.
func (t *trial) judgeChangedTests(ctx context.Context) (bool, error) {
	if t.changed.Whole() {
		return true, nil
	}
	// Other faults wait for the suite: a coverage threshold fails every partial run.
	if t.first.TimedOut || len(t.first.Runners) == 0 && t.first.Fault != "" {
		t.objectFault(t.first)
		return false, nil
	}
	failures, err := t.confirm(ctx, t.change.Files, t.newFailures(t.first))
	if err != nil {
		return false, err
	}
	if failures, err = t.notFailingAloneOnBase(ctx, failures); err != nil {
		return false, err
	}
	t.objectFailures(failures)
	return len(failures) == 0, nil
}

// judgeSuite compares the whole suite on the fix with the base, and reports
// whether it ran well enough for the other runs to mean anything.
func (t *trial) judgeSuite(ctx context.Context) (sound bool, err error) {
	t.whole = t.first
	if !t.changed.Whole() {
		if t.whole, err = t.run(ctx, wholeSuite, t.change.Files, runner.Selection{}); err != nil {
			return false, err
		}
	}
	failures, err := t.suiteFailures(ctx)
	if err != nil {
		return false, err
	}
	t.verdict.Evidence.SuiteAfter = t.whole.Tally()
	t.setAfter(checkTest, statusOf(t.whole.Fault == "" && len(except(red(t.whole.Tests), t.flaky)) == 0))

	switch {
	case len(failures) > 0:
		t.objectFailures(failures)
		// Tests that a failure kept from running are absent, not removed.
		return false, nil
	case t.whole.Fault != "" && (t.base.Suite.Fault == "" || t.whole.TimedOut || !t.whole.AnyRan()):
		t.objectFault(t.whole)
		return false, nil
	case t.whole.Fault != "":
		t.note(job.TestsFailed, "The test command fails outside any test, as it does on the base, and that could hide a new failure.", t.whole.Fault)
	case !t.whole.AnyRan():
		t.object(job.NoTestsRan, "No tests ran with the change.", t.whole.Output)
		return false, nil
	}

	removed, skipped := lost(t.base.Suite, t.whole, t.tests)
	if len(removed) > 0 {
		t.object(job.TestRemoved, "Tests that run on the base are gone with the change (deleted, renamed, or left out by .only): "+names(removed)+".", "")
	}
	if len(skipped) > 0 {
		t.object(job.TestSkipped, "Tests that run on the base are skipped with the change: "+names(skipped)+".", "")
	}
	return true, nil
}

// suiteFailures returns the new failures of the whole suite that are not chance.
// It may replace t.whole with a second run.
func (t *trial) suiteFailures(ctx context.Context) ([]runner.Test, error) {
	seen := t.newFailures(t.whole)
	if t.whole.TimedOut {
		return seen, nil
	}
	failures, err := t.confirm(ctx, t.change.Files, seen)
	if err != nil || len(failures) > 0 {
		return failures, err
	}
	// A test that passes alone may still fail in the suite every time, because of
	// what another test leaves behind. That is the change's doing unless the base
	// shows the same.
	suspects := where(seen, func(test runner.Test) bool {
		return t.base.Suite.Selective && !slices.Contains(t.base.passesAlone, test.Key)
	})
	// A flaky crash also takes its neighbours' results with it.
	removed, _ := lost(t.base.Suite, t.whole, t.tests)
	if len(suspects) == 0 && (len(seen) == 0 || len(removed) == 0) && (t.whole.Fault == "" || t.base.Suite.Fault != "") {
		return nil, nil
	}
	if t.whole, err = t.run(ctx, wholeSuite+" again", t.change.Files, runner.Selection{}); err != nil {
		return nil, err
	}
	again := t.newFailures(t.whole)
	if failures = where(again, among(suspects)); len(failures) > 0 {
		t.flaky = except(t.flaky, failures)
		return failures, nil
	}
	// The others passed the first time.
	t.flaky = append(t.flaky, except(again, t.flaky)...)
	return nil, nil
}

// judgeOldTests puts the old versions of edited test files on the fix. A test
// that passes only because it was edited is a regression.
func (t *trial) judgeOldTests(ctx context.Context) error {
	edited := t.tests.old()
	if len(edited) == 0 {
		return nil
	}
	var units []string
	for _, f := range edited {
		units = append(units, runner.UnitOf(f.Path))
	}
	only := t.narrow(runner.Units(units...))
	if slices.ContainsFunc(units, func(unit string) bool { return !t.units[unit] }) {
		only = runner.Selection{} // Any test might use a fixture or a helper.
	}
	old, err := t.run(ctx, "Running the old tests on the fix", t.code.changes(), only)
	if err != nil {
		return err
	}
	if old.TimedOut || len(old.Runners) == 0 && len(t.base.Suite.Runners) > 0 {
		t.object(job.TestEdited, "The old versions of the edited test files do not run with the fix: "+list(edited.paths())+".", old.Fault)
		return nil
	}
	failures, err := t.confirm(ctx, t.code.changes(), newFailures(t.base.alreadyRed(), old, nil))
	if err != nil {
		return err
	}
	if !only.Whole() {
		failures, err = t.notFailingAloneOnBase(ctx, failures)
	}
	// A test that was red on the base may stay red, but not be edited into passing.
	mended := withStatus(t.whole, job.StatusPassed, newFailures(red(t.whole.Tests), old, edited))
	failures = append(failures, where(mended, among(t.base.alreadyRed()))...)
	if len(failures) > 0 {
		t.object(job.TestEdited, "Old tests pass only because the change edits or removes them; as they were, they fail with the fix: "+names(failures)+".",
			describeFailures(failures, ""))
	}
	return err
}

func (t *trial) newFailures(report runner.Results) []runner.Test {
	return newFailures(t.base.alreadyRed(), report, t.tests.old())
}

// confirm runs failed tests again and returns those that do not pass. The
// others are flaky.
func (t *trial) confirm(ctx context.Context, files []job.FileChange, failures []runner.Test) ([]runner.Test, error) {
	if len(failures) == 0 {
		return nil, nil
	}
	again, err := t.run(ctx, "Running again what failed: "+names(failures), files, t.narrow(runner.Alone(failures)))
	passed := passedIn(again, failures)
	t.flaky = append(t.flaky, except(passed, t.flaky)...)
	return except(failures, passed), err
}

// notFailingAloneOnBase drops the old tests that need the rest of the suite
// around them, and so fail in a partial run whatever the change does.
func (t *trial) notFailingAloneOnBase(ctx context.Context, failures []runner.Test) ([]runner.Test, error) {
	old := where(failures, among(t.base.Suite.Tests))
	if len(old) == 0 {
		return failures, nil
	}
	control, err := t.run(ctx, "Running those tests alone on the base", nil, runner.Alone(old))
	return except(failures, withStatus(control, job.StatusFailed, old)), err
}

func (t *trial) objectFailures(failures []runner.Test) {
	if len(failures) == 0 {
		return
	}
	t.setAfter(checkTest, job.StatusFailed)
	// In a changed file an old name may stand for a new assertion, or another row.
	isOld := among(t.base.Suite.Tests)
	regressed := where(failures, func(test runner.Test) bool {
		_, edited := t.tests.holding(test)
		return !edited && (isOld(test) || unloaded(test) && t.units[test.Unit] && !t.tests.inUnit(test.Unit))
	})
	if len(regressed) > 0 {
		t.object(job.TestRegressed, "Tests that pass on the base fail with the change: "+names(regressed)+".", describeFailures(regressed, ""))
	}
	if others := except(failures, regressed); len(others) > 0 {
		t.object(job.TestsFailed, "Tests fail, or do not compile, with the change: "+names(others)+".", describeFailures(others, ""))
	}
}

func (t *trial) objectFault(report runner.Results) {
	t.setAfter(checkTest, job.StatusFailed)
	text := "The test command fails with the change, though it names no failing test."
	if report.TimedOut {
		text = "The tests do not finish within " + t.settings.Timeout.String() + " with the change."
	}
	t.object(job.TestsFailed, text, report.Fault)
}
