package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"autofixd/internal/config"
	"autofixd/internal/localfix"
	"autofixd/internal/state"
	"autofixd/internal/wiring"
)

func (a *app) fixCommand() *cobra.Command {
	var flags localfix.Flags
	var withPage bool
	command := &cobra.Command{
		Use:   `fix ["what is wrong"]`,
		Short: "Fix one bug in a copy of a local checkout, and save a patch",
		Long: "Fix one bug in a copy of a local checkout, uncommitted changes included, and save fix.patch.\n" +
			"The checkout is never changed. It needs XAI_API_KEY, and no Sentry, forge or config.\n\n" + exitCodeHelp,
		Example: "  autofixd fix \"the total is wrong for an empty cart\"\n  autofixd fix --repo ~/shop --event " +
			"event.json --test \"make test\"",
		RunE: func(command *cobra.Command, args []string) error {
			flags.Words, flags.Given = strings.Join(args, " "), command.Flags().Changed
			if err := checkFixFlags(flags); err != nil {
				return err
			}
			return a.fix(command.Context(), flags, withPage)
		},
	}
	set := command.Flags()
	set.StringVar(&flags.Repo, "repo", ".", "a `folder` in the checkout")
	set.StringVar(&flags.Event, "event", "", "a `file` with the JSON of one Sentry event")
	set.StringVar(&flags.Test, "test", "",
		"the `command` that runs the tests; found from the project's files if not given")
	set.StringVar(&flags.Lint, "lint", "", "the `command` that lints, likewise; \"\" for none")
	set.StringVar(&flags.Project, "project", "", "use the commands and settings of the config's project of this `NAME`")
	set.StringVar(&flags.Approval, "approval", "never",
		"`when` to ask before a command runs: never, or unlisted for those off the allowlist")
	set.BoolVar(&withPage, "web", false, "follow it on a web page; it starts when the page is opened")
	a.addJSONFlag(command)
	return command
}

// refuseEmpty keeps an empty value, as from an unset shell variable, from passing for the default.
// Each of flags is a name and its value.
func refuseEmpty(given func(name string) bool, flags [][2]string) error {
	for _, flag := range flags {
		if given(flag[0]) && flag[1] == "" {
			return badUsage("--"+flag[0]+" is empty", "Give it a value, or leave it out.")
		}
	}
	return nil
}

func checkFixFlags(f localfix.Flags) error {
	err := refuseEmpty(f.Given, [][2]string{{"repo", f.Repo}, {"event", f.Event}, {"project", f.Project}})
	if err != nil {
		return err
	}
	switch {
	case strings.TrimSpace(f.Words) == "" && f.Event == "":
		return badUsage("nothing says what is wrong",
			`Describe the bug, as in autofixd fix "the total is wrong for an empty cart", or give --event FILE.`)
	case f.Approval != "never" && f.Approval != "unlisted":
		return badUsage(fmt.Sprintf("--approval is %q", f.Approval), "Use never or unlisted.")
	}
	return nil
}

func (a *app) fix(ctx context.Context, flags localfix.Flags, withPage bool) error {
	if err := a.loadForFix(flags.Given("config")); err != nil {
		return err
	}
	fix, done, err := a.wiring().LocalFix(a.withLog(ctx), flags)
	if err != nil {
		return err
	}
	defer done()
	return a.watchFix(ctx, fix, withPage)
}

// loadForFix does without a config, unless one was named.
func (a *app) loadForFix(flagged bool) (err error) {
	a.config, err = config.LoadForFix(a.configPath, a.environ, !flagged && a.getenv("AUTOFIXD_CONFIG") == "")
	if err == nil {
		err = a.takeUpConfig()
	}
	return err
}

// withFixFlag lets a command that reads runs read those of `fix`: with --fix, or
// where there is no project that could have other runs.
func (a *app) withFixFlag(command *cobra.Command) *cobra.Command {
	asked := command.Flags().Bool("fix", false, "read the runs of autofixd fix, which are kept apart from a night's")
	command.PreRunE = func(command *cobra.Command, _ []string) error {
		folders, err := wiring.FixFoldersOf(a.getenv)
		if err == nil {
			err = a.loadForFix(command.Flags().Changed("config"))
		}
		if err == nil && (*asked || len(a.config.Projects) == 0 && state.Exists(folders.Data)) {
			a.config.DataDir = folders.Data
			return nil
		}
		a.config = nil
		if *asked {
			return err
		}
		return nil
	}
	return command
}
