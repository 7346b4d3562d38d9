package state_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/state/outbox"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/richtext"
)

// format1 opens what the first release wrote. The dump is never edited: a later
// format brings a migration and a dump of its own.
func format1(t *testing.T) (store *state.Store, dir string) {
	dir = t.TempDir()
	execute(dir, string(must.Get(os.ReadFile("testdata/format1.sql"))))
	return open(t, dir, noon), dir
}

func TestFormat1OpensWhole(t *testing.T) {
	store, dir := format1(t)
	ctx := t.Context()
	expect.Equal(t, "runs", must.Get(store.Runs(ctx, 9)), []state.Run{{
		ID: 1, StartedBy: "schedule", DryRun: true, Status: state.Finished, Started: noon(), Ended: noon(),
		Cost: job.Dollars(0.25), Summary: "shop: no errors", Dir: filepath.Join(dir, "runs", "1"),
	}})
	expect.Equal(t, "events", must.Get(store.Events(ctx, 1, 0)), []progress.Event{
		{Number: 1, Time: noon(), Project: "shop", Task: "SHOP-1", Kind: progress.Step, Text: "Fixing"},
		{Number: 2, Time: noon(), Kind: progress.Usage, Usage: &job.Usage{Model: "grok", InputTokens: 30, CachedTokens: 20, OutputTokens: 10, Cost: job.Dollars(0.25)}},
	})
	expect.Equal(t, "spent", must.Get(store.SpentToday(ctx, time.UTC)), job.Dollars(0.25))
	expect.Equal(t, "schedule", must.Get(store.Checkpoint(ctx, state.ScheduleCheckpoint)), noon())
	expect.Equal(t, "window", must.Get(store.Checkpoint(ctx, state.WindowCheckpoint("shop"))), noon().Add(-time.Hour))
	expect.Equal(t, "authors", must.Get(store.Authors(ctx, "shop")), []string{"new-bot", "old-bot"})
	expect.Equal(t, "the stop", must.Get(store.AskedToStop(ctx, 1)), true)
	expect.Equal(t, "letters", must.Get(store.TakeFromOutbox(ctx, time.Minute)), []outbox.Entry{{ID: "run/1", To: outbox.ToBot, Channel: "3", Due: noon(), Tries: 2, Message: richtext.Message{
		Lines: []richtext.Line{{Spans: []richtext.Span{{Text: "Ready", Style: richtext.Strong, URL: "https://forge.test/1"}}, Detail: true}},
		Log:   "tail", Buttons: []richtext.Button{{Label: "Fix", Action: job.FixIt, Report: "abc"}},
	}}})
	expect.Equal(t, "leased letters", len(must.Get(store.TakeFromOutbox(ctx, time.Minute))), 0)
	expect.Equal(t, "bug reports", must.Get(store.BugReports(ctx)), []job.BugReport{{
		ID: "abc", Project: "shop", Person: "4", Channel: "3", Text: "The total is wrong", Made: noon(), Phase: job.ReportMatched, Match: "sentry.io/acme/1", Tries: 1, Next: noon(),
		Trial: job.Trial{MergeRequest: 7, URL: "https://forge.test/7", Commit: "c0ffee", Answer: job.ItWorks, Answers: 2, Noted: 1},
	}})
	expect.Equal(t, "results", must.Get(store.Results(ctx, 1)), []job.Case{{ID: "abc", Project: "shop", Verdict: job.Verdict{Outcome: job.Ready}}})
	expect.Equal(t, "waiting", must.Get(store.Waiting(ctx, "shop")), []job.Waiting{{Title: "Fix it", URL: "https://forge.test/7", Draft: true, Reviewers: []string{"lead"}, Since: noon()}})
	expect.Equal(t, "fate", must.Get(store.Resolutions(ctx, "shop"))["https://forge.test/7"], job.Resolution{
		URL: "https://forge.test/7", Declined: true, Merged: noon(), Recalled: true, Findings: []job.Finding{job.UnknownRelease, job.Gone, job.CameBack}, ToldIn: 1,
		Back: []job.Sighting{{Key: "sentry.io/acme/1", URL: "https://sentry.test/1", Time: noon(), Release: "v2"}}, Retried: []marker.Key{"sentry.io/acme/2"},
	})
	expect.Equal(t, "the next run", must.Get(store.StartRun(ctx, "cli", false)).ID, 2)

	var stages []job.Phase
	for _, c := range must.Get(store.Cases(ctx, "shop")) {
		stages = append(stages, c.Phase)
		expect.Equal(t, "words that code compares",
			[]any{c.Verdict.Outcome, c.Verdict.Reasons[0].Code, c.Verdict.Evidence.Checks[0].After, c.Task.Error.Level, c.Task.Sites[0].Drift},
			[]any{job.Draft, job.LintFailed, job.StatusPassed, job.LevelFatal, job.DriftMoved})
		if c.Phase.Resumable() {
			expect.Equal(t, "patch", c.Fix.Change.Patch, []byte("\x00\xff"))
			expect.Equal(t, "objects", must.Get(store.Objects(ctx, c.ID)), []byte("PACK\x00"))
		}
	}
	expect.Equal(t, "stages", stages, []job.Phase{job.PhaseFixing, job.PhaseFixed, job.PhaseJudged, job.PhasePublished, job.PhaseAbandoned})
}

