package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/onboard"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

type initJSON struct {
	Settings map[string]onboard.Value `json:"settings"`
	onboard.Result
	Verified  *verifiedJSON  `json:"verified,omitempty"`
	Container *containerJSON `json:"container,omitempty"`
}

// initFlags are those that settle no value of the config.
type initFlags struct{ schema, verify, yes, container, configNamed bool }

func (a *app) initCommand() *cobra.Command {
	var plan onboard.Plan
	var flags initFlags
	command := &cobra.Command{
		Use:   "init",
		Short: "Write a config for the checkout that you are in",
		Long: "Write a config and a .env template for the git checkout that you are in. init reads the remote,\n" +
			"the project's CI and manifests and what SENTRY_AUTH_TOKEN can see, and asks only for what is left.\n" +
			"A flag wins over what it finds. It overwrites nothing.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if flags.schema {
				_, err := a.stdout.Write(config.Schema())
				return err
			}
			for _, setting := range plan.Settings() {
				if command.Flags().Changed(setting.Flag) {
					setting.Value.From = "--" + setting.Flag
				}
			}
			flags.configNamed = command.Flags().Changed("config")
			return a.initialise(command.Context(), plan, flags)
		},
	}
	command.Flags().SortFlags = false
	for _, setting := range plan.Settings() {
		command.Flags().StringVar(&setting.Value.Text, setting.Flag, "", setting.Help)
	}
	command.Flags().BoolVar(&plan.GlitchTip, "glitchtip", false, "the server at --sentry-url is GlitchTip")
	command.Flags().BoolVar(&plan.Bugsink, "bugsink", false, "the server at --sentry-url is Bugsink")
	command.MarkFlagsMutuallyExclusive("glitchtip", "bugsink")
	command.Flags().BoolVar(&flags.verify, "verify", false,
		"run the commands in the sandbox; with a key, a model mends those that fail")
	command.Flags().BoolVar(&flags.yes, "yes", false, "with --verify, run each setup without asking")
	command.Flags().BoolVar(&flags.container, "container", false,
		"also write all that Docker Compose needs; a config that exists is used as it is")
	command.Flags().BoolVar(&flags.schema, "schema", false, "only print the config's JSON schema")
	a.addJSONFlag(command)
	return command
}

func (a *app) initialise(ctx context.Context, plan onboard.Plan, flags initFlags) error {
	if flags.verify && !flags.yes && !a.atTerminal() {
		return badUsage("--verify asks before it runs a command with a network, and there is no terminal",
			"Add --yes, and give init's answers as flags; `autofixd init --help` lists them.")
	}
	here, err := checkout.Open(ctx, ".", a.environ)
	if problem, ok := errors.AsType[*job.Problem](err); ok && problem.Err != nil {
		problem.Remedy = "Run init in a clone of the project that autofixd is to fix."
	}
	if err != nil {
		return err
	}
	path, err := filepath.Abs(a.configPath)
	if err != nil {
		return err
	}
	start := onboard.Starter{Checkout: here, ConfigPath: path, Environ: a.environ, Getenv: a.getenv, Ask: a.asker(ctx)}
	if flags.verify && start.Exists() {
		return a.verifyExisting(ctx, start, plan.Name.Text, flags)
	}
	if flags.container && start.Exists() {
		return a.containerForExisting(ctx, start)
	}
	if err := start.Vacant(); err != nil {
		return err
	}
	// Sentry may lie behind the proxy in .env, and its refusal may repeat the token.
	if a.config, err = config.LoadForFix(path, a.environ, true); err != nil {
		return err
	}
	if err := a.takeUpConfig(); err != nil {
		return err
	}
	if err := start.Complete(ctx, &plan); err != nil {
		return err
	}
	if flags.verify {
		plan.Tried = &onboard.Trial{Faults: []string{"the trial did not finish"}}
	}
	result, err := start.Write(ctx, plan)
	if err != nil {
		return err
	}
	var verified *verifiedJSON
	if flags.verify {
		verified, err = a.verifyWritten(ctx, start, &plan, flags)
		if err != nil {
			return err
		}
		result.LeftOut = append(result.LeftOut[:0], plan.LeftOut...)
	}
	if plan.Forge.Text == "" {
		plan.Forge = onboard.Value{Text: result.Forge, From: "the repository's address"}
	}
	report := initJSON{Settings: map[string]onboard.Value{}, Result: result, Verified: verified}
	if flags.container {
		if report.Container, err = a.writeContainer(ctx, start, plan.Packages); err != nil {
			return err
		}
	}
	rows := []string{"SETTING\tFROM\tVALUE"}
	for _, setting := range plan.Settings() {
		if value := *setting.Value; value.Text != "" {
			report.Settings[setting.Flag] = value
			rows = append(rows, fmt.Sprintf("%s\t%s\t%s", setting.Flag, value.From, clip.Line(value.Text, 200)))
		}
	}
	next := "autofixd doctor"
	if flags.configNamed {
		next += " --config " + a.configPath
	}
	text := table(rows) + "\n" + verified.describe() + describeStart(result, next) + report.Container.describe()
	if err := a.print(report, text); err != nil {
		return err
	}
	return verified.failure()
}

// asker is nil unless a person is at the terminal.
func (a *app) asker(ctx context.Context) func(string) (string, error) {
	if !a.atTerminal() {
		return nil
	}
	keyboard := bufio.NewScanner(os.Stdin)
	return func(question string) (string, error) {
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		fmt.Fprint(a.stderr, escape.Terminal(a.scrubber.Hide(question)))
		answered := make(chan bool, 1)
		go func() { answered <- keyboard.Scan() }()
		select {
		case <-answered:
			return keyboard.Text(), keyboard.Err()
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}

func describeStart(result onboard.Result, next string) string {
	var written []string
	for _, path := range result.Written {
		written = append(written, fromHere(path))
	}
	text := "Wrote " + strings.Join(written, " and ") + ".\n"
	if len(result.Ignored) > 0 {
		text += "Git now ignores " + strings.Join(result.Ignored, ", ") + " in this clone (.git/info/exclude).\n"
	}
	for _, note := range result.Notes {
		text += "\n" + note + "\n"
	}
	if len(result.Needed) == 0 {
		return text + "\nNext, run `" + next + "`.\n"
	}
	var rows []string
	for _, secret := range result.Needed {
		rows = append(rows, "  "+secret.Name+"\t"+secret.What)
	}
	return text + "\nNext, set these " + result.Where + ", and run `" + next + "`:\n" + table(rows)
}
