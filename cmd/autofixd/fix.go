package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"autofixd/internal/attempt"
	"autofixd/internal/byhand"
	"autofixd/internal/checkout"
	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/state"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/workspace"
	"autofixd/prompts"
)

// fixFlags is the command line of `fix`.
type fixFlags struct {
	repo, project, test, lint, event, approval, words string
	web                                               bool
	// given reports whether a flag was set, be it to nothing.
	given func(name string) bool
}

func (a *app) fixCommand() *cobra.Command {
	var flags fixFlags
	command := &cobra.Command{
		Use:   `fix ["what is wrong"]`,
		Short: "Fix one bug in a copy of a local checkout, and save a patch",
		Long: "Fix one bug in a copy of a local checkout, uncommitted changes included, and save fix.patch.\n" +
			"The checkout is never changed. It needs XAI_API_KEY, and no Sentry, forge or config.\n\n" + exitCodeHelp,
		Example: "  autofixd fix \"the total is wrong for an empty cart\"\n  autofixd fix --repo ~/shop --event event.json --test \"make test\"",
		RunE: func(command *cobra.Command, args []string) error {
			flags.words, flags.given = strings.Join(args, " "), command.Flags().Changed
			if err := flags.check(); err != nil {
				return err
			}
			return a.fix(command.Context(), flags)
		},
	}
	set := command.Flags()
	set.StringVar(&flags.repo, "repo", ".", "a `folder` in the checkout")
	set.StringVar(&flags.event, "event", "", "a `file` with the JSON of one Sentry event")
	set.StringVar(&flags.test, "test", "", "the `command` that runs the tests; found from the project's files if not given")
	set.StringVar(&flags.lint, "lint", "", "the `command` that lints, likewise; \"\" for none")
	set.StringVar(&flags.project, "project", "", "use the commands and settings of the config's project of this `NAME`")
	set.StringVar(&flags.approval, "approval", "never", "`when` to ask before a command runs: never, or unlisted for those off the allowlist")
	set.BoolVar(&flags.web, "web", false, "follow it on a web page; it starts when the page is opened")
	a.addJSONFlag(command)
	return command
}

func (f fixFlags) check() error {
	// An empty value, as from an unset shell variable, must not pass for the default.
	for _, flag := range [][2]string{{"repo", f.repo}, {"event", f.event}, {"project", f.project}} {
		if f.given(flag[0]) && flag[1] == "" {
			return badUsage("--"+flag[0]+" is empty", "Give it a value, or leave it out.")
		}
	}
	switch {
	case strings.TrimSpace(f.words) == "" && f.event == "":
		return badUsage("nothing says what is wrong", `Describe the bug, as in autofixd fix "the total is wrong for an empty cart", or give --event FILE.`)
	case f.approval != "never" && f.approval != "unlisted":
		return badUsage(fmt.Sprintf("--approval is %q", f.approval), "Use never or unlisted.")
	}
	return nil
}

func (a *app) fix(ctx context.Context, flags fixFlags) error {
	if err := a.loadForFix(flags.given("config")); err != nil {
		return err
	}
	fix, err := a.wireFix(ctx, flags)
	if err != nil {
		return err
	}
	folders, err := a.fixFolders()
	if err != nil {
		return err
	}
	if fix.Source.Holds(folders.root) {
		return badUsage(fmt.Sprintf("the cache folder %s lies inside the checkout, which is never written", folders.root), "Set XDG_CACHE_HOME to a folder outside it.")
	}
	fix.WorkDir, fix.Rules.Private = folders.work, append(fix.Rules.Private, folders.root)
	store, err := state.Open(ctx, folders.data, a.now)
	if err != nil {
		return err
	}
	defer store.Close()
	fix.Runner = a.runner(store, "autofixd status --fix")
	if nights := a.openNights(ctx, fix.Source); nights != nil {
		defer nights.Close()
		fix.Runner.SharesDayWith = nights
	}
	return a.watchFix(ctx, fix, flags.web)
}

// wireFix does all that can fail for bad usage, and writes nothing.
func (a *app) wireFix(ctx context.Context, flags fixFlags) (*byhand.Fix, error) {
	bug, err := byhand.ReadBug(flags.words, flags.event, a.scrubber)
	if err != nil {
		return nil, err
	}
	environ := a.environWithoutSecrets()
	source, err := checkout.Open(ctx, flags.repo, environ)
	if err != nil {
		return nil, err
	}
	project, choices, err := a.fixProject(ctx, source, flags)
	if err != nil {
		return nil, err
	}
	shop, err := a.fixWorkshop(ctx, project)
	if err != nil {
		return nil, err
	}
	return &byhand.Fix{
		Bug: bug, Source: source, Rules: a.copyRules(source, flags.event), Environ: environ,
		Project: project.Name, Model: shop.author(), Mapping: mapping(project), Choices: choices,
		Prepare: func(ctx context.Context, mirror *vcs.Mirror, base job.Base, adjust func(*workspace.Settings)) (attempt.Attempt, error) {
			shop.adjust = adjust
			steps, err := shop.prepare(ctx, mirror, base)
			return steps, withoutSetup(err)
		},
		USDPerFix: project.Limits.USDPerFix,
	}, nil
}

func (a *app) fixWorkshop(ctx context.Context, project config.Project) (shop workshop, err error) {
	// No other role is played, so no other key is asked for.
	project.Models.Triage, project.Models.Summary = project.Models.Fix, project.Models.Fix
	shop = workshop{app: a, settings: project}
	if shop.prompts, err = prompts.Load(a.config.PromptsDir); err != nil {
		return shop, err
	}
	if shop.models, err = a.wireModels(project); err != nil {
		return shop, err
	}
	shop.confinement, err = sandbox.Probe(ctx, sandbox.Mode(project.Sandbox.Mode))
	return shop, err
}

// withoutSetup replaces a remedy that is for a night.
func withoutSetup(err error) error {
	if problem, ok := errors.AsType[*job.Problem](err); ok && errors.Is(err, verify.ErrBroken) && strings.Contains(problem.Remedy, "`setup`") {
		problem.Remedy = "Install the project's dependencies in the checkout, or name another command with --test. " +
			"The copy has no network, and of the ignored files only the dependencies."
	}
	return err
}
