package frontend

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"autofixd/internal/night"
	"autofixd/internal/run"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/state/outbox"
	"autofixd/internal/summarize"
	"autofixd/internal/text/redact"
)

// newRequests has one project, on which every run fails.
func newRequests(t *testing.T) *Requests {
	store, err := state.Open(t.Context(), t.TempDir(), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	scrubber := redact.NewScrubber()
	post := Announcer{Store: store, To: []outbox.Destination{outbox.ToBot}, Words: summarize.Chat{Scrubber: scrubber}, Now: time.Now}
	return &Requests{Post: post, ReportsPerDay: 1, life: t.Context(), Night: &night.Night{
		HoldWork: func(context.Context) (func(), error) { return func() {}, nil },
		Runner: run.Runner{
			Store: store, Scrubber: scrubber, Now: time.Now, Location: time.UTC, Timeout: time.Minute, KeepRuns: 24 * time.Hour,
			Watch: func(progress.Event) {},
		},
		Projects:  []night.Project{{Name: "shop", Unusable: errors.New("the forge is down")}},
		PruneWork: func() error { return nil }, Announce: post.Announce,
	}}
}

func TestAReportWhoseTriesAreUsedUpReachesTheMaintainersWholeAndWithAButton(t *testing.T) {
	d, ctx := newRequests(t), t.Context()
	words := strings.Repeat("It is slow. ", 120) + "The end."
	if _, err := d.Report(ctx, "shop", "41", "31", words); err != nil {
		t.Fatal(err)
	}
	for hours := range 3 * reportTries {
		d.Night.Runner.Now = func() time.Time { return time.Now().Add(time.Duration(hours) * time.Hour) }
		if err := d.runReports(ctx); err != nil {
			t.Fatal(err)
		}
	}
	entries, err := d.Night.Runner.Store.TakeFromOutbox(ctx, time.Minute)
	if err != nil || len(entries) != reportTries {
		t.Fatalf("got %d letters and %v", len(entries), err)
	}
	before, last := entries[reportTries-2].Message, entries[reportTries-1].Message
	if shown := last.Lines[1].Spans[1].Text; shown != words {
		t.Errorf("the maintainers see %q", shown)
	}
	if len(before.Buttons) != 0 || len(last.Buttons) != 1 {
		t.Fatalf("the last two letters have the buttons %v and %v", before.Buttons, last.Buttons)
	}
	for _, want := range []string{"starts as soon as", "asked for already"} {
		if reply, err := d.FixReport(ctx, last.Buttons[0].Report); err != nil || !strings.Contains(reply.Lines[0].Spans[0].Text, want) {
			t.Errorf("a click gives %v and %v, want %q", reply, err, want)
		}
	}
}

func TestAPanicInARunEndsNothingElse(t *testing.T) {
	d := newRequests(t)
	panics := make(chan any, 2)
	d.Night.Panicked = func(value any) { panics <- value }
	d.Night.PruneWork = func() error { panic("out of range") }
	if _, err := d.Report(t.Context(), "shop", "41", "31", "It is slow"); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer d.Open(ctx)()
	defer cancel()
	<-panics
	if _, err := d.Start(night.Request{Wait: true}); err == nil || !strings.Contains(err.Error(), "has a bug") {
		t.Errorf("got %v", err)
	}
}

func TestNoRunStartsDuringAShutdown(t *testing.T) {
	d := newRequests(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	defer d.Open(ctx)()
	if run, err := d.Start(night.Request{}); err == nil || !strings.Contains(err.Error(), "shutting down") {
		t.Errorf("got run %d and %v", run, err)
	}
}
