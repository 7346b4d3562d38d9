package daemon

import (
	"context"
	"time"

	"autofixd/internal/daemon/schedule"
	"autofixd/internal/job"
)

// FollowUp is the second schedule. It fills only the time between runs: a firing
// that is missed is not caught up, since every run follows up too.
type FollowUp struct {
	Schedule schedule.Schedule
	Run      func(ctx context.Context)
}

// nextFollowUp is the first firing after a time, or else the run that is due.
func (d Daemon) nextFollowUp(after, due time.Time) time.Time {
	if d.FollowUp != nil {
		if next := d.FollowUp.Schedule.Next(after); next.Before(due) {
			return next
		}
	}
	return due
}

// followUp makes way for the run that is due.
func (d Daemon) followUp(ctx context.Context, due time.Time) {
	d.beat(ctx, d.LongestRun)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer time.AfterFunc(due.Sub(d.Now()), func() {
		cancel(&job.Problem{
			Kind: job.Transient, Err: context.Canceled, Cause: "the scheduled run is due, and takes up what is left",
		})
	}).Stop()
	d.FollowUp.Run(ctx)
}
