package onboard

import (
	"cmp"
	"context"
	"path"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/onboard/doctor"
	"autofixd/internal/run"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/vcs"
	"autofixd/internal/wiring"
	"autofixd/internal/workspace"
	"autofixd/prompts"
)

// Verification is what `init --verify` needs besides a checkout.
type Verification struct {
	Wiring  wiring.Wiring
	Project config.Project
	Show    func(doctor.Line)
	Approve func(script string) bool
	Keep    func(Recipe) error
}

// Configured is the recipe of a project in a config that exists.
func (s Starter) Configured(ctx context.Context, project config.Project) (recipe Recipe, _ error) {
	files, err := s.Checkout.Tracked(ctx)
	if err != nil {
		return recipe, err
	}
	recipe.take(detect.InFreshClone(files, path.Clean(project.Dir)))
	recipe.takeConfigured(project)
	return recipe, nil
}

// Verify tries a recipe on the checkout's last commit, and returns the best one and what the model cost.
func (s Starter) Verify(ctx context.Context, with Verification, recipe Recipe) (Recipe, job.Money, error) {
	project, settings := with.Project, with.Wiring.Config
	files, err := s.Checkout.Tracked(ctx)
	if err != nil {
		return recipe, 0, err
	}
	if _, err := sandbox.Probe(ctx, sandbox.Mode(project.Sandbox.Mode)); err != nil {
		return recipe, 0, err
	}
	set, err := prompts.Load(settings.PromptsDir)
	if err != nil {
		return recipe, 0, err
	}
	scratch, err := doctor.Scratch(settings.WorkDir)
	if err != nil {
		return recipe, 0, err
	}
	defer func() { _ = workspace.Remove(scratch) }() // the next doctor clears what is left
	pad, err := doctor.OpenScratchpad(ctx, with.Wiring, scratch, vcs.Remote{URL: s.Checkout.Root}, "")
	if err != nil {
		return recipe, 0, err
	}
	verifier := Verifier{
		Repo: files, Project: project, Approve: with.Approve, Keep: with.Keep,
		Try: func(ctx context.Context, project config.Project) doctor.Fared {
			return pad.Try(ctx, doctor.Sheet{Project: project.Name, Add: with.Show}, project)
		},
	}
	model, err := with.Wiring.Model(project, project.Models.Fix, with.Wiring.Retry)
	if err == nil {
		verifier.Propose = Proposer{
			model, set, with.Wiring.Scrubber, files, path.Clean(cmp.Or(project.Dir, ".")),
		}.Propose
	} else {
		progress.Recordf(ctx, progress.Info, "%s is not set, so no model will mend a command that fails",
			project.Models.Fix.KeyEnv)
	}
	var spent job.Case
	recipe, err = verifier.Run(run.WithCaseBudget(ctx, project.Limits.USDPerFix, &spent, nil), recipe)
	return recipe, spent.Cost, err
}
