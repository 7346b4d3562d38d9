package verify

import (
	"context"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// prove looks for a test that fails twice on the base and passes with the fix.
func (t *trial) prove(ctx context.Context) (err error) {
	// Passing now and then is no cure, whatever the other new tests show.
	if unsteady := except(t.flaky, t.base.Suite.Tests); len(unsteady) > 0 {
		t.object(job.TestFlaky, "New tests both fail and pass with the fix, so they prove nothing: "+names(unsteady)+
			".", describeFailures(unsteady, ""))
		return nil
	}
	if !t.provable() {
		t.objectNoProof("")
		return nil
	}

	const what = "Running the change's tests without the fix"
	if t.without, err = t.run(ctx, what, t.tests.changes(), t.changed); err != nil {
		return err
	}
	// Like is compared with like, since a test can fail merely for running alone.
	turned := withStatus(t.first, job.StatusPassed, t.failingWithout())
	if len(turned) == 0 && !t.changed.Whole() && !t.tests.present().coveredBy(t.first) && !t.without.TimedOut {
		if t.without, err = t.run(ctx, what+", in the whole suite", t.tests.changes(), runner.Selection{}); err != nil {
			return err
		}
		t.first, t.changed = t.whole, runner.Selection{}
		turned = t.failingWithout()
	}
	turned = withStatus(t.whole, job.StatusPassed, turned)

	added := addedNames(t.parts, t.task)
	needy := where(turned, func(test runner.Test) bool { return added.usedBy(test, t.without.Tests) })
	candidates := except(except(turned, needy), t.flaky)
	if len(candidates) > 0 {
		if err := t.confirmProof(ctx, candidates); err != nil {
			return err
		}
	}
	if len(t.proving) == 0 {
		t.explainNoProof(where(turned, among(t.flaky)), needy)
	}
	return nil
}

// failingWithout returns what the change's test files make fail on the base. A
// test that was ever red there by itself is left out.
func (t *trial) failingWithout() []runner.Test {
	return where(newFailures(red(t.base.Suite.Tests), t.without, t.tests.old()), runner.Test.Ran)
}

// confirmProof runs the candidates on the base once more, and finds the command
// that a reviewer can use to see them fail.
func (t *trial) confirmProof(ctx context.Context, candidates []runner.Test) error {
	// A test that the change did not write is as likely to be flaky as to be hit
	// by a changed fixture, so the change's own go first.
	own := where(candidates, func(test runner.Test) bool {
		_, found := t.tests.holding(test)
		return found
	})
	candidates = append(own, except(candidates, own)...)

	what := "Running again what failed without the fix: " + names(candidates)
	return t.built(ctx, what, t.tests.changes(), func(workspace job.Workspace, build job.Output) error {
		if !build.OK() {
			t.flaky = append(t.flaky, candidates...)
			return nil
		}
		again, err := t.test(ctx, workspace, t.narrow(runner.Alone(candidates)))
		// Node reports a test under the helper that declares it, which alone runs nothing.
		if err == nil && len(again.Tests) == 0 && !again.TimedOut {
			again, err = t.test(ctx, workspace, t.changed)
		}
		if err != nil {
			return err
		}
		t.proving = withStatus(again, job.StatusFailed, candidates)
		t.flaky = append(t.flaky, except(candidates, t.proving)...)
		if len(t.proving) == 0 {
			return nil
		}
		t.showFailure(describeFailures(t.proving, ""))
		return t.findReproduction(ctx, workspace, t.proving[0])
	})
}

func (t *trial) explainNoProof(flaky, needy []runner.Test) {
	notLoaded := where(t.newFailures(t.without), unloaded)
	skipped := withStatus(t.whole, job.StatusSkipped, t.failingWithout())
	switch {
	case len(flaky) > 0:
		t.object(job.TestFlaky, "Tests went both ways on the same code, so they prove nothing: "+names(flaky)+".",
			describeFailures(flaky, ""))
	case len(needy) > 0:
		t.object(job.TestNeedsFix, "Without the fix, "+
			"tests fail only because they use a name or a file that the change adds: "+names(needy)+". "+
			throughOldCode, describeFailures(needy, ""))
	case len(notLoaded) > 0:
		t.object(job.TestNeedsFix,
			"Without the fix, tests do not compile or load, which says nothing about the error: "+names(notLoaded)+". "+
				throughOldCode, describeFailures(notLoaded, ""))
	case t.without.TimedOut:
		t.objectNoProof(timesOutWithout)
	case len(t.without.Runners) == 0 && t.without.Fault != "":
		t.object(job.TestNeedsFix, "Without the fix, the change's test files stop the command before any test runs. "+
			throughOldCode, t.without.Fault)
	case len(skipped) > 0:
		t.object(job.TestSkipped, "Tests that fail without the fix are skipped with it: "+names(skipped)+".", "")
	case len(t.tests.old()) == 0 && len(except(where(t.whole.Tests, runner.Test.Ran), t.base.Suite.Tests)) == 0:
		t.object(job.NoTestsRan, "The test command runs no test from the new files: "+list(t.tests.paths())+".", "")
	default:
		t.objectNoProof("")
	}
}

const (
	throughOldCode  = "A test must reach the bug through code that the base already has."
	timesOutWithout = "Without the fix the tests time out, and none fails. " +
		"A test of a hang needs a time limit of its own."
)
