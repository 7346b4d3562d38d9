package main

import (
	"context"
	"fmt"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/onboard"
	"autofixd/internal/onboard/doctor"
	"autofixd/internal/run/progress"
)

// verifiedJSON is nil without --verify.
type verifiedJSON struct {
	onboard.Trial
	CostUSD float64 `json:"cost_usd"`
	// Proposed is the YAML of other commands than those of a config that exists.
	Proposed string `json:"proposed,omitempty"`
}

func (a *app) verifyWritten(
	ctx context.Context, start onboard.Starter, plan *onboard.Plan, flags initFlags,
) (*verifiedJSON, error) {
	a.config = nil // it was loaded before the file was there
	if err := a.load(); err != nil {
		return nil, err
	}
	keep := func(recipe onboard.Recipe) error {
		next := *plan
		next.Recipe = recipe
		if err := start.Rewrite(next); err != nil {
			return err
		}
		*plan = next
		return nil
	}
	return a.verify(ctx, start, a.config.Projects[0], plan.Recipe, flags, keep)
}

// verifyExisting prints what it would change, since the config is the user's now.
func (a *app) verifyExisting(ctx context.Context, start onboard.Starter, name string, flags initFlags) error {
	if err := a.load(); err != nil {
		return err
	}
	projects, err := a.selected(name)
	if err != nil {
		return err
	}
	if len(projects) > 1 {
		return badUsage("the config has several projects",
			"Choose with --name: "+strings.Join(config.Names(projects), ", ")+".")
	}
	recipe, err := start.Configured(ctx, projects[0])
	if err != nil {
		return err
	}
	var proposed string
	rounds := 0
	verified, err := a.verify(ctx, start, projects[0], recipe, flags, func(better onboard.Recipe) (err error) {
		if rounds++; rounds > 1 {
			proposed, err = better.YAML()
		}
		return err
	})
	if err != nil {
		return err
	}
	verified.Proposed = proposed
	text := verified.describe()
	if proposed != "" {
		text += fmt.Sprintf("%s is unchanged. Put these in place of its commands:\n\n%s", a.configPath, proposed)
	}
	report := struct {
		Verified  *verifiedJSON  `json:"verified"`
		Container *containerJSON `json:"container,omitempty"`
	}{Verified: verified}
	if flags.container {
		if report.Container, err = a.writeContainer(ctx, start, nil); err != nil {
			return err
		}
	}
	if err := a.print(report, text+report.Container.describe()); err != nil {
		return err
	}
	return verified.failure()
}

func (a *app) verify(
	ctx context.Context, start onboard.Starter, project config.Project, recipe onboard.Recipe,
	flags initFlags, keep func(onboard.Recipe) error,
) (*verifiedJSON, error) {
	ctx = progress.WithRecorder(ctx, func(event progress.Event) {
		if event.Kind == progress.Step || event.Kind == progress.Info || event.Kind == progress.Warning {
			_ = a.say(a.stderr, event.Text)
		}
	})
	approve := func(script string) bool {
		_ = a.say(a.stderr,
			"\nThis runs in the sandbox, with a network:\n    "+strings.ReplaceAll(script, "\n", "\n    "))
		if flags.yes {
			return true
		}
		answer, err := start.Ask("Run it? [y/N] ")
		return err == nil && strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y")
	}
	recipe, cost, err := start.Verify(ctx, onboard.Verification{
		Wiring: a.wiring(), Project: project, Approve: approve, Keep: keep,
		Show: func(line doctor.Line) { _ = a.say(a.stderr, line.String()) },
	}, recipe)
	if err != nil {
		return nil, err
	}
	return &verifiedJSON{Trial: *recipe.Tried, CostUSD: cost.USD()}, nil
}

func (v *verifiedJSON) describe() (text string) {
	if v == nil {
		return ""
	}
	text = "The commands pass in the sandbox.\n"
	if !v.Passes {
		text = "The commands do NOT pass in the sandbox:\n  " + strings.Join(v.Faults, "\n  ") + "\n"
	}
	if v.CostUSD > 0 {
		text += fmt.Sprintf("The model cost %s.\n", job.Dollars(v.CostUSD))
	}
	return text + "\n"
}

func (v *verifiedJSON) failure() error {
	if v == nil || v.Passes {
		return nil
	}
	return summarised{&job.Problem{Cause: "the commands do not pass"}}
}
