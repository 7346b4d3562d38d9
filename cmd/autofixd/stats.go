package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autofixd/internal/frontend/stats"
	"autofixd/internal/state"
)

func (a *app) statsCommand() *cobra.Command {
	var project string
	command := &cobra.Command{
		Use:   "stats",
		Short: "Count what the fixes have come to and what they cost, by project and model",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return a.withStore(command.Context(), func(store *state.Store) error {
				return a.stats(command.Context(), store, project)
			})
		},
	}
	command.Flags().StringVar(&project, "project", "", "only the project of this `NAME`")
	a.addJSONFlag(command)
	return command
}

func (a *app) stats(ctx context.Context, store *state.Store, only string) error {
	projects, err := a.selected(only)
	if err != nil {
		return err
	}
	var names []string
	for _, project := range projects {
		names = append(names, project.Name)
	}
	figures, err := stats.Read(ctx, store, names)
	if err != nil {
		return err
	}
	if figures.Total.Attempts == 0 {
		return a.print(figures, "There has been no attempt yet. Dry runs do not count.")
	}
	var text strings.Builder
	for _, each := range figures.Tables() {
		rows := []string{strings.ToUpper(each.Title) + "\t" + strings.Join(each.Columns, "\t")}
		for _, row := range each.Rows {
			rows = append(rows, strings.Join(row, "\t"))
		}
		text.WriteString(table(rows) + "\n")
	}
	return a.print(figures, text.String()+strings.Join(figures.Counts, "\n"))
}
