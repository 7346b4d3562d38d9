package wiring

import (
	"context"
	"errors"
	"sync"
	"time"

	"autofixd/internal/daemon"
	"autofixd/internal/daemon/monitor"
	"autofixd/internal/daemon/schedule"
	"autofixd/internal/frontend"
	"autofixd/internal/night"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/system/sleep"
)

// PageServer starts the daemon's page, if there is to be one.
type PageServer func(ctx context.Context, requests *frontend.Requests) (stop func(), err error)

// Serve runs the schedules and the front ends until ctx ends.
func (w Wiring) Serve(ctx context.Context, wired Wired, servePage PageServer) error {
	when, err := schedule.Parse(w.Config.Schedule, w.Config.Location)
	if err != nil {
		return err
	}
	defer func() {
		if value := recover(); value != nil {
			wired.Monitor.Panicked(value)
			panic(value)
		}
	}()
	for _, project := range wired.Night.Projects {
		if project.Unusable != nil {
			progress.Recordf(ctx, progress.Warning, "%s will not run: %v", project.Name, project.Unusable)
		}
	}
	var frontEnds sync.WaitGroup
	defer frontEnds.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	requests := w.Requests(wired, when.Next)
	frontEnds.Go(requests.Open(ctx))
	stopPage, err := servePage(ctx, requests)
	if err != nil {
		return err
	}
	frontEnds.Go(func() {
		<-ctx.Done()
		stopPage()
	})
	wired.Chat.serve(ctx, requests, &frontEnds)

	// A scheduled run may first have to wait out one that was started by hand.
	longest := 2 * w.Config.Limits.RunTimeout
	store := wired.Night.Runner.Store
	return daemon.Daemon{
		Schedule: when, Store: store, Heartbeat: daemon.HeartbeatIn(w.Config.DataDir),
		Now: w.Now, Sleep: func(ctx context.Context, pause time.Duration) { sleep.For(ctx, pause) },
		LongestRun: longest, FollowUp: w.followUps(wired),
		Run: func(ctx context.Context, due time.Time) {
			end := wired.Monitor.CheckIn(monitor.Schedule{
				Cron: w.Config.Schedule, Location: w.Config.Location, LongestRun: longest, Due: due,
			})
			end(w.scheduledRun(ctx, wired, due))
		},
	}.Serve(ctx)
}

// serve sends queued messages and runs the bot, until ctx ends.
func (c Chat) serve(ctx context.Context, requests *frontend.Requests, work *sync.WaitGroup) {
	work.Go(func() {
		for ; ctx.Err() == nil; sleep.For(ctx, deliveryPause) {
			c.Deliver(ctx)
		}
	})
	if c.bot != nil {
		c.bot.Requests = requests
		work.Go(func() { c.bot.Serve(ctx) })
	}
}

// scheduledRun reports whether nothing failed.
func (w Wiring) scheduledRun(ctx context.Context, wired Wired, due time.Time) bool {
	request := night.Request{StartedBy: "schedule", Wait: true}
	if summaries := w.Config.Chat.SummaryAt; summaries != nil {
		// Counted from when the run was due, so that a late run does not wait for tomorrow.
		request.AnnounceAt = summaries.Next(due.Add(-time.Second))
	}
	report, err := wired.Night.Run(ctx, request)
	if err != nil {
		if ctx.Err() == nil {
			progress.Recordf(ctx, progress.Warning, "the run could not start: %v", err)
			_ = wired.Chat.Post.AnnounceFailure(ctx, err) // the log has it
		}
		return false
	}
	wired.console.Summary(report.Summary)
	return len(report.Failures()) == 0
}

// followUps returns nil unless the config schedules them.
func (w Wiring) followUps(wired Wired) *daemon.FollowUp {
	if w.Config.FollowUp == nil {
		return nil
	}
	return &daemon.FollowUp{Schedule: *w.Config.FollowUp, Run: func(ctx context.Context) {
		report, err := wired.Night.Run(ctx, night.Request{StartedBy: "follow-up", FollowUpOnly: true})
		switch {
		case errors.Is(err, state.ErrLocked):
			progress.Recordf(ctx, progress.Info, "no follow-up this time, since a run is going")
		case err != nil:
			progress.Recordf(ctx, progress.Warning, "the follow-up could not start: %v", err)
		case report.HasNews() || len(report.Failures()) > 0:
			wired.console.Summary(report.Summary)
		}
	}}
}
