package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"autofixd/internal/demo"
	"autofixd/internal/demo/shop"
	"autofixd/internal/frontend/web"
	"autofixd/internal/night"
	"autofixd/internal/state"
	"autofixd/internal/workspace"
)

const (
	scriptedNotice = "Demo with a SCRIPTED MODEL: XAI_API_KEY is not set, so the judgments, " +
		"edits and descriptions are\n" +
		"prepared, not Grok's. Sentry is a stand-in. Git, the tests and the verdicts are real.\n\n"
	grokNotice = "Demo with Grok, paid for with your XAI_API_KEY. Sentry is a stand-in; all else is real.\n\n"
)

func (a *app) demoCommand() *cobra.Command {
	var noSandbox, onPage bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run a whole night on a sample shop, with no account",
		Long: "Run a whole night on a sample shop with three bugs, in a new temporary folder. It needs Go.\n" +
			"With XAI_API_KEY set Grok does the work; without it a scripted model does.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return a.demo(command.Context(), noSandbox, onPage) },
	}
	command.Flags().BoolVar(&noSandbox, "no-sandbox", false,
		"set sandbox.mode to none, for a host without Landlock such as macOS")
	command.Flags().BoolVar(&onPage, "web", false, "serve the page on the sample and wait there, until Ctrl-C")
	a.addJSONFlag(command)
	return command
}

func (a *app) demo(ctx context.Context, noSandbox, onPage bool) error {
	if onPage && a.asJSON {
		return badUsage("--web prints no result for --json to shape", "Give one of them.")
	}
	if _, err := exec.LookPath("go"); err != nil {
		return badUsage("the sample shop is written in Go, and go is not on PATH",
			"Install Go, or run the demo in the container.")
	}
	dir, err := os.MkdirTemp("", "autofixd-demo-")
	if err != nil {
		return err
	}
	scripted, notice := false, grokNotice
	if a.getenv("XAI_API_KEY") == "" && a.getenv("XAI_API_KEY_FILE") == "" {
		scripted, notice = true, scriptedNotice
	}
	sample, err := demo.Start(dir, demo.Options{Scripted: scripted, NoSandbox: noSandbox, Now: a.now()})
	if err != nil {
		return err
	}
	defer sample.Close()
	defer func() { _ = workspace.Remove(sample.Work) }()

	_, _ = fmt.Fprint(a.stderr, notice)
	a.configPath, a.environ = sample.Config, slices.Concat(a.environ, sample.Environ)
	// The demo must not reach the monitor or the chat of a real deployment.
	for _, variable := range []string{"AUTOFIXD_SENTRY_DSN", "DISCORD_WEBHOOK_URL", "SLACK_WEBHOOK_URL"} {
		a.environ = append(a.environ, variable+"=", variable+"_FILE=")
	}
	if onPage {
		return a.withStore(ctx, func(store *state.Store) error { return a.demoPage(ctx, store, notice) })
	}
	if err := a.run(ctx, "", night.Request{StartedBy: "demo"}, notice); err != nil {
		return err
	}
	return a.say(a.stderr, fmt.Sprintf("\nThe branches:   git -C %s log --all --stat\nThe transcript: "+
		"autofixd --config %s show last", sample.Repo, sample.Config))
}

// demoPage serves the page until ctx ends. Nothing runs unless its reader asks.
func (a *app) demoPage(ctx context.Context, store *state.Store, notice string) error {
	wired, err := a.wiring().Night(ctx, store, a.config.Projects, false, a.console())
	if err != nil {
		return err
	}
	listener, token, err := a.listenOnce()
	if err != nil {
		return err
	}
	ctx = a.withLog(ctx)
	site := web.Site{
		Store: store, Scrubber: a.scrubber, Token: token, Notice: notice, Requests: a.wiring().Requests(wired, nil),
		ForgeDirs: a.forgeDirs(),
	}
	for _, bug := range shop.Bugs() {
		site.Samples = append(site.Samples, web.Sample{Label: bug.Label, Text: bug.Description})
	}
	wait := site.Requests.Open(ctx)
	server := web.Serve(ctx, listener, site)
	defer server.Close()
	_ = a.say(a.stdout, "Open "+server.Link()+"\nCtrl-C ends the demo.")
	wait()
	return nil
}
