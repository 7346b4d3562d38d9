package main

import (
	"context"
	"path/filepath"
	"slices"

	"autofixd/internal/attempt"
	"autofixd/internal/config"
	"autofixd/internal/fixer"
	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/verify/guard"
	"autofixd/internal/verify/review"
	"autofixd/internal/workspace"
	"autofixd/prompts"
)

// workshop wires the steps of an attempt, which can be done only once the base
// commit is known.
type workshop struct {
	app         *app
	settings    config.Project
	prompts     *prompts.Set
	models      models
	confinement sandbox.Report
	// adjust, if set, has the last word on the workspace.
	adjust func(*workspace.Settings)
}

func (w workshop) root() string { return filepath.Join(w.app.config.WorkDir, w.settings.Name) }

func (w workshop) prepare(ctx context.Context, mirror *vcs.Mirror, base job.Base) (attempt.Attempt, error) {
	for _, cost := range w.confinement.Costs {
		job.Record(ctx, job.Event{Kind: job.EventWarning, Text: cost})
	}
	project, limits := w.settings, w.settings.Limits
	tree, err := mirror.Tree(base.Commit)
	if err != nil {
		return attempt.Attempt{}, err
	}
	prepared, err := w.setUp(ctx, mirror, base)
	if err != nil {
		return attempt.Attempt{}, err
	}
	checks := w.checks()
	checks.Missing = prepared.Missing()
	for _, missing := range checks.Missing {
		job.Recordf(ctx, job.EventWarning, "%s", missing)
	}
	verifier, err := verify.New(ctx, prepared, tree, mirror, base, checks)
	if err != nil {
		return attempt.Attempt{}, err
	}
	rules := guard.New(guard.Rules{
		Protected: project.Protected, Unprotected: project.Unprotected, MaxFiles: limits.ChangedFiles, MaxLines: limits.ChangedLines,
		Scripts: slices.DeleteFunc(guard.Scripts(project.Commands()), verifier.IsTestFile),
	}, w.app.scrubber, mirror)
	return attempt.Attempt{
		OpenCopy:  func(ctx context.Context, branch string) (attempt.Copy, error) { return prepared.Open(ctx, branch) },
		OpenFixer: w.openFixer,
		Briefing: attempt.Briefing{
			Prompts: w.prompts, Source: tree, NearestTest: verifier.NearestTest,
			Commands: project.Commands(), Services: project.Services, Rules: rules.Describe(),
		},
		Checks: attempt.Checks{
			Guard: rules, Verifier: verifier,
			Reviewer: review.Reviewer{Model: w.models.review, Prompts: w.prompts, Blobs: mirror, Source: tree},
		},
		Missing: checks.Missing, Repairs: limits.Repairs,
	}, nil
}

func (w workshop) setUp(ctx context.Context, mirror *vcs.Mirror, base job.Base) (*workspace.Prepared, error) {
	project := w.settings
	credentials, err := w.app.config.Credentials(project)
	if err != nil {
		return nil, err
	}
	settings := workspace.Settings{
		Root: w.root(), Commands: project.Commands(), Env: project.Env, Services: project.Services, Timeout: project.Limits.CheckTimeout,
		Mode: sandbox.Mode(project.Sandbox.Mode), Read: project.Sandbox.Read, Deny: w.app.config.PrivatePaths(),
		Credentials: workspace.Credentials(credentials),
	}
	if w.adjust != nil {
		w.adjust(&settings)
	}
	if err := w.admitAgent(&settings); err != nil {
		return nil, err
	}
	return workspace.Prepare(ctx, mirror, base, settings)
}

func (w workshop) checks() verify.Settings {
	project := w.settings
	return verify.Settings{
		Commands: project.Commands(), JUnit: project.JUnit, TestFiles: project.TestFiles, Timeout: project.Limits.CheckTimeout,
		KnownFailures: project.KnownFailures, Unconfined: sandbox.Mode(project.Sandbox.Mode) == sandbox.ModeNone,
	}
}

func (w workshop) openFixer(ctx context.Context, task job.Task, in attempt.Copy) (attempt.Conversation, error) {
	if w.models.agent != nil {
		return w.openAgent(ctx, in)
	}
	limits := w.settings.Limits
	builtin := fixer.New(w.models.fix, w.prompts, fixer.Settings{
		Turns: limits.Turns, Timeout: limits.FixTimeout, CommandTimeout: limits.CommandTimeout, CompactAt: limits.CompactAt,
		Commands: w.settings.Commands(), AskFirst: w.settings.AskFirst,
	})
	return builtin.Open(ctx, task, in.Workspace(), in.Stage)
}
