package daemon_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"autofixd/internal/daemon"
	"autofixd/internal/daemon/schedule"
	"autofixd/internal/state"
	"autofixd/internal/testenv/must"
)

const (
	layout = "2006-01-02 15:04 MST"
	day    = 24 * time.Hour
)

// host has a data folder and a clock in Berlin, and a daemon for 02:30 each night.
type host struct {
	t *testing.T
	daemon.Daemon
	now  time.Time
	runs []string
	// asleep and running are called in each sleep and each run.
	asleep, running func()
	stop            context.CancelFunc
}

func newHost(t *testing.T, start string) *host {
	berlin, dir := must.Get(time.LoadLocation("Europe/Berlin")), t.TempDir()
	h := &host{t: t, now: must.Get(time.ParseInLocation(layout, start, berlin)), asleep: func() {}, running: func() {}}
	h.Now = func() time.Time { return h.now }
	h.Store, h.Heartbeat = must.Get(state.Open(t.Context(), dir, h.Now)), daemon.HeartbeatIn(dir)
	t.Cleanup(func() { _ = h.Store.Close() })
	h.Schedule, h.LongestRun = must.Get(schedule.Parse("30 2 * * *", berlin)), time.Hour
	h.Run = func(context.Context, time.Time) {
		h.runs = append(h.runs, h.now.Format(layout))
		h.now = h.now.Add(time.Minute)
		h.running()
	}
	return h
}

// serve stops the daemon once it has slept for span. Each sleep overruns to the
// next quarter of an hour, so that days pass in few steps.
func (h *host) serve(span time.Duration, want ...string) {
	h.t.Helper()
	ctx, stop := context.WithCancel(h.t.Context())
	defer stop()
	h.runs, h.stop = nil, stop
	h.Sleep = func(context.Context, time.Duration) {
		const step = 15 * time.Minute
		h.asleep()
		h.now = h.now.Add(step).Truncate(step)
		if span -= step; span <= 0 {
			stop()
		}
	}
	if err := h.Serve(ctx); err != nil || !slices.Equal(h.runs, want) {
		h.t.Errorf("ran at %q, want %q: %v", h.runs, want, err)
	}
}

func TestMissedNightsMakeOneRunAndAFirstStartNone(t *testing.T) {
	h := newHost(t, "2024-06-01 12:00 CEST")
	h.serve(time.Hour)
	h.now = h.now.Add(9 * day)
	h.serve(day, "2024-06-10 13:00 CEST", "2024-06-11 02:30 CEST")
	h.serve(time.Hour)
}

func TestEachNightHasOneRunWhenTheClocksChange(t *testing.T) {
	newHost(t, "2024-03-29 12:00 CET").serve(3*day, "2024-03-30 02:30 CET", "2024-03-31 03:00 CEST", "2024-04-01 02:30 CEST")
	newHost(t, "2024-10-25 12:00 CEST").serve(3*day, "2024-10-26 02:30 CEST", "2024-10-27 02:30 CEST", "2024-10-28 02:30 CET")

	restarted := newHost(t, "2024-10-27 01:00 CEST")
	restarted.serve(2*time.Hour, "2024-10-27 02:30 CEST")
	restarted.serve(2 * time.Hour)
}

func TestAStoppedRunIsStillOwed(t *testing.T) {
	h := newHost(t, "2024-06-01 02:00 CEST")
	h.running = func() { h.stop() }
	h.serve(day, "2024-06-01 02:30 CEST")
	h.running = func() {}
	h.serve(time.Hour, "2024-06-01 02:31 CEST")
}

func TestAClockSetBackALittleRepeatsNoRun(t *testing.T) {
	h := newHost(t, "2024-06-01 02:00 CEST")
	h.running = func() { h.now = h.now.Add(-20 * time.Minute) }
	h.serve(2*time.Hour, "2024-06-01 02:30 CEST")
	h.now = h.now.Add(-2 * time.Hour)
	h.serve(2 * time.Hour)
}

func TestAClockThatWasAYearAheadDoesNotStopTheRuns(t *testing.T) {
	h := newHost(t, "2025-06-01 12:00 CEST")
	h.asleep = func() { h.now, h.asleep = h.now.AddDate(-1, 0, 0), func() {} }
	h.serve(day, "2024-06-02 02:30 CEST")
	h.now = h.now.AddDate(-1, 0, 0)
	h.serve(day, "2023-06-03 02:30 CEST")
}

func TestTheHeartbeatLapsesWhenTheLoopIsStuck(t *testing.T) {
	h := newHost(t, "2024-06-01 02:00 CEST")
	lapses := func(healthy, stuck time.Duration) func() {
		return func() {
			early, late := h.Heartbeat.Check(h.now.Add(healthy)), h.Heartbeat.Check(h.now.Add(stuck))
			if early != nil || late == nil || !strings.Contains(late.Error(), "no sign of life") {
				t.Errorf("after %s: %v; after %s: %v", healthy, early, stuck, late)
			}
		}
	}
	h.asleep, h.running = lapses(time.Minute, 5*time.Minute), lapses(h.LongestRun, h.LongestRun+5*time.Minute)
	h.serve(time.Hour, "2024-06-01 02:30 CEST")
	if err := h.Heartbeat.Check(h.now); err == nil || !strings.Contains(err.Error(), "no scheduler is running") {
		t.Errorf("after the end: %v", err)
	}
}