func TestNoFieldOfAFormat1CaseIsLost(t *testing.T) {
	store, _ := format1(t)
	released := t.TempDir()
	execute(released, string(must.Get(os.ReadFile("testdata/format1.sql"))))
	db := must.Get(sql.Open("sqlite", filepath.Join(released, state.DatabaseFile)))
	defer db.Close()
	for _, c := range must.Get(store.Cases(t.Context(), "shop")) {
		var stored []byte
		must.Do(db.QueryRow(`SELECT document FROM cases WHERE id = ?`, c.ID).Scan(&stored))
		now := leaves(must.Get(json.Marshal(c)))
		for _, leaf := range leaves(stored) {
			if !slices.Contains(now, leaf) {
				t.Errorf("the %s case loses %s", c.Phase, leaf)
			}
		}
	}
}

// leaves lists a JSON document's values, each with its path.
func leaves(document []byte) (all []string) {
	var walk func(path string, node any)
	walk = func(path string, node any) {
		switch node := node.(type) {
		case map[string]any:
			for key, child := range node {
				walk(path+"."+key, child)
			}
		case []any:
			for i, child := range node {
				walk(fmt.Sprintf("%s[%d]", path, i), child)
			}
		default:
			all = append(all, fmt.Sprintf("%s=%v", path, node))
		}
	}
	var root any
	must.Do(json.Unmarshal(document, &root))
	walk("", root)
	return all
}

// fullCase has a value in every field, also in one that is added tomorrow.
func fullCase(t *testing.T, stage job.Phase) *job.Case {
	var c job.Case
	fill(t, reflect.ValueOf(&c).Elem(), "Case")
	c.Project, c.Phase, c.Task.Revision = "shop", stage, nil
	return &c
}

func fill(t *testing.T, value reflect.Value, name string) {
	switch kind := value.Kind(); {
	case name == "Reason.Repairable": // it matters only while the fixer's conversation lasts
	case name == "Reason.Objection": // likewise; the reason's detail shows the test
	case name == "Reason.Transient": // it is read as the attempt ends, and Case.Interrupted keeps the result
	case name == "Task.Background", name == "Occurrence.TraceID": // only the first prompt needs them
	case name == "Task.Lessons", name == "Task.Changelog", name == "TrackedError.Assignee": // each run reads them anew
	case name == "Task.Grouped": // Case.Others holds them
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(noon()))
	case value.Type() == reflect.TypeFor[[]byte]():
		value.SetBytes([]byte("\x00\xff"))
	case kind == reflect.Struct:
		for i := range value.NumField() {
			field := value.Type().Field(i)
			if field.Tag.Get("json") == "" {
				t.Fatalf("%s.%s has no json tag, so renaming it would lose what is stored", value.Type(), field.Name)
			}
			fill(t, value.Field(i), value.Type().Name()+"."+field.Name)
		}
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(t, value.Elem(), name)
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(t, value.Index(0), name)
	case kind == reflect.String:
		value.SetString(name)
	case kind == reflect.Bool:
		value.SetBool(true)
	case value.CanInt():
		value.SetInt(int64(len(name)))
	case value.CanUint():
		value.SetUint(uint64(len(name)))
	default:
		t.Fatalf("teach this test to fill %s, a %s", name, kind)
	}
}

func TestACaseKeepsEveryFieldUntilItEnds(t *testing.T) {
	store, ctx := open(t, t.TempDir(), noon), t.Context()
	want := func(c *job.Case, objects []byte) {
		t.Helper()
		expect.Equal(t, string(c.Phase), *must.Get(store.Cases(ctx, "shop"))[0], *c)
		expect.Equal(t, "objects", must.Get(store.Objects(ctx, c.ID)), objects)
	}
	must.Do(store.SaveCase(ctx, fullCase(t, job.PhaseFixed), []byte("PACK")))
	want(fullCase(t, job.PhaseFixed), []byte("PACK"))
	must.Do(store.SaveCase(ctx, fullCase(t, job.PhaseJudged), nil))
	want(fullCase(t, job.PhaseJudged), []byte("PACK"))

	ended := fullCase(t, job.PhasePublished)
	must.Do(store.SaveCase(ctx, ended, nil))
	expect.Equal(t, "the caller's case", ended, fullCase(t, job.PhasePublished))
	ended.Task.Error.Latest, ended.Others[0].Latest, ended.Fix.Change.Patch = nil, nil, nil
	want(ended, nil)
	expect.Equal(t, "another project's cases", len(must.Get(store.Cases(ctx, "blog"))), 0)
}
