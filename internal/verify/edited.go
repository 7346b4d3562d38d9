package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/linediff"
	"autofixd/internal/verify/runner"
)

// failingAsTheyWere puts the old versions of edited test files on the fix, and
// returns the tests that pass only because they were edited.
func (t *trial) failingAsTheyWere(ctx context.Context) ([]runner.Test, error) {
	edited := t.tests.old()
	if len(edited) == 0 {
		return nil, nil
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
		return nil, err
	}
	if old.TimedOut || len(old.Runners) == 0 && len(t.base.Suite.Runners) > 0 {
		t.object(job.TestEdited, "The old versions of the edited test files do not run with the fix: "+
			list(edited.paths())+".", old.Fault)
		return nil, nil
	}
	failures, err := t.confirm(ctx, t.code.changes(), except(newFailures(t.base.alreadyRed(), old, nil), t.turnedRed))
	if err != nil {
		return nil, err
	}
	if !only.Whole() {
		failures, err = t.notFailingAloneOnBase(ctx, failures)
	}
	// A test that was red on the base may stay red, but not be edited into passing.
	mended := withStatus(t.whole, job.StatusPassed, newFailures(red(t.whole.Tests), old, edited))
	return append(failures, where(mended, among(t.base.alreadyRed()))...), err
}

// judgeEdits looks at what became of the old tests. One that was weakened or dropped
// goes back to the fixer. One that now expects what only the fix does is for a person,
// since a repair could only bring the old behaviour back.
func (t *trial) judgeEdits(ctx context.Context, edited []runner.Test) error {
	reversed, err := t.expectingTheFix(ctx, edited)
	if err != nil {
		return err
	}
	removed, skipped := lost(t.base.Suite, t.whole, t.tests)
	removed = except(removed, reversed)
	if len(removed) > 0 {
		t.object(job.TestRemoved, "Tests that run on the base are gone with the change "+
			"(deleted, renamed, or left out by .only): "+names(removed)+".", "")
	}
	if len(skipped) > 0 {
		t.object(job.TestSkipped, "Tests that run on the base are skipped with the change: "+names(skipped)+".", "")
	}
	if weakened := except(edited, reversed); len(weakened) > 0 {
		t.object(job.TestEdited, "Old tests pass only because the change edits or removes them; "+
			"as they were, they fail with the fix: "+names(weakened)+".", describeFailures(weakened, ""))
	}
	if len(reversed) > 0 {
		t.noteExpectations(names(reversed), describeFailures(reversed, ""), reversed)
	}
	return nil
}

// expectingTheFix returns the edited tests whose new form fails without the fix.
func (t *trial) expectingTheFix(ctx context.Context, edited []runner.Test) ([]runner.Test, error) {
	failing := t.without.Tests
	// A test whose fixture was edited has not been run that way yet.
	if unseen := except(withStatus(t.whole, job.StatusPassed, edited), failing); len(unseen) > 0 {
		without, err := t.run(ctx, "Running the edited tests without the fix", t.tests.changes(),
			t.narrow(runner.Alone(unseen)))
		if err != nil {
			return nil, err
		}
		failing = slices.Concat(failing, without.Tests)
	}
	turned := withStatus(t.whole, job.StatusPassed, where(red(failing), runner.Test.Ran))
	gone := among(except(edited, t.whole.Tests))
	return where(edited, func(old runner.Test) bool {
		return slices.ContainsFunc(turned, func(now runner.Test) bool {
			return now.Key == old.Key || gone(old) && t.tests.renames(old, now)
		})
	}), nil
}

// renames reports whether one test is written in the place of another.
func (list files) renames(old, now runner.Test) bool {
	f, found := list.holding(now)
	if !found || old.Unit != now.Unit {
		return false
	}
	return old.Title() == now.Title() || slices.ContainsFunc(f.edits(), func(edit linediff.Edit) bool {
		return strings.Contains(edit.Removed, old.Title()) && strings.Contains(edit.Added, now.Title())
	})
}

func (f file) edits() []linediff.Edit { return linediff.Edits(f.before, f.after) }

// noteExpectations shows the old and new lines of the edited test files, those inside tests first.
func (t *trial) noteExpectations(which, failure string, tests []runner.Test) {
	var inside, outside, added []string
	for _, f := range t.tests.old() {
		for _, edit := range f.edits() {
			shown := fmt.Sprintf("%s:%d\n%s", f.Path, edit.Line, edit)
			holds := func(test runner.Test) bool { return strings.Contains(body(f.before, test.Title()), edit.Removed) }
			switch {
			case edit.Removed == "":
				added = append(added, shown)
			case slices.ContainsFunc(tests, holds):
				inside = append(inside, shown)
			default:
				outside = append(outside, shown)
			}
		}
	}
	shown := append(inside, outside...)
	if len(shown) == 0 {
		shown = added
	}
	t.verdict.Evidence.Expectations = clip.Middle(strings.Join(shown, "\n"), maxDetail)
	t.note(job.TestEdited, "The fix changes what old tests expect, so a person must decide which is right: "+which+".",
		failure)
}
