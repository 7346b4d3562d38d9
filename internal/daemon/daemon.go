// Package daemon starts a run whenever the schedule says so, and shows that it still can.
package daemon

import (
	"context"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/schedule"
	"autofixd/internal/state"
)

// Daemon is the schedule's loop.
type Daemon struct {
	Schedule  schedule.Schedule
	Store     *state.Store
	Heartbeat Heartbeat
	// Run does one run, and LongestRun is the most that it may take.
	Run        func(ctx context.Context)
	LongestRun time.Duration
	Now        func() time.Time
	// Sleep returns early when ctx ends.
	Sleep func(ctx context.Context, pause time.Duration)
}

const (
	// tick bounds each sleep, since a timer stands still while the host is
	// suspended and does not follow a clock that is set.
	tick = 30 * time.Second
	// slack is how late a heartbeat may be on a busy host.
	slack = 2 * time.Minute
)

// Serve runs until ctx ends. However many firings were missed while the daemon
// was down or busy, they make one run.
func (d Daemon) Serve(ctx context.Context) error {
	served, err := d.Store.Mark(ctx, state.ScheduleMark)
	if err != nil {
		return err
	}
	defer d.Heartbeat.stop()
	if now := d.Now(); served.IsZero() || served.After(now) {
		served = d.markServed(ctx, now)
	} else if missed := d.Schedule.Next(served); !missed.After(now) {
		job.Recordf(ctx, job.EventStep, "Catching up the run that was due at %s", format(missed))
	}
	for {
		d.waitUntil(ctx, d.Schedule.Next(served))
		if ctx.Err() != nil {
			return nil
		}
		d.beat(ctx, d.LongestRun)
		d.Run(ctx)
		// A run that was stopped is still owed.
		if ctx.Err() != nil {
			return nil
		}
		served = d.markServed(ctx, d.Now())
	}
}

func (d Daemon) waitUntil(ctx context.Context, due time.Time) {
	if due.After(d.Now()) {
		job.Recordf(ctx, job.EventStep, "Waiting for the next run, at %s", format(due))
	}
	for ctx.Err() == nil && due.After(d.Now()) {
		d.beat(ctx, tick)
		d.Sleep(ctx, min(due.Sub(d.Now()), tick))
	}
}

// A full disk must not end the daemon, so these two only warn. The heartbeat
// that then goes missing fails the health check.

func (d Daemon) markServed(ctx context.Context, upTo time.Time) time.Time {
	if err := d.Store.SetMark(ctx, state.ScheduleMark, upTo); err != nil {
		job.Recordf(ctx, job.EventWarning, "%v", err)
	}
	return upTo
}

func (d Daemon) beat(ctx context.Context, next time.Duration) {
	if err := d.Heartbeat.promise(d.Now().Add(next + slack)); err != nil {
		job.Recordf(ctx, job.EventWarning, "cannot write the heartbeat: %v", err)
	}
}

// Sleep is the real clock's.
func Sleep(ctx context.Context, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

func format(at time.Time) string { return at.Format("Mon 2 Jan 2006 15:04 MST") }
