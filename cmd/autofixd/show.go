package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"autofixd/internal/run/progress"
	"autofixd/internal/state"
)

type transcriptJSON struct {
	recordJSON
	Events []progress.Event `json:"events"`
}

func (a *app) showCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "show RUN",
		Short: "Print a run's whole transcript; RUN is its number, or \"last\"",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return a.withStore(command.Context(), func(store *state.Store) error {
				return a.show(command.Context(), store, args[0])
			})
		},
	}
	a.addJSONFlag(command)
	return command
}

func (a *app) show(ctx context.Context, store *state.Store, name string) error {
	run, err := findRun(ctx, store, name)
	if err != nil {
		return err
	}
	events, err := store.Events(ctx, run.ID, 0)
	if err != nil {
		return err
	}
	if a.asJSON {
		return a.print(transcriptJSON{newRecordJSON(run), events}, "")
	}
	if err := a.say(a.stdout, fmt.Sprintf("Run %d, started %s, %s. Its files are in %s.", run.ID,
		a.localTime(run.Started), run.Status, run.Dir)); err != nil {
		return err
	}
	printer := a.printer(a.stdout)
	// Each diff is the whole change so far, so a task's last says it all.
	lastDiff := map[string]int64{}
	for _, event := range events {
		if event.Kind == progress.Diff {
			lastDiff[event.Scope()] = event.Number
		}
	}
	for _, event := range events {
		if event.Kind != progress.Diff || (event.Number == lastDiff[event.Scope()] && event.Text != "") {
			printer.Full(event)
		}
	}
	return nil
}

func findRun(ctx context.Context, store *state.Store, name string) (state.Run, error) {
	if id, err := strconv.ParseInt(name, 10, 64); err == nil {
		if run, found, err := store.Run(ctx, id); found || err != nil {
			return run, err
		}
	} else if name == "last" {
		runs, err := store.Runs(ctx, 1)
		if err != nil {
			return state.Run{}, err
		}
		if len(runs) > 0 {
			return runs[0], nil
		}
	}
	return state.Run{}, badUsage(fmt.Sprintf("there is no run %q", name), "`autofixd status` lists the latest runs.")
}
