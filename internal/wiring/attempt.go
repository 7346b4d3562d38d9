package wiring

import (
	"context"
	"path/filepath"
	"slices"

	"autofixd/internal/attempt"
	"autofixd/internal/config"
	"autofixd/internal/fixer"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/source/frames"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/verify/guard"
	"autofixd/internal/verify/review"
	"autofixd/internal/workspace"
	"autofixd/prompts"
)

// Attempts wires the steps of an attempt, which can be done only once the base
// commit is known.
type Attempts struct {
	wiring      Wiring
	settings    config.Project
	prompts     *prompts.Set
	models      models
	confinement sandbox.Confinement
	// adjust, if set, has the last word on the workspace.
	adjust func(*workspace.Settings)
	// brokenRemedy, if set, says what to do when the commands cannot run on the base.
	brokenRemedy string
}

// RootOf is the folder in which a project's nights work.
func (w Wiring) RootOf(project config.Project) string {
	return filepath.Join(w.Config.WorkDir, project.Name)
}

func (b Attempts) root() string { return b.wiring.RootOf(b.settings) }

func cacheBytes(project config.Project) int64 { return int64(project.Limits.CacheGB) << 30 }

func (b Attempts) prepare(ctx context.Context, mirror *vcs.Mirror, base job.Base) (attempt.Attempt, error) {
	steps, _, err := b.prepareWithVerifier(ctx, mirror, base)
	return steps, err
}

func (b Attempts) prepareWithVerifier(
	ctx context.Context, mirror *vcs.Mirror, base job.Base,
) (attempt.Attempt, *verify.Verifier, error) {
	for _, cost := range b.confinement.Costs {
		progress.Record(ctx, progress.Event{Kind: progress.Warning, Text: cost})
	}
	project, limits := b.settings, b.settings.Limits
	tree, err := mirror.Tree(base.Commit)
	if err != nil {
		return attempt.Attempt{}, nil, err
	}
	prepared, err := b.SetUp(ctx, mirror, base)
	if err != nil {
		return attempt.Attempt{}, nil, err
	}
	checks := b.Checks()
	checks.Missing = prepared.Missing()
	for _, missing := range checks.Missing {
		progress.Recordf(ctx, progress.Warning, "%s", missing)
	}
	verifier, err := verify.New(ctx, prepared, tree, mirror, base, checks)
	if err != nil {
		return attempt.Attempt{}, nil, err
	}
	rules := guard.New(guard.Rules{
		Protected: project.Protected, Unprotected: project.Unprotected, MaxFiles: limits.ChangedFiles,
		MaxLines: limits.ChangedLines,
		Scripts:  slices.DeleteFunc(guard.Scripts(project.Commands()), verifier.IsTestFile),
	}, b.wiring.Scrubber, mirror)
	return attempt.Attempt{
		OpenCopy: func(ctx context.Context, branch string) (attempt.Copy, error) { return prepared.Open(ctx, branch) },
		OpenFixer: func(ctx context.Context, task job.Task, in attempt.Copy) (attempt.Conversation, error) {
			return b.openFixer(ctx, task, in, verifier)
		},
		Briefing: attempt.Briefing{
			Prompts: b.prompts, Source: tree, NearestTest: verifier.NearestTest,
			Frames:   frames.NewMapper(tree, Mapping(project)),
			Commands: project.Commands(), Services: project.Services, Rules: rules.Describe(),
		},
		Checks:  attempt.Checks{Guard: rules, Verifier: verifier, Reviewer: b.reviewer(mirror, tree, verifier)},
		Missing: checks.Missing, Repairs: limits.Repairs,
	}, verifier, nil
}

func (b Attempts) reviewer(mirror *vcs.Mirror, tree *vcs.Tree, verifier *verify.Verifier) review.Reviewer {
	project := b.settings
	reviewer := review.Reviewer{
		Model: b.models.review, Prompts: b.prompts, Blobs: mirror, Source: tree,
		Bench: verifier, Commands: project.Commands(), AskFirst: project.AskFirst,
	}
	if !project.ReviewOnlyReads {
		reviewer.Inquirer = fixer.Inquirer{IsTestFile: verifier.IsTestFile, Fixer: fixer.New(b.models.review, b.prompts,
			fixer.Settings{
				Turns: review.Turns, Timeout: project.Limits.FixTimeout, CommandTimeout: project.Limits.CommandTimeout,
				Commands: project.Commands(), AskFirst: project.AskFirst,
			})}
	}
	return reviewer
}

// SetUp runs setup on the base.
func (b Attempts) SetUp(ctx context.Context, mirror *vcs.Mirror, base job.Base) (*workspace.Prepared, error) {
	project := b.settings
	credentials, err := b.wiring.Config.Credentials(project)
	if err != nil {
		return nil, err
	}
	settings := workspace.Settings{
		Root: b.root(), Commands: project.Commands(), Env: project.Env, Services: project.Services,
		Timeout: project.Limits.CheckTimeout, CacheBytes: cacheBytes(project),
		Mode: sandbox.Mode(project.Sandbox.Mode), Read: project.Sandbox.Read, Deny: b.wiring.Config.PrivatePaths(),
		Credentials: workspace.Credentials(credentials),
	}
	if b.adjust != nil {
		b.adjust(&settings)
	}
	if err := b.admitAgent(&settings); err != nil {
		return nil, err
	}
	return workspace.Prepare(ctx, mirror, base, settings)
}

// Checks are the settings of the proof.
func (b Attempts) Checks() verify.Settings {
	project := b.settings
	return verify.Settings{
		Commands: project.Commands(), JUnit: project.JUnit, TestFiles: project.TestFiles,
		Timeout:       project.Limits.CheckTimeout,
		BrokenRemedy:  b.brokenRemedy,
		KnownFailures: project.KnownFailures, Unconfined: sandbox.Mode(project.Sandbox.Mode) == sandbox.ModeNone,
	}
}

func (b Attempts) openFixer(
	ctx context.Context, task job.Task, in attempt.Copy, verifier *verify.Verifier,
) (attempt.Conversation, error) {
	if b.models.agent != nil {
		return b.openAgent(ctx, in)
	}
	limits := b.settings.Limits
	builtin := fixer.New(b.models.fix, b.prompts, fixer.Settings{
		Turns: limits.Turns, Timeout: limits.FixTimeout, CommandTimeout: limits.CommandTimeout,
		CompactAt: limits.CompactAt,
		Commands:  b.settings.Commands(), AskFirst: b.settings.AskFirst,
		WithoutFix: func(ctx context.Context, change job.Change, use func(job.Workspace) error) error {
			return verifier.LendWithoutFix(ctx, task, change, use)
		},
	})
	return builtin.Open(ctx, task, in.Workspace(), in.Stage)
}

// Trial is enough of Attempts to try a project's own commands in a new clone under root.
func (w Wiring) Trial(project config.Project, root string) Attempts {
	return Attempts{wiring: w, settings: project, adjust: func(settings *workspace.Settings) {
		settings.Root, settings.Afresh = root, true
	}}
}
