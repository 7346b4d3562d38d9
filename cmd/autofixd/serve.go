package main

import (
	"context"
	"runtime/debug"

	"github.com/spf13/cobra"

	"autofixd/internal/daemon"
	"autofixd/internal/job"
	"autofixd/internal/monitor"
	"autofixd/internal/night"
	"autofixd/internal/schedule"
	"autofixd/internal/state"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run on the config's schedule until stopped",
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
	printer := a.printer(a.stderr)
	ctx = job.WithRecorder(ctx, func(event job.Event) {
		event.Time, event.Text = a.now(), a.scrubber.Hide(event.Text)
		printer.Live(event)
	})
	for _, project := range wired.night.Projects {
		if project.Unusable != nil {
			job.Recordf(ctx, job.EventWarning, "%s will not run: %v", project.Name, project.Unusable)
		}
	}
	// A scheduled run may first have to wait out one that was started by hand.
	longest := 2 * a.config.Limits.RunTimeout
	return daemon.Daemon{
		Schedule: when, Store: store, Heartbeat: daemon.HeartbeatIn(a.config.DataDir),
		Now: a.now, Sleep: daemon.Sleep, LongestRun: longest,
		Run: func(ctx context.Context) {
			end := wired.monitor.CheckIn(monitor.Schedule{Cron: a.config.Schedule, Location: a.config.Location, LongestRun: longest})
			end(a.scheduledRun(ctx, wired.night))
			// The daemon now idles for a day.
			debug.FreeOSMemory()
		},
	}.Serve(ctx)
}

// scheduledRun reports whether nothing failed.
func (a *app) scheduledRun(ctx context.Context, tonight *night.Night) bool {
	report, err := tonight.Run(ctx, night.Request{StartedBy: "schedule", Wait: true})
	if err != nil {
		job.Recordf(ctx, job.EventWarning, "the run could not start: %v", err)
		return false
	}
	_ = a.say(a.stdout, report.Summary)
	return len(report.Failures()) == 0
}
