package verify

import (
	"context"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// judgeExitCodes is the proof for a runner that reports nothing but success or
// failure: green on the base, red with only the change's tests, green with the fix.
func (t *trial) judgeExitCodes(ctx context.Context) error {
	failure, err := t.failsTwice(ctx, "Running the tests on the fix again", t.change.Files, t.first)
	if err != nil {
		return err
	}
	t.setAfter(checkTest, statusOf(!failure))
	redBase := t.base.Suite.Fault != ""
	switch {
	case failure && redBase:
		t.note(job.TestsFailed,
			"The test command fails on the base and with the change. Only its exit code can be read, "+
				"which cannot tell old failures from new ones; the `junit` setting can.", t.first.Fault)
		return nil
	case failure && t.first.TimedOut:
		t.objectFault(t.first)
		return nil
	case failure:
		return t.blameByExitCode(ctx)
	case t.first.Fault != "":
		t.setAfter(checkTest, job.StatusFlaky)
		t.note(job.TestFlaky,
			"The test command failed and then passed with the change, so its exit code proves nothing.", t.first.Fault)
		return nil
	case redBase:
		t.note(job.NoFailingTest, "The test command already fails on the base. Only its exit code can be read, "+
			"so nothing shows that a new test fails there; the `junit` setting can.", t.base.Suite.Fault)
		return nil
	}
	if err := t.judgeOldTestsByExitCode(ctx); err != nil {
		return err
	}
	return t.proveByExitCode(ctx)
}

// blameByExitCode puts a failure down to the change only if the base still passes.
func (t *trial) blameByExitCode(ctx context.Context) error {
	base, err := t.run(ctx, baseAgain, nil, runner.Selection{})
	if base.Fault == "" {
		t.object(job.TestsFailed, "The test command passes on the base and fails with the change.", t.first.Fault)
	} else {
		t.note(job.TestFlaky, "The test command passed on the base at first and now fails there too, "+
			"so its exit code proves nothing.", base.Fault)
	}
	return err
}

func (t *trial) judgeOldTestsByExitCode(ctx context.Context) error {
	edited := t.tests.old()
	if len(edited) == 0 {
		return nil
	}
	if deleted := slices.DeleteFunc(slices.Clone(edited), func(f file) bool { return !f.Deleted() }); len(deleted) > 0 {
		t.object(job.TestRemoved, "The change deletes test files: "+list(deleted.paths())+".", "")
	}
	old, err := t.run(ctx, "Running the old tests on the fix", t.code.changes(), runner.Selection{})
	if err != nil {
		return err
	}
	failure, err := t.failsTwice(ctx, "Running the old tests on the fix again", t.code.changes(), old)
	if err != nil || !failure {
		return err
	}
	without, err := t.run(ctx, "Running the edited tests without the fix", edited.changes(), runner.Selection{})
	if without.Fault != "" {
		t.noteExpectations(list(edited.paths()), old.Fault, nil)
	} else {
		t.object(job.TestEdited,
			"The tests pass only because the change edits them; as they were, they fail with the fix: "+
				list(edited.paths())+".", old.Fault)
	}
	return err
}

func (t *trial) proveByExitCode(ctx context.Context) error {
	if !t.provable() {
		t.objectNoProof("")
		return nil
	}
	without, err := t.run(ctx, "Running the change's tests without the fix", t.tests.changes(), runner.Selection{})
	if err != nil {
		return err
	}
	added := addedNames(t.parts, t.task)
	switch {
	case without.Fault == "":
		t.objectNoProof("")
		return nil
	case without.TimedOut:
		t.objectNoProof(timesOutWithout)
		return nil
	// With no exit code, it was the build that failed.
	case without.ExitCode == 0 || doesNotLoad.MatchString(without.Fault) || added.usedAnywhere(without.Fault):
		t.object(job.TestNeedsFix, "Without the fix, the tests do not compile or use a name that the change adds. "+
			throughOldCode, without.Fault)
		return nil
	}
	failure, err := t.failsTwice(ctx, "Running the change's tests without the fix again", t.tests.changes(), without)
	if err != nil {
		return err
	}
	if !failure {
		t.object(job.TestFlaky,
			"Without the fix the test command failed and then passed, so its exit code proves nothing.", without.Fault)
		return nil
	}
	t.showFailure(without.Fault)
	t.setReproduction(t.settings.Commands.Dir, t.settings.Commands.Test)
	return nil
}

// failsTwice repeats a run that failed, unless it timed out.
func (t *trial) failsTwice(
	ctx context.Context, what string, files []job.FileChange, report runner.Results,
) (bool, error) {
	if report.Fault == "" || report.TimedOut {
		return report.TimedOut, nil
	}
	again, err := t.run(ctx, what, files, runner.Selection{})
	return again.Fault != "", err
}
