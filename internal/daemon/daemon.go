// Package daemon starts a run whenever the schedule says so, and shows that it still can.
package daemon

import (
	"context"
	"runtime/debug"
	"slices"
	"time"

	"autofixd/internal/daemon/schedule"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/text/phrase"
)

// Daemon is the schedule's loop.
type Daemon struct {
	Schedule  schedule.Schedule
	Store     *state.Store
	Heartbeat Heartbeat
	// Run does the run that was due at a time, and LongestRun is the most that it may take.
	Run        func(ctx context.Context, due time.Time)
	LongestRun time.Duration
	// FollowUp may be nil.
	FollowUp *FollowUp
	Now      func() time.Time
	// Sleep returns early when ctx ends.
	Sleep func(ctx context.Context, pause time.Duration)
}

const (
	// tick bounds each sleep, since a timer stands still while the host is
	// suspended and does not follow a clock that is set.
	tick = 30 * time.Second
	// slack is how late a heartbeat may be on a busy host.
	slack = 2 * time.Minute
	// A clock that is set back by less than correction repeats no run. One that
	// goes back further was wrong, and waiting for its old time could take years.
	correction = 3 * time.Hour
)

// Serve runs until ctx ends. However many firings were missed while the daemon
// was down, they make one run. A firing during a run makes none.
func (d Daemon) Serve(ctx context.Context) error {
	served, err := d.Store.Checkpoint(ctx, state.ScheduleCheckpoint)
	if err != nil {
		return err
	}
	defer d.Heartbeat.stop()
	if now := d.Now(); served.IsZero() {
		served = d.markServed(ctx, now)
	} else if missed := d.Schedule.Next(served); !missed.After(now) {
		progress.Recordf(ctx, progress.Step, "Catching up the run that was due at %s", format(missed))
	}
	for {
		due := d.wait(ctx, served)
		if ctx.Err() != nil {
			return nil
		}
		d.beat(ctx, d.LongestRun)
		d.Run(ctx, due)
		// A run that was stopped is still owed.
		if ctx.Err() != nil {
			return nil
		}
		debug.FreeOSMemory() // the daemon now idles for hours
		// The clock may have been set back during the run.
		served = d.markServed(ctx, slices.MaxFunc([]time.Time{due, d.Now()}, time.Time.Compare))
	}
}

// wait returns the first firing after served, once it has come or ctx has ended.
func (d Daemon) wait(ctx context.Context, served time.Time) time.Time {
	var announced time.Time
	followed := d.Now()
	for {
		now := d.Now()
		if served.Sub(now) > correction {
			progress.Recordf(ctx, progress.Warning, "the clock was set back from %s, so the schedule starts again",
				format(served))
			served = d.markServed(ctx, now)
		}
		due := d.Schedule.Next(served)
		if ctx.Err() != nil || !due.After(now) {
			return due
		}
		d.beat(ctx, tick)
		if !due.Equal(announced) {
			progress.Recordf(ctx, progress.Step, "Waiting for the next run, at %s", format(due))
			announced = due
		}
		if followed.After(now) {
			followed = now // the clock was set back
		}
		if next := d.nextFollowUp(followed, due); next.After(now) {
			d.Sleep(ctx, min(next.Sub(now), tick))
		} else {
			d.followUp(ctx, due)
			debug.FreeOSMemory()
			followed = d.Now()
		}
	}
}

// A full disk must not end the daemon, so these two only warn. The heartbeat
// that then goes missing fails the health check.

func (d Daemon) markServed(ctx context.Context, upTo time.Time) time.Time {
	if err := d.Store.SetCheckpoint(ctx, state.ScheduleCheckpoint, upTo); err != nil {
		progress.Recordf(ctx, progress.Warning, "%v", err)
	}
	return upTo
}

func (d Daemon) beat(ctx context.Context, next time.Duration) {
	if err := d.Heartbeat.promise(d.Now().Add(next + slack)); err != nil {
		progress.Recordf(ctx, progress.Warning, "cannot write the heartbeat: %v", err)
	}
}

func format(at time.Time) string { return at.Format(phrase.TimeLayout) }
