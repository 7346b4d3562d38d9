package intake_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night/intake"
	"autofixd/internal/source"
	"autofixd/internal/text/redact"
)

// careless lists its errors whatever the window.
type careless struct {
	intake.Tracker
	errors []job.TrackedError
}

func (c careless) Errors(context.Context, job.Window) (source.Listing, error) {
	return source.Listing{Errors: c.errors}, nil
}

func TestAnErrorLastSeenBeforeTheWindowIsLeftOut(t *testing.T) {
	now := time.Now()
	window := job.Window{Start: now.AddDate(0, 0, -1), End: now}
	from := intake.Intake{Scrubber: redact.NewScrubber(), Tracker: careless{errors: []job.TrackedError{
		{ShortID: "today", LastSeen: now}, {ShortID: "old", LastSeen: now.AddDate(0, 0, -100)},
		{ShortID: "at the edge", LastSeen: window.Start.Add(-time.Minute)}, {ShortID: "undated"},
	}}}
	listing, err := from.List(t.Context(), window)
	var got []string
	for _, listed := range listing.Errors {
		got = append(got, listed.ShortID)
	}
	if err != nil || !slices.Equal(got, []string{"today", "at the edge", "undated"}) {
		t.Errorf("got %q, %v", got, err)
	}
}
