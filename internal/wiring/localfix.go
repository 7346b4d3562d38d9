package wiring

import (
	"context"

	"autofixd/internal/attempt"
	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/localfix"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
	"autofixd/prompts"
)

// LocalFix puts a fix by hand together, and opens its data folder until done is called.
// All that can fail for bad usage comes before the first write.
func (w Wiring) LocalFix(ctx context.Context, flags localfix.Flags) (fix *localfix.Fix, done func(), _ error) {
	fix, err := w.localFix(ctx, flags)
	if err != nil {
		return nil, nil, err
	}
	local, err := w.openLocalRuns(ctx, fix.Source)
	if err != nil {
		return nil, nil, err
	}
	fix.WorkDir, fix.Rules.Private, fix.Runner = local.work, append(fix.Rules.Private, local.root), local.runner
	// A checkout may hold anyone's code, so its caches never go to a night.
	fix.Shelf = local.shelf("fix", fix.Source, fix.Shelf.Bytes)
	fix.Lenders = append(fix.Lenders, local.shelf("backtest", fix.Source, 0).Dir)
	return fix, local.close, nil
}

func (w Wiring) localFix(ctx context.Context, flags localfix.Flags) (*localfix.Fix, error) {
	bug, err := localfix.ReadBug(flags.Words, flags.Event, w.Scrubber)
	if err != nil {
		return nil, err
	}
	environ := w.environWithoutSecrets()
	source, err := checkout.Open(ctx, flags.Repo, environ)
	if err != nil {
		return nil, err
	}
	project, choices, err := localfix.ChooseProject(ctx, w.Config, source, flags)
	if err != nil {
		return nil, err
	}
	attempts, err := w.localAttempts(ctx, project)
	if err != nil {
		return nil, err
	}
	var lenders []string
	if w.Config.WorkDir != "" {
		lenders = []string{w.RootOf(project)}
	}
	return &localfix.Fix{
		Shelf: workspace.Shelf{Bytes: cacheBytes(project)}, Lenders: lenders,
		Bug: bug, Source: source, Rules: w.copyRules(source, flags.Event), Environ: environ,
		Project: project.Name, Model: attempts.author(), Mapping: Mapping(project), Choices: choices,
		USDPerFix: project.Limits.USDPerFix,
		Prepare: func(
			ctx context.Context, mirror *vcs.Mirror, base job.Base, adjust func(*workspace.Settings),
		) (attempt.Attempt, error) {
			attempts.adjust = adjust
			return attempts.prepare(ctx, mirror, base)
		},
	}, nil
}

func (w Wiring) localAttempts(ctx context.Context, project config.Project) (Attempts, error) {
	// No other role is played, so no other key is asked for.
	project.Models.Triage, project.Models.Summary = project.Models.Fix, project.Models.Fix
	set, err := prompts.Load(w.Config.PromptsDir)
	if err != nil {
		return Attempts{}, err
	}
	models, err := w.models(project)
	if err != nil {
		return Attempts{}, err
	}
	confinement, err := sandbox.Probe(ctx, sandbox.Mode(project.Sandbox.Mode))
	return Attempts{
		wiring: w, settings: project, prompts: set, models: models, confinement: confinement,
		brokenRemedy: "Install the project's dependencies in the checkout, or name another command with --test. " +
			"The copy has no network, and of the ignored files only the dependencies.",
	}, err
}
