package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/state"
)

func (b bench) scale(ctx context.Context) error {
	var failed error
	for _, each := range []struct {
		what  string
		usual int
		set   func(*team, int)
	}{
		{"files", 1000, func(t *team, n int) { t.files = n }},
		{"errors", 100, func(t *team, n int) { t.files, t.errors = 100, n }},
		{"projects", 1, func(t *team, n int) { t.files, t.projects = 100, n }},
		{"past runs", 30, func(t *team, n int) { t.files, t.pastRuns = 100, n }},
	} {
		sized := func(size int) side {
			team := usualTeam()
			each.set(&team, size)
			return func() (got sample, err error) {
				err = b.inWorld(ctx, team, func(w *world) error {
					err = w.addPast(ctx)
					if err == nil {
						got, err = w.night(ctx)
					}
					return err
				})
				return got, err
			}
		}
		got, err := b.inTurn(sized(10*each.usual), sized(each.usual))
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("%s: %w", each.what, err))
			continue
		}
		what := fmt.Sprintf("%d %s against %d", 10*each.usual, each.what, each.usual)
		compareTimes(what, got[0], got[1], 12)
		compareMemory(what, got[0], got[1], 12)
	}
	return failed
}

func (w *world) withStore(ctx context.Context, use func(*state.Store) error) error {
	store, err := state.Open(ctx, filepath.Join(w.dir, "data"), time.Now)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// addPast runs one real night, and records it again under other errors for each further run.
func (w *world) addPast(ctx context.Context) error {
	if w.pastRuns == 0 {
		return nil
	}
	if _, err := w.night(ctx); err != nil {
		return err
	}
	return w.withStore(ctx, func(store *state.Store) error {
		cases, err := store.Cases(ctx, projectName(0))
		if err != nil {
			return err
		}
		for n := 1; n < w.pastRuns; n++ {
			run, err := store.StartRun(ctx, "schedule", false)
			if err != nil {
				return err
			}
			past := *cases[0]
			past.ID, past.ToldIn = fmt.Sprint(past.ID, n), run.ID
			past.Task.Error.Key += marker.Key(fmt.Sprint("0", n))
			err = errors.Join(store.SaveCase(ctx, &past, nil), store.AddSpending(ctx, run.ID, job.Usage{}),
				store.EndRun(ctx, run, state.Finished, "One fix is ready."))
			if err != nil {
				return err
			}
		}
		// The measured night is to see the same errors as the first.
		return store.SetCheckpoint(ctx, state.WindowCheckpoint(projectName(0)), time.Now().Add(-24*time.Hour))
	})
}
