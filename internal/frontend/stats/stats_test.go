package stats_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/frontend/stats"
	"autofixd/internal/job"
	"autofixd/internal/state"
)

// books is a data folder that a test writes attempts into.
type books struct {
	t     *testing.T
	store *state.Store
	cases int
}

func newBooks(t *testing.T) *books {
	store, err := state.Open(t.Context(), t.TempDir(), time.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	return &books{t: t, store: store}
}

// add saves a case for a dollar. Unless told otherwise it is the shop's, and published.
func (b *books) add(c job.Case) {
	b.cases++
	c.ID, c.Cost = fmt.Sprint(b.cases), job.Dollars(1)
	if c.Project == "" {
		c.Project, c.Model = "shop", "big"
	}
	if c.Phase == "" {
		c.Phase = job.PhasePublished
	}
	if err := b.store.SaveCase(b.t.Context(), &c, nil); err != nil {
		b.t.Fatal(err)
	}
}

func (b *books) settle(resolution job.Resolution) {
	if err := b.store.SaveResolution(b.t.Context(), "shop", resolution); err != nil {
		b.t.Fatal(err)
	}
}

func (b *books) read(projects ...string) stats.Stats {
	figures, err := stats.Read(b.t.Context(), b.store, projects)
	if err != nil {
		b.t.Fatal(err)
	}
	return figures
}

// proposed is a Ready fix of an error, some hours after its first event.
func proposed(url string, key marker.Key, hours int) job.Case {
	first := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	return job.Case{MergeRequestURL: url, Proposed: first.Add(time.Duration(hours) * time.Hour), Verdict: job.Verdict{Outcome: job.Ready},
		Task: job.Task{Error: job.TrackedError{Key: key, FirstSeen: first}}}
}

func wantTable(t *testing.T, table stats.Table, want string) {
	t.Helper()
	got := table.Title + "|" + strings.Join(table.Columns, "|")
	for _, row := range table.Rows {
		got += "\n" + strings.Join(row, "|")
	}
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestEachAttemptAndFateCountsOnce(t *testing.T) {
	b := newBooks(t)
	for url, findings := range map[string][]job.Finding{
		"watched": nil, "gone": {job.UnknownRelease, job.Gone}, "back": {job.Gone, job.CameBack}, "seen": {job.Gone, job.UnknownReturn}, "deleted": {job.Deleted},
	} {
		b.add(proposed(url, marker.Key(url), 3))
		b.settle(job.Resolution{URL: url, Merged: time.Now(), Findings: findings})
	}
	b.add(proposed("gone", "gone", 3)) // adopts that merge request
	b.add(job.Case{MergeRequestURL: "closed", Verdict: job.Verdict{Outcome: job.Draft}, InputTokens: 100, CachedTokens: 100})
	b.settle(job.Resolution{URL: "closed", Declined: true})
	b.add(job.Case{MergeRequestURL: "watched", Task: job.Task{Revision: &job.Revision{MergeRequest: 1}}, InputTokens: 300})
	b.add(job.Case{Verdict: job.Verdict{Outcome: job.IssueOnly}})
	b.add(job.Case{Phase: job.PhaseAbandoned, Verdict: job.Verdict{Outcome: job.Skipped}})
	b.add(job.Case{Phase: job.PhaseAbandoned, Verdict: job.Verdict{Outcome: job.Ready}})
	b.add(job.Case{Project: "blog", Model: "small", Phase: job.PhaseJudged, Verdict: job.Verdict{Outcome: job.Ready}})
	b.add(job.Case{Project: "unasked", Model: "small"})

	tables := b.read("shop", "blog").Tables()
	wantTable(t, tables[0], `By project|all|blog|shop
Attempts|11|1|10
  ready|6|0|6
  draft|1|0|1
  issue only|1|0|1
  skipped|1|0|1
  failed|1|0|1
  unfinished|1|1|0
Declined|1|0|1
Merged|5|0|5
  confirmed gone|1|0|1
  came back|1|0|1
Ready and ended|0|0|0
  merged unchanged|-|-|-
  merged after changes|-|-|-
  declined|-|-|-
Time to merge request|3.0 h|-|3.0 h
Cached|25%|-|25%
Cost|$12.00|$1.00|$11.00
Cost per merged fix|$2.40|-|$2.20`)
	tables[1].Rows = tables[1].Rows[:1]
	wantTable(t, tables[1], "By model|big|small\nAttempts|10|1")
}

func TestTheTimeIsTheMedianToEachErrorsFirstMergeRequest(t *testing.T) {
	b := newBooks(t)
	wantHours := func(want float64) {
		t.Helper()
		if got := *b.read("shop").Total.MedianSecondsToMergeRequest / 3600; got != want {
			t.Errorf("%v hours, want %v", got, want)
		}
	}
	b.add(job.Case{Phase: job.PhaseAbandoned, Task: job.Task{Error: job.TrackedError{Key: "a"}}})
	b.add(proposed("1", "a", 100))
	b.add(proposed("2", "b", 1))
	b.add(proposed("3", "c", 4))
	wantHours(4)
	b.add(proposed("4", "d", 2))
	wantHours(3)

	afterReturn := proposed("5", "e", 500)
	afterReturn.Task.Earlier = &job.EarlierFix{}
	b.add(afterReturn)
	b.add(proposed("forced", "b", 500))
	wantHours(3)
}

func TestWithNothingToGoByAFigureIsNull(t *testing.T) {
	figures := newBooks(t).read("shop")
	figures.Counts = nil
	got, err := json.Marshal(figures)
	const want = `{"total":{"name":"all","attempts":0,"outcomes":{"ready":0,"draft":0,"issue_only":0,"skipped":0,"failed":0,"unfinished":0},` +
		`"merged":0,"declined":0,"confirmed_gone":0,"came_back":0,"ready_ended":{"merged_unchanged":0,"merged_after_changes":0,"declined":0,"unchanged_share":null},"median_seconds_to_merge_request":null,"cached_share":null,` +
		`"cost_usd":0,"usd_per_merged_fix":null},"projects":[],"models":[],"counts":null}`
	if err != nil || string(got) != want || len(figures.Tables()) > 0 {
		t.Errorf("got %s, %v", got, err)
	}
}
