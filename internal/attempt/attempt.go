// Package attempt takes one Task to one Verdict: fix, stage, verify, repair.
// It knows no Sentry, forge or state.
package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/vcs"
)

// Copy is a fixer's own copy of the repository.
type Copy interface {
	Workspace() job.Workspace
	Apply(ctx context.Context, files []job.FileChange) error
	Stage(ctx context.Context) (job.Change, error)
	LastStaged() job.Change
	Show(files []job.CaseFile) error
	Close() error
}

// Conversation is a fixer at work. Each prompt after the first is a repair.
// One that is an io.Closer is closed before its copy.
type Conversation interface {
	Prompt(ctx context.Context, text string) (job.Ending, error)
}

// Attempt holds the steps, ready for one base commit.
type Attempt struct {
	OpenCopy  func(ctx context.Context, branch string) (Copy, error)
	OpenFixer func(ctx context.Context, task job.Task, in Copy) (Conversation, error)
	Briefing  Briefing
	Checks    Checks
	// Resited, if set, may add to a task whose frames the build's source maps have placed anew.
	Resited func(ctx context.Context, task *job.Task)
	// Missing is what the copies lack, and the checks can do without.
	Missing []job.Missing
	// Repairs is how often a failed check goes back to the fixer.
	Repairs int
	// KeepUnfinished has the change so far staged and kept when an attempt is stopped or fails.
	KeepUnfinished bool
}

// Result is a fix and Go's verdict on it.
type Result struct {
	Fix     job.Fix
	Verdict job.Verdict
	// Covers are those of the task's grouped errors that the change fixes too.
	Covers []marker.Key
	// RepairOutage is set if an outage cut a repair short, so that the verdict is on unfinished work.
	RepairOutage error
}

// Run fixes a task. It hands each change to keep as soon as it is staged, so
// that the caller can save what has been paid for. With an error, the result
// holds what was reached.
func (a Attempt) Run(ctx context.Context, task job.Task, keep func(job.Fix) error) (Result, error) {
	doing := "Fixing on"
	if task.Revision != nil {
		doing = "Revising"
	}
	progress.Recordf(ctx, progress.Step, "%s %s", doing, task.Branch)
	workspace, err := a.OpenCopy(ctx, task.Branch)
	if err != nil {
		return Result{}, err
	}
	defer func() {
		if err := workspace.Close(); err != nil {
			progress.Recordf(ctx, progress.Warning, "cannot clear the workspace: %v", err)
		}
	}()
	fix := job.Fix{Sites: a.Briefing.Frames.SitesIn(workspace.Workspace().Dir, task.Error.Latest)}
	task.Sites = fix.SitesOf(task)
	if fix.Sites != nil && a.Resited != nil {
		a.Resited(ctx, &task)
	}
	if task.Revision != nil {
		if err := lay(ctx, task.Revision, workspace); err != nil {
			return Result{}, err
		}
	}
	fixer, err := a.OpenFixer(ctx, task, workspace)
	if err != nil {
		return Result{}, err
	}
	if open, ok := fixer.(io.Closer); ok {
		defer open.Close()
	}
	work := work{Attempt: a, Result: Result{Fix: fix}, task: task, copy: workspace, fixer: fixer, keep: keep}
	err = work.run(ctx)
	if err == nil {
		work.Covers = a.Checks.covers(ctx, task, work.Result)
	}
	if err != nil && a.KeepUnfinished {
		work.keepUnfinished(context.WithoutCancel(ctx))
	}
	return work.Result, err
}

// Resume judges a fix that an earlier run staged. Its conversation is gone, so
// there is no repair.
func (a Attempt) Resume(ctx context.Context, task job.Task, fix job.Fix) (Result, error) {
	task.Sites = fix.SitesOf(task)
	verdict, err := a.Checks.verify(ctx, task, fix)
	if err == nil {
		err = a.Checks.review(ctx, task, fix, &verdict, nil)
	}
	result := Result{Fix: fix, Verdict: verdict}
	if err == nil {
		result.Covers = a.Checks.covers(ctx, task, result)
	}
	return result, err
}

// work is one attempt under way.
type work struct {
	Attempt
	Result
	task  job.Task
	copy  Copy
	fixer Conversation
	keep  func(job.Fix) error
	// exhausted means that the fixer cannot, or will not, change anything more.
	exhausted bool
	// unstaged is set while the workspace holds what cannot be staged.
	unstaged *job.Reason
	// objection is the test that the review sent the change back with.
	objection *job.Objection
}

