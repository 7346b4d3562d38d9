package daemon_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"autofixd/internal/daemon"
	"autofixd/internal/daemon/schedule"
	"autofixd/internal/testenv/must"
)

func TestFollowUpsFillOnlyTheTimeBetweenRuns(t *testing.T) {
	h := newHost(t, "2024-06-01 01:00 CEST")
	var followed []string
	h.FollowUp = &daemon.FollowUp{Schedule: must.Get(schedule.Parse("30 * * * *", h.now.Location())), Run: func(context.Context) {
		followed = append(followed, h.now.Format("15:04"))
		if err := h.Heartbeat.Check(h.now.Add(h.LongestRun)); err != nil {
			t.Errorf("a long follow-up fails the health check: %v", err)
		}
	}}
	h.serve(3*time.Hour, "2024-06-01 02:30 CEST")
	h.now = h.now.Add(2 * day)
	h.serve(15*time.Minute, "2024-06-03 04:00 CEST")
	if want := []string{"01:30", "03:30"}; !slices.Equal(followed, want) {
		t.Errorf("followed up at %q, want %q", followed, want)
	}
}

func TestAFollowUpMakesWayForTheRun(t *testing.T) {
	h := newHost(t, "2024-06-01 02:00 CEST")
	due := h.now.Add(30 * time.Minute)
	h.FollowUp = &daemon.FollowUp{Schedule: must.Get(schedule.Parse("15 * * * *", h.now.Location())), Run: func(ctx context.Context) {
		select {
		case <-ctx.Done():
			h.now = due
		case <-time.After(time.Minute):
			t.Error("the follow-up was not stopped")
		}
	}}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	h.running = stop
	h.Sleep = func(context.Context, time.Duration) { h.now = due.Add(-time.Millisecond) }
	if err := h.Serve(ctx); err != nil || len(h.runs) != 1 {
		t.Errorf("ran at %q: %v", h.runs, err)
	}
}
