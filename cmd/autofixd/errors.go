package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"autofixd/internal/config"
	"autofixd/internal/frontend"
	"autofixd/internal/job"
	"autofixd/internal/state"
	"autofixd/internal/text/clip"
)

type errorJSON struct {
	Project   string    `json:"project"`
	ShortID   string    `json:"short_id"`
	Level     job.Level `json:"level"`
	Title     string    `json:"title"`
	Culprit   string    `json:"culprit"`
	Users     int       `json:"users"`
	Events    int       `json:"events"`
	New       bool      `json:"new"`
	Rising    bool      `json:"rising"`
	LastSeen  time.Time `json:"last_seen"`
	Permalink string    `json:"permalink"`
}

func (a *app) errorsCommand() *cobra.Command {
	var project string
	var limit uint
	command := &cobra.Command{
		Use:   "errors",
		Short: "List Sentry's top errors by severity, then users affected; calls no model",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withStore(command.Context(), func(store *state.Store) error {
				return a.errors(command.Context(), store, project, int(limit))
			})
		},
	}
	command.Flags().StringVar(&project, "project", "", "only the project of this `NAME`")
	command.Flags().UintVar(&limit, "limit", 20, "list at most `N` errors; 0 lists all")
	a.addJSONFlag(command)
	return command
}

func (a *app) errors(ctx context.Context, store *state.Store, name string, limit int) error {
	projects, err := a.selected(name)
	if err != nil {
		return err
	}
	all, failures := a.wiring().CurrentErrors(store).Top(ctx, config.Names(projects))
	failure := job.Worst(failures)
	for _, other := range failures {
		if other != failure { //nolint:errorlint // the very same value, which exit prints
			_ = a.say(a.stderr, "autofixd: "+other.Error())
		}
	}
	if len(failures) == len(projects) {
		return failure
	}
	if err := a.printErrors(all, limit); err != nil {
		return err
	}
	return failure
}

func (a *app) printErrors(all []frontend.ProjectError, limit int) error {
	shown := all
	if limit > 0 {
		shown = all[:min(len(all), limit)]
	}
	list := []errorJSON{}
	rows := []string{"PROJECT\tID\tLEVEL\tUSERS\tEVENTS\tTITLE"}
	for _, e := range shown {
		list = append(list, errorJSON{
			e.Project, e.ShortID, e.Level, e.Title, e.Culprit, e.Users, e.Events, e.New, e.Rising, e.LastSeen,
			e.Permalink,
		})
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%d\t%d\t%s", e.Project, e.ShortID, clip.Line(string(e.Level), 10),
			e.Users, e.Events, clip.Line(e.Title, 90)))
	}
	text := table(rows)
	if len(all) == 0 {
		text = "No unresolved errors since the last run, or in the last day."
	} else if more := len(all) - len(shown); more > 0 {
		text += fmt.Sprintf("and %d more; --limit 0 lists all.", more)
	}
	return a.print(struct {
		Errors []errorJSON `json:"errors"`
		Total  int         `json:"total"`
	}{list, len(all)}, text)
}
