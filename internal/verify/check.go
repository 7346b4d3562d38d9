package verify

import (
	"cmp"
	"context"
	"errors"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/verify/runner"
)

// trial is the checking of one change.
type trial struct {
	*Verifier
	parts
	task    job.Task
	change  job.Change
	verdict job.Verdict

	// changed selects the tests of the changed files, or the whole suite where
	// the runners cannot be narrowed.
	changed runner.Selection
	// The runs: the changed tests and the whole suite on the fix, and the base
	// with only the change's test files.
	first, whole, without runner.Results
	// flaky tests went both ways on the same code; proving ones carry the proof.
	flaky, proving []runner.Test
	// turnedRed are the flaky tests that passed on the base at first, and no longer do.
	turnedRed []runner.Test
}

// Check judges a change. An error means that the copies broke or ctx ended.
func (v *Verifier) Check(ctx context.Context, task job.Task, change job.Change) (job.Verdict, error) {
	parts, err := v.part(change, task.Sites)
	if err != nil {
		return job.Verdict{}, err
	}
	if err := v.retryBase(ctx); err != nil {
		return job.Verdict{}, err
	}
	t := &trial{Verifier: v, parts: parts, task: task, change: change, changed: v.narrow(parts.tests.selection())}
	t.verdict = job.Verdict{Outcome: job.Ready, Evidence: v.baseEvidence()}
	err = t.conduct(ctx)
	if failure, ok := errors.AsType[serviceFailure](err); ok {
		t.object(job.TestsFailed, "The tests cannot run with the change's files: the "+failure.Error()+".",
			clip.Middle(failure.ServiceOutput(), maxDetail))
	} else if err != nil {
		return job.Verdict{}, err
	}
	t.finishEvidence()
	t.verdict.Proven = t.verdict.Outcome == job.Ready && v.settings.Commands.Test != ""
	return t.verdict, nil
}

func (t *trial) conduct(ctx context.Context) error {
	if len(t.verdict.Evidence.Checks) == 0 {
		return nil
	}
	tested, err := t.checkFix(ctx)
	if err != nil || !tested {
		return err
	}
	if edited := t.code.withEditedInlineTests(); len(edited) > 0 {
		t.object(job.TestsInseparable,
			"The change edits old tests that share a file with the code, so they cannot be run as they were: "+
				list(edited.paths())+".", "")
	}
	if len(t.base.Suite.Runners) == 0 && len(t.first.Runners) == 0 {
		return t.judgeExitCodes(ctx)
	}
	if pass, err := t.judgeChangedTests(ctx); err != nil || !pass {
		return err
	}
	sound, err := t.judgeSuite(ctx)
	if err != nil || !sound {
		return err
	}
	edited, err := t.failingAsTheyWere(ctx)
	if err != nil {
		return err
	}
	if err := t.prove(ctx); err != nil {
		return err
	}
	if err := t.judgeEdits(ctx, edited); err != nil {
		return err
	}
	t.judgeUnguarded()
	return nil
}

// checkFix runs build, lint and the changed tests on the fix, and reports
// whether it got as far as the tests.
func (t *trial) checkFix(ctx context.Context) (tested bool, err error) {
	commands := t.settings.Commands
	// A linter may rewrite files, and the suite must see those that are pushed.
	apart := commands.Lint != "" && t.changed.Whole()
	err = t.built(ctx, "Checking the fix", t.change.Files, func(workspace job.Workspace, build job.Output) error {
		t.setAfter(checkBuild, statusOf(build.OK()))
		if !build.OK() {
			t.object(job.BuildFailed, "The build fails with the change.", describeOutput(build))
			return nil
		}
		tested = commands.Test != ""
		if err := t.lint(ctx, workspace); err != nil || !tested || apart {
			return err
		}
		t.first, err = t.test(ctx, workspace, t.changed)
		return err
	})
	if err == nil && tested && apart {
		t.first, err = t.run(ctx, wholeSuite, t.change.Files, t.changed)
	}
	return tested, err
}

func (t *trial) lint(ctx context.Context, workspace job.Workspace) error {
	lint, err := t.step(ctx, workspace, t.settings.Commands.Lint)
	t.setAfter(checkLint, statusOf(lint.OK()))
	switch {
	case err != nil || lint.OK():
	case t.base.LintFailure != "":
		t.note(job.LintFailedOnBase, "Lint already fails on the base, so it says nothing about the change.",
			describeOutput(lint))
	default:
		t.object(job.LintFailed, "Lint fails with the change and passes without it.", describeOutput(lint))
	}
	return err
}

// object records a reason that the fixer can remove.
func (t *trial) object(code job.ReasonCode, text, detail string) {
	t.verdict.Add(job.Reason{Code: code, Text: text, Detail: detail, Repairable: true})
}

// note records a reason that it cannot.
func (t *trial) note(code job.ReasonCode, text, detail string) {
	t.verdict.Add(job.Reason{Code: code, Text: text, Detail: detail})
}

// provable reports whether the change has both a fix and a test.
func (t *trial) provable() bool {
	return len(t.code) > 0 && len(t.tests.present()) > 0 && !t.code.onlyComments()
}

// objectNoProof says that no test fails without the fix, by the likeliest cause.
func (t *trial) objectNoProof(text string) {
	if inline := t.code.withNewInlineTests(); len(inline) > 0 {
		t.object(job.TestsInseparable,
			"The new tests share a file with the code, so they cannot be run without the fix: "+
				list(inline.paths())+". A test in a file of its own can.", "")
		return
	}
	switch {
	case len(t.code) == 0:
		text = "The change has only test files, so nothing can fail without it and pass with it."
	case t.code.onlyComments():
		text = "Outside its tests the change alters only comments, so the program does what it did before."
	case len(t.tests.present()) == 0:
		text = "The change adds or changes no test, so nothing shows that it fixes the error."
	}
	t.object(job.NoFailingTest, cmp.Or(text, "No new or changed test fails without the fix."), "")
}
