package state_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
)

func at(text string) time.Time { return must.Get(time.Parse(time.RFC3339, text)) }

func noon() time.Time { return at("2030-01-01T12:00:00Z") }

func open(t *testing.T, dir string, now func() time.Time) *state.Store {
	store := must.Get(state.Open(t.Context(), dir, now))
	t.Cleanup(func() { _ = store.Close() })
	return store
}

// execute runs SQL behind the store's back.
func execute(dir, statements string) {
	db := must.Get(sql.Open("sqlite", filepath.Join(dir, state.DatabaseFile)))
	defer db.Close()
	must.Get(db.Exec(statements))
}

func TestAnyFolderNameHoldsAPrivateDatabase(t *testing.T) {
	for _, name := range []string{"my data", "what?mode=memory", "no#1", "100%", "a%2Fb", "é[1]"} {
		parent := t.TempDir()
		dir := filepath.Join(parent, name)
		must.Do(open(t, dir, noon).SetCheckpoint(t.Context(), state.ScheduleCheckpoint, noon()))
		mark := must.Get(open(t, dir, noon).Checkpoint(t.Context(), state.ScheduleCheckpoint))
		file := must.Get(os.Stat(filepath.Join(dir, state.DatabaseFile)))
		if !mark.Equal(noon()) || file.Size() == 0 || file.Mode().Perm() != 0o600 || len(must.Get(os.ReadDir(parent))) != 1 {
			t.Errorf("%s: mark %s in %d bytes with mode %s", name, mark, file.Size(), file.Mode())
		}
	}
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir, noon)
	execute(dir, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
	_, err := state.Open(t.Context(), dir, noon)
	expect.Failure(t, err, job.Misconfigured, dir, "newer autofixd", "format 9999")
}

func TestADamagedDatabaseIsNamedAndCanBeMovedAway(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"overwritten": func([]byte) []byte { return []byte(strings.Repeat("not a database\n", 100)) },
		"cut short":   func(whole []byte) []byte { return whole[:len(whole)/2] },
	} {
		t.Run(name, func(t *testing.T) {
			dir, now := t.TempDir(), noon()
			path := filepath.Join(dir, state.DatabaseFile)
			store := open(t, dir, noon)
			must.Get(store.SaveFile(must.Get(store.StartRun(t.Context(), "cli", false)), "fix.patch", []byte("old")))
			must.Do(store.Close())
			must.Do(os.WriteFile(path, damage(must.Get(os.ReadFile(path))), 0o600))
			_, err := state.Open(t.Context(), dir, noon)
			expect.Failure(t, err, job.Refused, path+" is damaged", "move it away")

			must.Do(os.Rename(path, path+".bad"))
			store = open(t, dir, noon)
			must.Get(store.StartRun(t.Context(), "cli", false))
			patches := func() []string { return must.Get(filepath.Glob(filepath.Join(dir, "runs", "*", "fix.patch"))) }
			must.Do(store.Prune(t.Context(), now))
			if kept := patches(); len(kept) != 1 || !strings.Contains(kept[0], "1.before-") {
				t.Errorf("the old run's patch is at %v", kept)
			}
			if must.Do(store.Prune(t.Context(), now.Add(time.Hour))); len(patches()) != 0 {
				t.Error("the old run's folder is never pruned")
			}
		})
	}
}

func TestAnUnreadableCaseIsDamage(t *testing.T) {
	dir := t.TempDir()
	store := open(t, dir, noon)
	execute(dir, `INSERT INTO cases (id, project, document) VALUES ('a', 'shop', '{"id":')`)
	_, err := store.Cases(t.Context(), "shop")
	expect.Failure(t, err, job.Refused, "is damaged")
}

