package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"autofixd/internal/config"
	"autofixd/internal/daemon"
	"autofixd/internal/daemon/schedule"
	"autofixd/internal/frontend"
	"autofixd/internal/job"
	"autofixd/internal/state"
	"autofixd/internal/text/clip"
	"autofixd/internal/wiring"
)

const runsListed = 10

type statusJSON struct {
	// Serving is whether a healthy scheduler is at work on this data folder.
	Serving       bool                `json:"serving"`
	NextRun       time.Time           `json:"next_run"`
	Running       bool                `json:"running"`
	Step          string              `json:"step"`
	SpentTodayUSD float64             `json:"spent_today_usd"`
	Agents        []wiring.AgentState `json:"agents"`
	Runs          []recordJSON        `json:"runs"`
	// Errors has the state of each that autofixd has worked on, the newest first.
	Errors job.Standings   `json:"errors"`
	Holds  []frontend.Hold `json:"holds"`
}

type recordJSON struct {
	state.Run
	CostUSD float64 `json:"cost_usd"`
}

func newRecordJSON(run state.Run) recordJSON { return recordJSON{run, run.Cost.USD()} }

func (a *app) statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what is running, each error's state, the latest runs and the last summary",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withStore(command.Context(), func(store *state.Store) error {
				return a.status(command.Context(), store)
			})
		},
	}
	a.addJSONFlag(command)
	return command
}

func (a *app) status(ctx context.Context, store *state.Store) error {
	when, err := schedule.Parse(a.config.Schedule, a.config.Location)
	if err != nil {
		return err
	}
	runs, err := store.Runs(ctx, runsListed)
	if err != nil {
		return err
	}
	spent, err := store.SpentToday(ctx, a.config.Location)
	if err != nil {
		return err
	}
	outlook, err := frontend.ReadOutlook(ctx, store, config.Names(a.config.Projects), a.now())
	if err != nil {
		return err
	}
	status := statusJSON{
		Errors: append(job.Standings{}, outlook.Standings.Current()...), Holds: outlook.Holds,
		Serving: daemon.HeartbeatIn(a.config.DataDir).Check(a.now()) == nil, NextRun: when.Next(a.now()),
		Running: len(runs) > 0 && runs[0].Status == state.Running, SpentTodayUSD: spent.USD(),
		Agents: a.wiring().AgentStates(), Runs: []recordJSON{},
	}
	for _, run := range runs {
		status.Runs = append(status.Runs, newRecordJSON(run))
	}
	var text strings.Builder
	if status.Running {
		step, err := store.LastStep(ctx, runs[0].ID)
		if err != nil {
			return err
		}
		status.Step = step.Scope() + step.Text
		fmt.Fprintf(&text, "Run %d is going. %s\n", runs[0].ID, status.Step)
	} else {
		fmt.Fprintln(&text, "No run is going.")
	}
	if status.Serving {
		fmt.Fprintf(&text, "The next run is at %s.\n", a.localTime(status.NextRun))
	} else {
		fmt.Fprintf(&text, "No scheduler is running; `autofixd serve` would next run at %s.\n",
			a.localTime(status.NextRun))
	}
	for _, agent := range status.Agents {
		fmt.Fprintln(&text, agent)
	}
	fmt.Fprintf(&text, "Spent today: %s.\n\n%s%s", spent, listStandings(status), a.listRuns(runs))
	return a.print(status, text.String())
}

// listStandings has all that needs a person, and the latest of the rest.
func listStandings(status statusJSON) string {
	const titleWidth = 60
	rows, notes := []string{"ERROR\tSTATE\tTITLE\tLINK"}, ""
	for i, one := range status.Errors {
		if i >= runsListed && !one.NeedsAPerson() {
			continue
		}
		rows = append(rows, strings.Join([]string{
			cmp.Or(one.Name, one.Project), one.Caption(), clip.Line(one.Title, titleWidth), cmp.Or(one.MergeRequestURL, one.IssueURL),
		}, "\t"))
		if one.BeforeDeploy != "" {
			notes += fmt.Sprintf("Before you deploy %s, in the model's words: %s\n", one.Name, clip.Line(one.BeforeDeploy, 500))
		}
	}
	for _, hold := range status.Holds {
		notes += fmt.Sprintf("Held up in run %d: %s\n", hold.Run, clip.Line(hold.Text, 500))
	}
	if len(rows) > 1 {
		notes = table(rows) + notes
	}
	if notes == "" {
		return ""
	}
	return notes + "\n"
}

// listRuns is a table of runs, followed by the newest summary.
func (a *app) listRuns(runs []state.Run) string {
	if len(runs) == 0 {
		return "There has been no run yet. Try `autofixd run --dry-run`."
	}
	rows := []string{"RUN\tSTARTED\tBY\tSTATUS\tCOST"}
	summary := ""
	for _, run := range runs {
		status := string(run.Status)
		if run.DryRun {
			status += " (dry)"
		}
		rows = append(rows,
			fmt.Sprintf("%d\t%s\t%s\t%s\t%s", run.ID, a.localTime(run.Started), run.StartedBy, status, run.Cost))
		if summary == "" {
			summary = run.Summary
		}
	}
	return table(rows) + "\n" + summary
}
