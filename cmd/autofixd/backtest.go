package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"autofixd/internal/run/progress"
	"autofixd/internal/wiring"
)

func (a *app) backtestCommand() *cobra.Command {
	var flags wiring.BacktestFlags
	var onPage bool
	command := &cobra.Command{
		Use:   "backtest",
		Short: "Measure what autofixd would have made of a repository's last bugs",
		Long: "Fix past bugs of a checkout again, each on the parent of its real fix, and run that fix's tests on\n" +
			"the result. It needs no Sentry or forge, and never changes the checkout. After a stop, the same\n" +
			"command goes on where it was.\n\n" + exitCodeHelp,
		Example: "  autofixd backtest --upstream   # free: can a good fix be Ready here?\n  autofixd backtest --last 5",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			flags.Given = command.Flags().Changed
			if err := checkBacktestFlags(flags); err != nil {
				return err
			}
			return a.backtest(command.Context(), flags, onPage)
		},
	}
	set := command.Flags()
	set.SortFlags = false
	set.StringVar(&flags.Repo, "repo", ".", "a `folder` in the checkout")
	set.StringVar(&flags.Project, "project", "", "use the commands and settings of the config's project of this `NAME`")
	set.IntVar(&flags.Last, "last", 10, "how many of the latest bugs to take")
	set.StringArrayVar(&flags.Commits, "commit", nil, "take the bug that the commit `SHA` fixed; may be repeated")
	set.BoolVar(&flags.Upstream, "upstream", false, "call no model, and put the real fix through the proof")
	set.StringVar(&flags.Setup, "setup", "", "the `command` that installs dependencies; found as by init if not given")
	set.StringVar(&flags.Build, "build", "", "the `command` that makes generated code, likewise")
	set.StringVar(&flags.Lint, "lint", "", "the `command` that lints, likewise; \"\" for none")
	set.StringVar(&flags.Test, "test", "", "the `command` that runs the tests, likewise")
	set.BoolVar(&onPage, "web", false, "then show each case beside its real fix on a page, until Ctrl-C")
	a.addJSONFlag(command)
	return command
}

func checkBacktestFlags(f wiring.BacktestFlags) error {
	if err := refuseEmpty(f.Given, [][2]string{{"repo", f.Repo}, {"project", f.Project}}); err != nil {
		return err
	}
	switch {
	case f.Last < 1:
		return badUsage(fmt.Sprintf("--last is %d", f.Last), "Give a number of bugs, such as 10.")
	case f.Given("last") && f.Given("commit"):
		return badUsage("--last and --commit both choose the bugs", "Leave one of them out.")
	}
	return nil
}

func (a *app) backtest(ctx context.Context, flags wiring.BacktestFlags, onPage bool) error {
	if err := a.loadForFix(flags.Given("config")); err != nil {
		return err
	}
	ctx, release := outliveTerminal(ctx)
	defer release()
	backtest, done, err := a.wiring().Backtest(a.withLog(ctx), flags)
	if err != nil {
		return err
	}
	defer done()
	live := a.printer(a.stderr).Live
	backtest.Say = func(text string) { _ = a.say(a.stderr, text) }
	backtest.Runner.Watch = func(event progress.Event) {
		if event.Kind != progress.Summary {
			live(event)
		}
	}
	report, err := backtest.Run(ctx)
	if err != nil && report.Unfinished == "" {
		return err
	}
	_ = a.say(a.stderr, "")
	if err := a.print(report, report.String()); err != nil {
		return err
	}
	if err != nil {
		return summarised{err}
	}
	if onPage {
		return a.serveBacktests(ctx, backtest.Runner.Store)
	}
	return nil
}
