package ledger

import (
	"context"
	"fmt"
	"testing"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func (k known) Cases(context.Context, string) ([]*job.Case, error)     { return k.cases, nil }
func (k known) Waiting(context.Context, string) ([]job.Waiting, error) { return k.waiting, nil }
func (k known) LastVisit(context.Context, string) (job.Visit, error)   { return k.visit, nil }
func (k known) Resolutions(context.Context, string) (map[string]job.Resolution, error) {
	return k.resolutions, nil
}

func TestAnErrorHasOneCurrentState(t *testing.T) {
	const key = marker.Key("sentry.io/acme/1")
	task, now := job.Task{Name: "SHOP-1", Error: job.TrackedError{Key: key}}, time.Now()
	opened := func(url string) *job.Case {
		return &job.Case{Task: task, Phase: job.PhasePublished, MergeRequestURL: url, Words: job.Words{BeforeDeploy: new("Migrate.")}}
	}
	failed := func(times int) *job.Case {
		return &job.Case{Task: task, Phase: job.PhaseAbandoned, Failures: make([]time.Time, times)}
	}
	ended := func(end job.Resolution, cases ...*job.Case) known {
		return known{cases: append([]*job.Case{opened("1")}, cases...), resolutions: map[string]job.Resolution{"1": end}}
	}
	merged := func(findings ...job.Finding) job.Resolution { return job.Resolution{Merged: now, Findings: findings} }
	second := ended(merged(job.CameBack), opened("2"))
	second.waiting = []job.Waiting{{URL: "2"}}
	for name, test := range map[string]struct {
		known known
		want  string
	}{
		"open":                  {known{cases: []*job.Case{opened("1")}, waiting: []job.Waiting{{URL: "1"}}}, "waiting 1 Migrate."},
		"merged":                {ended(merged()), "merged 1 Migrate."},
		"merged long ago":       {ended(job.Resolution{Merged: now.Add(-deployedWithin)}), "merged 1 "},
		"gone":                  {ended(merged(job.Gone)), "gone 1 "},
		"seen again after gone": {ended(merged(job.Gone, job.UnknownReturn)), "merged 1 "},
		"came back":             {ended(merged(job.Gone, job.CameBack)), "came_back 1 "},
		"fixed again":           {second, "waiting 2 Migrate."},
		"declined":              {ended(job.Resolution{Declined: true}), "declined 1 "},
		"a forced try failed":   {ended(job.Resolution{Declined: true}, failed(1)), "declined 1 "},
		"withdrawn":             {ended(job.Resolution{}), "closed 1 "},
		"only an issue":         {known{cases: []*job.Case{opened("")}}, "filed  "},
		"failed":                {known{cases: []*job.Case{failed(1), failed(1)}}, "unfinished  "},
		"failed too often":      {known{cases: []*job.Case{failed(1), failed(retries)}}, "given_up  "},
		"the data was lost":     {known{waiting: []job.Waiting{{URL: "1", Keys: []marker.Key{key}}}}, "waiting 1 "},
		"a person has taken it": {known{cases: []*job.Case{failed(1)}, visit: job.Visit{InHand: []job.InHand{{Key: key, URL: "9"}}}}, "in_hand 9 "},
	} {
		var got []string
		for _, one := range must.Get(StandingsOf(t.Context(), test.known, []string{"shop"}, now)).Current() {
			got = append(got, fmt.Sprint(one.State, " ", one.MergeRequestURL, " ", one.BeforeDeploy))
		}
		expect.Equal(t, name, got, []string{test.want})
	}
}