func TestTheLockAdmitsOneRun(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	first, second := open(t, dir, noon), open(t, dir, noon)
	unlock := must.Get(first.TryLock(ctx, ""))
	must.Get(first.StartRun(ctx, "cli", false))
	status := func() state.RunStatus { return must.Get(second.Runs(ctx, 1))[0].Status }
	if _, err := second.TryLock(ctx, ""); !errors.Is(err, state.ErrLocked) || status() != state.Running {
		t.Errorf("beside a run that is %s: %v", status(), err)
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	if _, err := second.Lock(stopped); !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped wait gave %v", err)
	}
	time.AfterFunc(10*time.Millisecond, unlock)
	must.Get(second.Lock(ctx))()
	if status() != state.Interrupted {
		t.Errorf("a run that let go of the lock without ending is %s", status())
	}
}

func TestSpentTodayCountsTheLocalDate(t *testing.T) {
	for _, day := range []struct{ name, zone, start, end string }{
		{"23 hours", "Europe/Berlin", "2024-03-31T00:00:00+01:00", "2024-04-01T00:00:00+02:00"},
		{"25 hours", "Europe/Berlin", "2024-10-27T00:00:00+02:00", "2024-10-28T00:00:00+01:00"},
		{"no midnight", "America/Santiago", "2024-09-08T01:00:00-03:00", "2024-09-09T00:00:00-03:00"},
		{"two midnights", "Asia/Amman", "2021-10-29T00:00:00+03:00", "2021-10-30T00:00:00+02:00"},
	} {
		var now time.Time
		store := open(t, t.TempDir(), func() time.Time { return now })
		start, last := at(day.start), at(day.end).Add(-time.Second)
		// The last two were spent under a clock that was ahead.
		for i, spent := range []time.Time{start, last, start.Add(-time.Second), at(day.end), start.AddDate(1, 0, 0)} {
			now = spent
			must.Do(store.AddSpending(t.Context(), 1, job.Usage{Cost: 1 << i}))
		}
		for _, now = range []time.Time{start, last} {
			if got := must.Get(store.SpentToday(t.Context(), must.Get(time.LoadLocation(day.zone)))); got != 0b11 {
				t.Errorf("a day with %s, at %s: counted %05b", day.name, now, int64(got))
			}
		}
	}
}

func TestTranscriptHidesSecretsAndIsReadFromACursor(t *testing.T) {
	const secret = "hunter2hunter2"
	store, ctx := open(t, t.TempDir(), noon), t.Context()
	run := must.Get(store.StartRun(ctx, "cli", false))
	transcript := must.Get(store.OpenTranscript(run, redact.NewScrubber(redact.NewSecret("TOKEN", secret))))
	stopped, stop := context.WithCancel(ctx)
	stop()
	var written []progress.Event
	for _, event := range []progress.Event{
		{Kind: progress.Step, Project: "shop", Task: "SHOP-1", Text: "Using " + secret},
		{Kind: progress.Output, Text: strings.Repeat(secret+"-", 50_000)},
		{Kind: progress.Info, Text: "a\x00\x1b[2J\n2030-01-01T12:00:00Z step    forged"},
	} {
		written = append(written, transcript.Write(stopped, event))
	}
	must.Do(transcript.Close())

	for cursor := range len(written) + 1 {
		if got := must.Get(store.Events(ctx, run.ID, int64(cursor))); !slices.Equal(got, written[cursor:]) {
			t.Errorf("after %d come %d events, not as they were written", cursor, len(got))
		}
	}
	if long := written[1].Text; len(long) > 300<<10 || strings.Contains(long, "ter2") || must.Get(store.LastStep(ctx, run.ID)) != written[0] {
		t.Errorf("%d bytes of output: %.40q", len(long), long)
	}
	want := "2030-01-01T12:00:00Z step    shop SHOP-1: Using [secret]\n" +
		"2030-01-01T12:00:00Z note    a\\x00\\x1b[2J\n    2030-01-01T12:00:00Z step    forged\n"
	if got := string(must.Get(os.ReadFile(filepath.Join(run.Dir, state.LogFile)))); got != want {
		t.Errorf("the log is %q", got)
	}
}
