package attempt

import (
	"context"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// Guard says, from a change alone, why it must not be pushed, or only as a Draft.
type Guard interface {
	Check(change job.Change) ([]job.Reason, error)
}

// Verifier runs the project's commands on a change, and the proof.
type Verifier interface {
	Check(ctx context.Context, task job.Task, change job.Change) (job.Verdict, error)
	// PassesWithout reports whether the base passes the change's tests by itself.
	PassesWithout(ctx context.Context, task job.Task, change job.Change) (bool, error)
}

// Reviewer says what speaks against a change that the commands cannot see.
type Reviewer interface {
	Review(ctx context.Context, task job.Task, change job.Change, scope job.ReviewScope) ([]job.Reason, error)
	Covers(ctx context.Context, task job.Task, change job.Change) []marker.Key
}

// Checks are what stands between a change and a merge request, cheapest first.
type Checks struct {
	Guard    Guard
	Verifier Verifier
	// Reviewer is nil where no model is called.
	Reviewer Reviewer
}

func (c Checks) verify(ctx context.Context, task job.Task, fix job.Fix) (job.Verdict, error) {
	verdict, err := c.verifyChange(ctx, task, fix.Change)
	if err != nil {
		return job.Verdict{}, err
	}
	if fix.Ending.Limit != nil {
		verdict.Add(*fix.Ending.Limit)
	}
	verdict.Add(lostInRedoing(task.Revision, fix.Change, verdict)...)
	recordReasons(ctx, verdict.Reasons)
	return verdict, nil
}

func (c Checks) verifyChange(ctx context.Context, task job.Task, change job.Change) (verdict job.Verdict, err error) {
	if change.Empty() || task.Revision.Leaves(change) {
		verdict.Add(job.Reason{Code: job.EmptyDiff, Text: "The fixer changed no code."})
		return verdict, nil
	}
	progress.Recordf(ctx, progress.Step, "Checking the change to %s", strings.Join(change.Paths(), ", "))
	objections, err := c.Guard.Check(change)
	if err != nil || job.Withheld(objections) {
		verdict.Add(objections...)
		return verdict, err
	}
	verdict, err = c.Verifier.Check(ctx, task, change)
	if err == nil {
		verdict.Add(objections...)
	}
	return verdict, err
}

// review covers Drafts too, since an unrelated change must not be pushed.
func (c Checks) review(
	ctx context.Context, task job.Task, fix job.Fix, verdict *job.Verdict, earlier *job.Objection,
) error {
	if !verdict.Publishes() || c.Reviewer == nil {
		return nil
	}
	progress.Recordf(ctx, progress.Step, "Reviewing the change")
	scope := job.ReviewScope{Sound: len(repairable(*verdict)) == 0 && fix.Ending.Limit == nil, Earlier: earlier}
	reasons, err := c.Reviewer.Review(ctx, task, fix.Change, scope)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	verdict.Add(reasons...)
	recordReasons(ctx, reasons)
	return err
}

func (c Checks) covers(ctx context.Context, task job.Task, result Result) []marker.Key {
	if len(task.Grouped) == 0 || !result.Verdict.Publishes() || c.Reviewer == nil {
		return nil
	}
	return c.Reviewer.Covers(ctx, task, result.Fix.Change)
}

func recordReasons(ctx context.Context, reasons []job.Reason) {
	for _, reason := range reasons {
		progress.Record(ctx, progress.Event{Kind: progress.Info, Text: reason.Text})
	}
}
