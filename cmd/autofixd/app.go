package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"autofixd/internal/config"
	"autofixd/internal/state"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
	"autofixd/internal/wiring"
)

// app is the process as the commands see it.
type app struct {
	stdout, stderr io.Writer
	environ        []string
	now            func() time.Time
	retry          remote.Policy

	configPath string
	asJSON     bool
	// config and scrubber are set by load.
	config   *config.Config
	scrubber *redact.Scrubber
}

// execute runs a command line and returns the exit code.
func (a *app) execute(ctx context.Context, args []string) int {
	root := &cobra.Command{
		Use:   "autofixd",
		Short: "Turn Sentry errors into issues and checked merge requests",
		Long: "autofixd reads your Sentry errors each night, has a model fix those worth fixing in a sandbox,\n" +
			"checks each fix itself, and opens an issue and a merge request. It never merges.\n\n" + exitCodeHelp,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&a.configPath, "config", cmp.Or(a.getenv("AUTOFIXD_CONFIG"), "autofixd.yaml"),
		"the config `file`; AUTOFIXD_CONFIG sets it too")
	root.AddCommand(a.demoCommand(), a.fixCommand(), a.backtestCommand(), a.runCommand(), a.serveCommand(),
		a.withFixFlag(a.statusCommand()), a.statsCommand(), a.lessonsCommand(), a.errorsCommand(),
		a.withFixFlag(a.showCommand()),
		a.initCommand(), a.doctorCommand(), a.healthCommand(), a.versionCommand())
	a.completeProjects(root)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetArgs(args)

	// Whatever fails before a command starts is the command line's fault.
	started := false
	root.PersistentPreRun = func(command *cobra.Command, _ []string) {
		// Nobody waits for the daemon.
		started = true
		if command.Name() != "serve" {
			command.SetContext(a.withPulse(command.Context()))
		}
	}
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = badUsage(strings.TrimSpace(err.Error()), fmt.Sprintf("See `%s --help`.", command.CommandPath()))
	}
	return a.exit(err)
}

func (a *app) getenv(name string) string {
	for _, entry := range slices.Backward(a.environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (a *app) load() (err error) {
	if a.config != nil {
		return nil // a command that reads the runs of `fix` has loaded it
	}
	a.config, err = config.Load(a.configPath, a.environ)
	if err == nil {
		err = a.takeUpConfig()
	}
	return err
}

// takeUpConfig follows each way of loading one.
func (a *app) takeUpConfig() error {
	a.scrubber = redact.NewScrubber(a.config.Secrets()...)
	network, err := a.config.Network()
	if err != nil {
		return err
	}
	return network.Use()
}

// withStore loads the config and opens its data folder for the time of use.
func (a *app) withStore(ctx context.Context, use func(*state.Store) error) error {
	if err := a.load(); err != nil {
		return err
	}
	store, err := state.Open(ctx, a.config.DataDir, a.now)
	if err != nil {
		return err
	}
	defer store.Close()
	return use(store)
}

// selected returns the project of that name, or all for an empty name.
func (a *app) selected(name string) ([]config.Project, error) {
	if name == "" {
		return a.config.Projects, nil
	}
	project, err := a.config.Project(name)
	return []config.Project{project}, err
}

// wiring needs a config to have been loaded.
func (a *app) wiring() wiring.Wiring {
	return wiring.Wiring{
		Config: a.config, Scrubber: a.scrubber, Environ: a.environ, Getenv: a.getenv,
		Now: a.now, Retry: a.retry, Version: currentVersion(),
	}
}

// console is where a night shows itself.
func (a *app) console() wiring.Console {
	return wiring.Console{
		Watch:   a.printer(a.stderr).Live,
		Summary: func(text string) { _ = a.say(a.stdout, text) },
		Panic:   func(text string) { _ = a.say(a.stderr, text) },
	}
}
