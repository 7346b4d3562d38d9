package main

import (
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"autofixd/internal/daemon"
	"autofixd/internal/desk"
	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/monitor"
	"autofixd/internal/night"
	"autofixd/internal/schedule"
	"autofixd/internal/state"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run on the config's schedule until stopped, with the Discord bot and the page if configured",
		Long: "Run on the config's schedule until SIGTERM or Ctrl-C. A run that was missed while the daemon was\n" +
			"down is caught up once at start. Restart it after a change to the config or a secret.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withStore(command.Context(), func(store *state.Store) error { return a.serve(command.Context(), store) })
		},
	}
}

func (a *app) serve(ctx context.Context, store *state.Store) error {
	when, err := schedule.Parse(a.config.Schedule, a.config.Location)
	if err != nil {
		return err
	}
	wired, err := a.wire(ctx, store, a.config.Projects, false)
	if err != nil {
		return err
	}
	defer func() {
		if value := recover(); value != nil {
			wired.monitor.Panicked(value)
			panic(value)
		}
	}()
	ctx, cancel := context.WithCancel(a.withLog(ctx))
	for _, project := range wired.night.Projects {
		if project.Unusable != nil {
			job.Recordf(ctx, job.EventWarning, "%s will not run: %v", project.Name, project.Unusable)
		}
	}
	wait, err := a.openFrontEnds(ctx, wired, when)
	defer wait()
	defer cancel()
	if err != nil {
		return err
	}

	// A scheduled run may first have to wait out one that was started by hand.
	longest := 2 * a.config.Limits.RunTimeout
	return daemon.Daemon{
		Schedule: when, Store: store, Heartbeat: daemon.HeartbeatIn(a.config.DataDir),
		Now: a.now, Sleep: func(ctx context.Context, pause time.Duration) { job.Sleep(ctx, pause) },
		LongestRun: longest, FollowUp: a.followUps(wired),
		Run: func(ctx context.Context, due time.Time) {
			end := wired.monitor.CheckIn(monitor.Schedule{Cron: a.config.Schedule, Location: a.config.Location, LongestRun: longest})
			end(a.scheduledRun(ctx, wired, due))
		},
	}.Serve(ctx)
}

// openFrontEnds starts all that runs beside the schedule, until ctx ends. Even
// after an error, wait must be called.
func (a *app) openFrontEnds(ctx context.Context, wired wired, when schedule.Schedule) (wait func(), err error) {
	var work sync.WaitGroup
	counter := a.wireDesk(wired, when.Next)
	work.Go(counter.Open(ctx))
	stopPage, err := a.servePage(ctx, counter)
	if err != nil {
		return work.Wait, err
	}
	work.Go(func() {
		<-ctx.Done()
		stopPage()
	})
	work.Go(func() {
		for ; ctx.Err() == nil; job.Sleep(ctx, courierPause) {
			wired.chat.deliver(ctx)
		}
	})
	if bot := wired.chat.bot; bot != nil {
		bot.Desk = counter
		work.Go(func() { bot.Serve(ctx) })
	}
	return work.Wait, nil
}

func (a *app) wireDesk(wired wired, nextRun func(after time.Time) time.Time) *desk.Desk {
	return &desk.Desk{
		Night: wired.night, Post: wired.chat.post, NextRun: nextRun, ReportsPerDay: a.config.Chat.Discord.ReportsPerDay,
		CurrentErrors: a.currentErrors(wired.night.Runner.Store),
		OpenForge: func(name string) (forge.Forge, error) {
			project, err := a.config.Project(name)
			if err != nil {
				return nil, err
			}
			return a.wireForge(project, false)
		},
	}
}

// scheduledRun reports whether nothing failed.
func (a *app) scheduledRun(ctx context.Context, wired wired, due time.Time) bool {
	request := night.Request{StartedBy: "schedule", Wait: true}
	if summaries := a.config.Chat.SummaryAt; summaries != nil {
		// Counted from when the run was due, so that a late run does not wait for tomorrow.
		request.AnnounceAt = summaries.Next(due.Add(-time.Second))
	}
	report, err := wired.night.Run(ctx, request)
	if err != nil {
		if ctx.Err() == nil {
			job.Recordf(ctx, job.EventWarning, "the run could not start: %v", err)
			_ = wired.chat.post.AnnounceFailure(ctx, err) // the log has it
		}
		return false
	}
	_ = a.say(a.stdout, report.Summary)
	return len(report.Failures()) == 0
}
