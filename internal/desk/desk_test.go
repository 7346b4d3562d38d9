package desk

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/redact"
	"autofixd/internal/run"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
)

// newDesk has one project, on which every run fails.
func newDesk(t *testing.T) *Desk {
	store, err := state.Open(t.Context(), t.TempDir(), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	scrubber := redact.NewScrubber()
	post := Post{Store: store, To: []job.Destination{job.ToBot}, Words: summarize.Chat{Scrubber: scrubber}, Now: time.Now}
	return &Desk{Post: post, ReportsPerDay: 1, life: t.Context(), Night: &night.Night{
		Runner: run.Runner{
			Store: store, Scrubber: scrubber, Now: time.Now, Location: time.UTC, Timeout: time.Minute, KeepRuns: 24 * time.Hour,
			Watch: func(job.Event) {},
		},
		Projects:  []night.Project{{Name: "shop", Unusable: errors.New("the forge is down")}},
		PruneWork: func() error { return nil }, Announce: post.Announce,
	}}
}

func TestAReportWhoseTriesAreUsedUpReachesTheMaintainersWholeAndWithAButton(t *testing.T) {
	d, ctx := newDesk(t), t.Context()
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
	letters, err := d.Night.Runner.Store.TakeLetters(ctx, time.Minute)
	if err != nil || len(letters) != reportTries {
		t.Fatalf("got %d letters and %v", len(letters), err)
	}
	before, last := letters[reportTries-2].Message, letters[reportTries-1].Message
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
	d := newDesk(t)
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
	d := newDesk(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	defer d.Open(ctx)()
	if run, err := d.Start(night.Request{}); err == nil || !strings.Contains(err.Error(), "shutting down") {
		t.Errorf("got run %d and %v", run, err)
	}
}
