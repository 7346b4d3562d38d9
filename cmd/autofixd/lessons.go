package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"autofixd/internal/night/ledger"
	"autofixd/internal/state"
)

// lessonsJSON is what `lessons --json` prints. Scripts depend on these names.
type lessonsJSON struct {
	Lessons []ledger.Remembered `json:"lessons"`
}

func (a *app) lessonsCommand() *cobra.Command {
	var project, forget string
	command := &cobra.Command{
		Use:   "lessons",
		Short: "Show what the models are told of earlier reviews, or forget one item",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if err := refuseEmpty(command.Flags().Changed, [][2]string{{"forget", forget}}); err != nil {
				return err
			}
			return a.withStore(command.Context(), func(store *state.Store) error {
				if forget != "" {
					return a.forgetLesson(command.Context(), store, project, forget)
				}
				return a.showLessons(command.Context(), store, project)
			})
		},
	}
	command.Flags().StringVar(&project, "project", "", "only the project of this `NAME`")
	command.Flags().StringVar(&forget, "forget", "", "tell no model of the lesson with this `ID` again")
	a.addJSONFlag(command)
	return command
}

func (a *app) lessons(ctx context.Context, store *state.Store, only string) ([]ledger.Remembered, error) {
	projects, err := a.selected(only)
	if err != nil {
		return nil, err
	}
	all := []ledger.Remembered{}
	for _, project := range projects {
		own, err := ledger.LessonsOf(ctx, store, project.Name)
		if err != nil {
			return nil, err
		}
		all = append(all, own...)
	}
	return all, nil
}

func (a *app) showLessons(ctx context.Context, store *state.Store, only string) error {
	all, err := a.lessons(ctx, store, only)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return a.print(lessonsJSON{all}, "Nothing is remembered. Runs learn from reviewers' comments and commits.")
	}
	var text strings.Builder
	for _, one := range all {
		fmt.Fprintf(&text, "%s  %s\n          %s, %s: %s\n", one.ID, one.Text, one.Project, one.Outcome, one.URL)
	}
	return a.print(lessonsJSON{all}, text.String()+"\n`autofixd lessons --forget ID` forgets one.")
}

func (a *app) forgetLesson(ctx context.Context, store *state.Store, only, id string) error {
	all, err := a.lessons(ctx, store, only)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(one ledger.Remembered) bool { return strings.EqualFold(one.ID, id) })
	if at < 0 {
		return badUsage(fmt.Sprintf("no lesson has the id %q", id), "`autofixd lessons` lists them.")
	}
	if err := store.SetCheckpoint(ctx, ledger.Forgetting(all[at].ID), a.now()); err != nil {
		return err
	}
	return a.print(lessonsJSON{all[at : at+1]}, "Forgotten: "+all[at].Text)
}
