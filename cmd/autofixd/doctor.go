package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"autofixd/internal/job"
	"autofixd/internal/onboard/doctor"
	"autofixd/internal/text/phrase"
)

type doctorJSON struct {
	// OK means that nothing failed; there may be warnings.
	OK     bool          `json:"ok"`
	Checks []doctor.Line `json:"checks"`
}

func (a *app) doctorCommand() *cobra.Command {
	var project string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Try everything that a night needs",
		Long: "Try everything that a night needs, and say how to mend what fails. It writes to no service,\n" +
			"calls no model, and is safe while a run is going.\n\n" +
			"Exit codes: 0 nothing failed, warnings aside; 1 something failed; 2 bad usage or config.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.doctor(command.Context(), project) },
	}
	command.Flags().StringVar(&project, "project", "", "only the project of this `NAME`")
	a.addJSONFlag(command)
	return command
}

func (a *app) doctor(ctx context.Context, name string) error {
	var lines []doctor.Line
	shared := doctor.Sheet{Add: func(line doctor.Line) {
		// Models often share a key, and so its failure.
		if ctx.Err() != nil || slices.ContainsFunc(lines, func(old doctor.Line) bool {
			return old.Project == line.Project && old.Text == line.Text
		}) {
			return
		}
		lines = append(lines, line)
		if !a.asJSON {
			_ = a.say(a.stdout, line.String())
		}
	}}
	if !shared.Failed("config", a.loadForDoctor()) {
		projects, err := a.selected(name)
		if err != nil {
			return err
		}
		doctor.Examine(ctx, a.wiring(), projects, shared.Add, func(project string) {
			if !a.asJSON && ctx.Err() == nil {
				_ = a.say(a.stdout, "\nProject "+project)
			}
		})
	}
	if ctx.Err() != nil {
		return &job.Problem{Cause: "doctor was stopped before its end"}
	}
	return a.concludeDoctor(lines)
}

func (a *app) loadForDoctor() error {
	if _, err := os.Lstat(a.configPath); errors.Is(err, os.ErrNotExist) {
		return badUsage("there is no config at "+a.configPath,
			"Run `autofixd init` in a clone of your project, or name the file with --config.")
	}
	return a.load()
}

func (a *app) concludeDoctor(lines []doctor.Line) error {
	var failures []error
	warnings := 0
	for _, line := range lines {
		switch line.Status {
		case doctor.Failure:
			failures = append(failures, line.Err)
		case doctor.Warning:
			warnings++
		}
	}
	tally := phrase.Count(len(failures), "failure") + ", " + phrase.Count(warnings, "warning")
	next := "Next: `autofixd run --dry-run`, which pays for model calls and opens nothing."
	if len(failures) > 0 {
		next = "Follow each →, and run `autofixd doctor` again."
	}
	err := a.print(doctorJSON{len(failures) == 0, lines}, fmt.Sprintf("\n%s. %s", tally, next))
	if err != nil || len(failures) == 0 {
		return err
	}
	return summarised{
		&job.Problem{
			Kind: job.KindOf(job.Worst(failures)), Cause: "doctor found " + phrase.Count(len(failures), "failure"),
		},
	}
}
