package summarize_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/summarize"
)

// listed makes errors whose levels take turns. The first few are rising, each busier than the last.
func listed(count, rising int) (errors []job.TrackedError) {
	levels := []job.Level{job.LevelWarning, job.LevelError, job.LevelError, job.LevelFatal, ""}
	for i := range count {
		errors = append(errors, job.TrackedError{Level: levels[i%len(levels)], Culprit: fmt.Sprint("/api/v", i), Events: i, Rising: i < rising})
	}
	return errors
}

func TestCensus(t *testing.T) {
	now := time.Date(2030, 1, 8, 0, 0, 0, 0, time.FixedZone("CET", 60*60))
	for want, c := range map[string]struct {
		span    time.Duration
		project job.ProjectReport
	}{
		"no errors":                     {25 * time.Hour, job.ProjectReport{}},
		"no errors since 5 Jan":         {72 * time.Hour, job.ProjectReport{}},
		"more than 1 error (1 warning)": {24 * time.Hour, job.ProjectReport{Errors: listed(1, 0), Truncated: true}},
		"5 errors (1 fatal, 2 error, 1 warning, 1 unknown), spike on /api/v4, /api/v3, /api/v2 and 2 more": {24 * time.Hour, job.ProjectReport{Errors: listed(5, 5)}},
		"1 error (1 unknown), spike on SHOP-1":    {24 * time.Hour, job.ProjectReport{Errors: []job.TrackedError{{ShortID: "SHOP-1", Rising: true}}}},
		`1 error (1 a b), spike on \x1b[2J Ready`: {24 * time.Hour, job.ProjectReport{Errors: []job.TrackedError{{Level: "a\nb", Culprit: "\x1b[2J\nReady", Rising: true}}}},
	} {
		c.project.Name, c.project.Window = "shop", job.Window{Start: now.Add(-c.span).UTC(), End: now}
		got := summarize.Morning(job.RunReport{Started: now, Projects: []job.ProjectReport{c.project}})
		if !strings.Contains(got, "\nshop: "+want+"\n") {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
