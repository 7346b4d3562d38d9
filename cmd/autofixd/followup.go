package main

import (
	"context"
	"errors"

	"autofixd/internal/daemon"
	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/state"
)

// followUps returns nil unless the config schedules them.
func (a *app) followUps(wired wired) *daemon.FollowUp {
	if a.config.FollowUp == nil {
		return nil
	}
	return &daemon.FollowUp{Schedule: *a.config.FollowUp, Run: func(ctx context.Context) {
		report, err := wired.night.Run(ctx, night.Request{StartedBy: "follow-up", FollowUpOnly: true})
		switch {
		case errors.Is(err, state.ErrLocked):
			job.Recordf(ctx, job.EventNote, "no follow-up this time, since a run is going")
		case err != nil:
			job.Recordf(ctx, job.EventWarning, "the follow-up could not start: %v", err)
		case report.HasNews() || len(report.Failures()) > 0:
			_ = a.say(a.stdout, report.Summary)
		}
	}}
}
