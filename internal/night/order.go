package night

import (
	"context"
	"errors"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/triage"
)

// nightly is a project's night.
func (v *visit) nightly(ctx context.Context) error {
	if err := v.takeUpEarlierRuns(ctx); err != nil {
		return err
	}
	v.steps.confirm.Run(ctx)
	v.summary.Revised = v.steps.revise.Run(ctx)
	if ctx.Err() != nil || v.run.request.FollowUpOnly {
		return context.Cause(ctx)
	}
	v.steps.lessons.StudyEnded(ctx)
	candidates, err := v.list(ctx)
	if err != nil {
		return err
	}
	if len(candidates) > 0 && v.mayStart(ctx) {
		tasks, err := v.gather(ctx, candidates)
		if err != nil {
			return err
		}
		if err := v.workThrough(ctx, triage.Offer{Tasks: tasks}); err != nil {
			return err
		}
	}
	if v.summary.OwesALook() {
		return nil
	}
	return v.steps.ledger.CoveredUntil(ctx, v.summary.Window.End)
}

// takeUpEarlierRuns tells of what a killed run published, and finishes what any run left.
func (v *visit) takeUpEarlierRuns(ctx context.Context) error {
	untold, err := v.steps.ledger.Untold(ctx)
	for _, c := range untold {
		v.add(ctx, job.Result{Case: *c})
	}
	if err != nil {
		return err
	}
	for _, c := range v.steps.ledger.Unfinished() {
		// Hourly follow-ups would use up the tries of a fix that is paid for before anyone has read of its trouble.
		if v.run.request.FollowUpOnly && len(c.Failures) > 0 {
			continue
		}
		if err := v.work(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// work takes a case from wherever it stands to the forge, and adds its result
// to the summary. It returns an error only to end the visit.
func (v *visit) work(ctx context.Context, c *job.Case) error {
	ctx = progress.WithScope(ctx, v.name, c.Task.Name)
	if c.Phase.Resumable() {
		progress.Recordf(ctx, progress.Step, "Taking up the work of an earlier run")
	}
	err := v.steps.judge.Decide(ctx, c)
	if err == nil && c.Phase == job.PhaseJudged {
		err = v.steps.publish.Publish(ctx, c)
	}
	if err == nil {
		v.add(ctx, job.Result{Case: *c})
		return nil
	}
	v.addFailure(ctx, c, err)
	if errors.Is(err, job.ErrPushRule) {
		v.pushRefused = true // what is open or merged is still looked after
		return nil
	}
	if endsVisit(ctx, err) {
		return errInResults
	}
	return nil
}

// finish ends every visit that could begin, however it went.
func (v *visit) finish(ctx context.Context) {
	v.summary.Warning, v.summary.Missing = v.steps.ledger.ForgeWarning(), v.steps.judge.Missing()
	v.summary.Confirmations, v.summary.Unwatched = v.steps.confirm.Results()
	v.summary.Waiting, v.summary.Watched = v.steps.ledger.Waiting(), v.steps.confirm.Watched()
	if err := v.steps.ledger.RecordForge(ctx); err != nil {
		progress.Recordf(ctx, progress.Warning, "what waits for review cannot be saved: %v", err)
	}
	if v.summary.Held != nil {
		v.summary.Remark = "" // a limit left those errors, not triage
	}
	v.summary.Staging = v.steps.staging.Update(ctx)
	if v.steps.linkFrom != nil {
		v.steps.publish.LinkFrom(ctx, v.steps.linkFrom)
	}
}
