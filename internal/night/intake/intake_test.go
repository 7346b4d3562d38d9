package intake_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night/intake"
	"autofixd/internal/redact"
	"autofixd/internal/sentry"
)

// careless lists its errors whatever the window.
type careless struct {
	intake.Tracker
	errors []job.Error
}

func (c careless) Errors(context.Context, job.Window) (sentry.Listing, error) {
	return sentry.Listing{Errors: c.errors}, nil
}

func TestAnErrorLastSeenBeforeTheWindowIsLeftOut(t *testing.T) {
	now := time.Now()
	window := job.Window{Start: now.AddDate(0, 0, -1), End: now}
	from := intake.Intake{Scrubber: redact.NewScrubber(), Tracker: careless{errors: []job.Error{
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
