package verify

import (
	"context"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

const (
	wholeSuite  = "Running the whole suite on the fix"
	aloneOnBase = "Running those tests alone on the base"
	baseAgain   = "Running the base's tests again"
)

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
		t.note(job.TestsFailed, "The test command fails outside any test, as it does on the base, "+
			"and that could hide a new failure.", t.whole.Fault)
	case !t.whole.AnyRan():
		t.object(job.NoTestsRan, "No tests ran with the change.", t.whole.Output)
		return false, nil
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
	if err != nil {
		return nil, err
	}
	failures, err = t.notTurnedRed(ctx, failures, false)
	if err != nil || len(failures) > 0 {
		return failures, err
	}
	seen = except(seen, t.turnedRed)
	// A test that passes alone may still fail in the suite every time, because of
	// what another test leaves behind. That is the change's doing unless the base
	// shows the same.
	suspects := where(seen, func(test runner.Test) bool {
		return t.base.Suite.Selective && !slices.Contains(t.base.passesAlone, test.Key)
	})
	// A flaky crash also takes its neighbours' results with it.
	removed, _ := lost(t.base.Suite, t.whole, t.tests)
	if len(suspects) == 0 && (len(seen) == 0 || len(removed) == 0) &&
		(t.whole.Fault == "" || t.base.Suite.Fault != "") {
		return nil, nil
	}
	if t.whole, err = t.run(ctx, wholeSuite+" again", t.change.Files, runner.Selection{}); err != nil {
		return nil, err
	}
	again := t.newFailures(t.whole)
	failures = where(again, among(suspects))
	if len(failures) > 0 {
		t.flaky = except(t.flaky, failures)
		return t.notTurnedRed(ctx, failures, true)
	}
	// The others passed the first time.
	t.flaky = append(t.flaky, except(again, t.flaky)...)
	return nil, nil
}

// notTurnedRed drops the old tests that now fail on the base too, and in the same way, as
// one does that passes only the first time. passAlone spares a run that would tell nothing.
func (t *trial) notTurnedRed(ctx context.Context, failures []runner.Test, passAlone bool) ([]runner.Test, error) {
	old := withStatus(t.base.Suite, job.StatusPassed, failures)
	var now baseline
	if len(old) > 0 && t.base.Suite.Selective && !passAlone {
		alone, err := t.run(ctx, aloneOnBase, nil, runner.Alone(old))
		if err != nil {
			return nil, err
		}
		old, now.retried = withStatus(alone, job.StatusFailed, old), alone.ByKey()
	}
	if len(old) == 0 {
		return failures, nil
	}
	// Only the suite can tell, since a test can fail merely for running alone.
	var err error
	now.Suite, err = t.run(ctx, baseAgain, nil, runner.Selection{})
	t.turnedRed = append(t.turnedRed, where(withStatus(now.Suite, job.StatusFailed, old), now.failedLike)...)
	t.flaky = append(t.flaky, except(t.turnedRed, t.flaky)...)
	return except(failures, t.turnedRed), err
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
	control, err := t.run(ctx, aloneOnBase, nil, runner.Alone(old))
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
		t.object(job.TestRegressed, "Tests that pass on the base fail with the change: "+names(regressed)+".",
			describeFailures(regressed, ""))
	}
	if others := except(failures, regressed); len(others) > 0 {
		t.object(job.TestsFailed, "Tests fail, or do not compile, with the change: "+names(others)+".",
			describeFailures(others, ""))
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
