// Package judge takes a case, be it a fix or a revision, to its verdict, and saves
// what has been paid for on the way.
package judge

import (
	"context"
	"slices"

	"autofixd/internal/attempt"
	"autofixd/internal/forge/marker"
	"autofixd/internal/habit"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/summarize"
)

// Repo is the project's repository.
type Repo interface {
	TipAfter(ctx context.Context, madeOn job.Base) (string, error)
	FreeBranch(ctx context.Context, shortID string, used func(branch string) bool) (string, error)
}

// Git moves a change between the mirror and the data folder.
type Git interface {
	Export(change job.Change) ([]byte, error)
	Import(pack []byte) error
}

// Describer puts a fix into words. It gives some even with an error, which is a fault in the settings.
type Describer interface {
	Describe(ctx context.Context, task job.Task, fix job.Fix) (job.Words, error)
}

// Background gives a task all else that is known of its error.
type Background interface {
	Add(ctx context.Context, task *job.Task)
	AddHistory(ctx context.Context, task *job.Task)
}

// Judge works for one project in one run.
type Judge struct {
	Ledger    *ledger.Ledger
	Repo      Repo
	Git       Git
	Describer Describer
	// Prepare runs setup and the checks on a base commit, and returns the steps of an attempt on it.
	Prepare    func(ctx context.Context, base job.Base) (attempt.Attempt, error)
	Background Background
	// Habits are the team's, as a base shows them.
	Habits func(ctx context.Context, base job.Base) (habit.Habits, error)
	// SavePatch writes a task's patch into the run's folder, and returns its path.
	SavePatch func(task string, patch []byte) (string, error)
	// Warn is told of a fault that a person must hear of, and that loses no fix.
	Warn func(error)

	// prepared holds the steps of an attempt on the commit preparedFor.
	prepared    attempt.Attempt
	preparedFor string
}

// Decide leaves a case judged, unless it fails or the day's budget makes it wait.
// In that case its verdict is Skipped.
func (j *Judge) Decide(ctx context.Context, c *job.Case) error {
	if c.Phase == job.PhaseJudged {
		return nil
	}
	if !c.Judgment.Fixable {
		c.Verdict.Add(job.Reason{
			Code: job.NotFixable, Text: "This needs a person rather than a code change: " + c.Judgment.NotFixableReason,
		})
		return j.Ledger.Judged(ctx, c)
	}
	if held := noMoneyToday(ctx); held != nil {
		return j.postpone(ctx, c, interruption{reason: *held, keepFix: true})
	}
	ctx = j.Ledger.WithBudget(ctx, c)
	result, err := j.try(ctx, c)
	c.Fix.Ending.Turns = max(c.Fix.Ending.Turns, result.Fix.Ending.Turns)
	if err != nil {
		return j.Ledger.Failed(ctx, c, err)
	}
	c.Fix = result.Fix
	if cut := j.interruptionOf(ctx, result, c); cut != nil {
		return j.postpone(ctx, c, *cut)
	}
	c.Verdict = result.Verdict
	leaveOpen(c, result.Covers)
	if err := j.describe(ctx, c); err != nil {
		return j.Ledger.Failed(ctx, c, err)
	}
	return j.Ledger.Judged(ctx, c)
}

func (j *Judge) try(ctx context.Context, c *job.Case) (attempt.Result, error) {
	c.Verdict, c.Task.Grouped = job.Verdict{}, c.Others
	if err := j.Ledger.BeginTry(ctx, c); err != nil {
		return attempt.Result{}, err
	}
	resumed := c.Phase == job.PhaseFixed
	if resumed {
		if _, err := j.Restore(ctx, c); err != nil {
			return attempt.Result{}, err
		}
	}
	steps, err := j.Steps(ctx, c.Task.Base)
	if err != nil {
		return attempt.Result{}, err
	}
	if err := j.addTeamsWays(ctx, &c.Task); err != nil {
		return attempt.Result{}, err
	}
	if resumed {
		return steps.Resume(ctx, c.Task, c.Fix)
	}
	if c.Task.Revision == nil {
		c.Task.Branch, err = j.Repo.FreeBranch(ctx, c.Task.Name, j.Ledger.BranchUsed)
		if err != nil {
			return attempt.Result{}, err
		}
		j.Background.Add(ctx, &c.Task)
		steps.Resited = func(ctx context.Context, task *job.Task) {
			j.Background.AddHistory(ctx, task)
			c.Task.Suspect = task.Suspect
		}
	}
	return steps.Run(ctx, c.Task, func(fix job.Fix) error { return j.keep(ctx, c, fix) })
}

func (j *Judge) addTeamsWays(ctx context.Context, task *job.Task) error {
	habits, err := j.Habits(ctx, task.Base)
	if err != nil {
		return err
	}
	// A revision goes on from a change that has its entry.
	if task.Revision == nil {
		task.Changelog = habits.Changelog
	}
	task.Lessons, err = j.Ledger.Lessons(ctx)
	return err
}

// leaveOpen takes out of a case with a fix the grouped errors that the fix does not cover.
func leaveOpen(c *job.Case, covered []marker.Key) {
	if !c.Verdict.Publishes() {
		return
	}
	grouped := c.Others
	c.Others = nil
	for _, other := range grouped {
		if slices.Contains(covered, other.Key) {
			c.Others = append(c.Others, other)
		} else {
			c.LeftOpen = append(c.LeftOpen, other.ShortID)
		}
	}
}

func (j *Judge) describe(ctx context.Context, c *job.Case) error {
	if c.Task.Revision != nil {
		c.Words = summarize.RevisionWords(c.Task.Revision, c.Fix)
	} else if c.Verdict.Publishes() {
		progress.Recordf(ctx, progress.Step, "Writing the description")
		words, err := j.Describer.Describe(ctx, c.Task, c.Fix)
		if err != nil {
			j.Warn(err)
		}
		c.Words = words
	}
	return context.Cause(ctx)
}

// Steps returns the steps of an attempt on a base, which is prepared only if the last one was another.
func (j *Judge) Steps(ctx context.Context, base job.Base) (attempt.Attempt, error) {
	if j.preparedFor == base.Commit {
		return j.prepared, nil
	}
	j.preparedFor = ""
	prepared, err := j.Prepare(ctx, base)
	if err != nil {
		return attempt.Attempt{}, job.BrokenProject{Err: err}
	}
	j.prepared, j.preparedFor = prepared, base.Commit
	return prepared, nil
}

// Missing names what the copy of the base that was last prepared lacks, such as a submodule.
func (j *Judge) Missing() []job.Missing { return j.prepared.Missing }