func (w *work) run(ctx context.Context) error {
	prompt, err := w.Briefing.task(w.task, w.copy)
	if err != nil {
		return err
	}
	if w.Fix.Ending, err = w.fixer.Prompt(ctx, prompt); err != nil {
		return err
	}
	if w.task.Revision != nil {
		w.Fix.Answer = w.Fix.Ending.Account
	}
	if _, err := w.stage(ctx); err != nil {
		return err
	}
	if err := w.judge(ctx); err != nil {
		return err
	}
	for _, reason := range w.Verdict.Reasons {
		w.objection = cmp.Or(reason.Objection, w.objection)
	}
	if w.objection == nil && !w.Verdict.Has(job.HidesSymptom) {
		return nil
	}
	if changed, err := w.repair(ctx); err != nil || !changed {
		return err
	}
	return w.judge(ctx)
}

// judge verifies the staged change, has it repaired while rounds are left, and
// has the last version reviewed.
func (w *work) judge(ctx context.Context) (err error) {
	for changed := true; changed; {
		if w.unstaged != nil {
			w.Verdict = job.Verdict{}
			w.Verdict.Add(*w.unstaged)
		} else if w.Verdict, err = w.Checks.verify(ctx, w.task, w.Fix); err != nil {
			return err
		}
		if w.Repairs == 0 || len(repairable(w.Verdict)) == 0 {
			break
		}
		w.Repairs--
		if changed, err = w.repair(ctx); err != nil {
			return err
		}
	}
	return w.Checks.review(ctx, w.task, w.Fix, &w.Verdict, w.objection)
}

// repair sends the verdict's reasons back, and reports whether the change is now another.
func (w *work) repair(ctx context.Context) (bool, error) {
	if w.exhausted || w.Fix.Ending.Limit != nil {
		return false, nil
	}
	progress.Recordf(ctx, progress.Step, "Sending the failure back to the fixer")
	prompt, err := w.Briefing.repair(repairable(w.Verdict))
	if err != nil {
		return false, err
	}
	ending, err := w.fixer.Prompt(ctx, prompt)
	if err != nil {
		// The change that was staged before is still worth publishing.
		progress.Recordf(ctx, progress.Warning, "the repair failed: %v", err)
		w.Fix.Ending.Turns, w.exhausted = max(w.Fix.Ending.Turns, ending.Turns), true
		if job.KindOf(err) != job.Lasting {
			w.RepairOutage = err
		}
		return false, context.Cause(ctx)
	}
	w.Fix.Ending = ending
	changed, err := w.stage(ctx)
	if !changed && ending.Limit != nil {
		w.Verdict.Add(*ending.Limit)
	}
	return changed, err
}

func (w *work) stage(ctx context.Context) (changed bool, err error) {
	change, err := w.copy.Stage(ctx)
	if reason := whyUnstaged(err); reason != nil {
		w.Fix.Change, w.unstaged = job.Change{}, reason
		return true, nil
	}
	if err != nil {
		return false, err
	}
	changed = w.unstaged != nil || change.Tree != w.Fix.Change.Tree
	w.Fix.Change, w.unstaged = change, nil
	return changed, w.keep(w.Fix)
}

// whyUnstaged is nil unless err is about a file that the fixer can mend.
func whyUnstaged(err error) *job.Reason {
	const format = "The change cannot be staged: %v."
	if cause, ok := errors.AsType[*vcs.TooLarge](err); ok {
		return &job.Reason{Code: job.TooLarge, Repairable: true, Text: fmt.Sprintf(format, cause)}
	}
	if cause, ok := errors.AsType[*vcs.Unstorable](err); ok {
		return &job.Reason{Code: job.DamagedFile, Repairable: true, Text: fmt.Sprintf(format, cause)}
	}
	return nil
}

// keepUnfinished falls back on the change as the fixer last showed it, for when
// a large scratch file has appeared since.
func (w *work) keepUnfinished(ctx context.Context) {
	if _, err := w.copy.Stage(ctx); err != nil {
		progress.Recordf(ctx, progress.Warning, "the last steps are not in the change so far: %v", err)
	}
	w.Fix.Change = w.copy.LastStaged()
	if err := w.keep(w.Fix); err != nil {
		progress.Recordf(ctx, progress.Warning, "cannot keep the change so far: %v", err)
	}
}

func repairable(verdict job.Verdict) []job.Reason {
	return slices.DeleteFunc(slices.Clone(verdict.Reasons), func(reason job.Reason) bool { return !reason.Repairable })
}
