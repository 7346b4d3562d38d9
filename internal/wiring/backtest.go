package wiring

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/attempt"
	"autofixd/internal/backtest"
	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/localfix"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/sandbox"
	"autofixd/internal/text/escape"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
)

// BacktestFlags are what a person says of a backtest.
type BacktestFlags struct {
	Repo, Project            string
	Commits                  []string
	Last                     int
	Upstream                 bool
	Setup, Build, Lint, Test string
	// Given reports whether a flag was set, be it to nothing.
	Given func(name string) bool
}

// Backtest puts a backtest together, and opens its data folder until done is called.
func (w Wiring) Backtest(ctx context.Context, flags BacktestFlags) (_ *backtest.Backtest, done func(), _ error) {
	source, err := checkout.Open(ctx, flags.Repo, w.environWithoutSecrets())
	if err != nil {
		return nil, nil, err
	}
	project, choices, err := w.backtestProject(ctx, source, flags)
	if err != nil {
		return nil, nil, err
	}
	attempts, err := w.backtestAttempts(ctx, project, flags.Upstream)
	if err != nil {
		return nil, nil, err
	}
	local, err := w.openLocalRuns(ctx, source)
	if err != nil {
		return nil, nil, err
	}
	shelf := local.shelf("backtest", source, cacheBytes(project))
	return &backtest.Backtest{
		Source: source, Commits: flags.Commits, Last: flags.Last, Upstream: flags.Upstream,
		Project: project.Name, Model: attempts.author(), Mapping: Mapping(project), Choices: choices,
		IsTestFile: attempts.Checks().IsTestFile, Runner: local.runner, USDPerFix: project.Limits.USDPerFix,
		Folder:  filepath.Join(string(local.Backtests()), w.backtestName(project, flags.Upstream)),
		WorkDir: filepath.Join(local.root, "backtest-work"), Shelf: shelf,
		Prepare: func(
			ctx context.Context, mirror *vcs.Mirror, base job.Base, root string,
		) (attempt.Attempt, backtest.Examiner, error) {
			attempts.adjust = func(settings *workspace.Settings) {
				settings.Root, settings.Shelves, settings.OnlyEarlier = root, []string{shelf.Dir}, true
				// Each of these holds later commits, and may lie under a path that commands can read.
				settings.Deny = slices.Concat(settings.Deny, source.Folders(ctx), []string{local.root})
			}
			return attempts.prepareWithVerifier(ctx, mirror, base)
		},
	}, local.close, nil
}

// backtestProject takes the commands from flags, then the config's project, then as init would find them.
func (w Wiring) backtestProject(
	ctx context.Context, source *checkout.Checkout, flags BacktestFlags,
) (_ config.Project, choices []string, _ error) {
	project, listed, err := localfix.ListedProject(ctx, w.Config, source, flags.Project)
	if err != nil {
		return project, nil, err
	}
	from := "the config's project " + project.Name
	if !listed || project.Test == "" {
		files, err := source.Tracked(ctx)
		if err != nil {
			return project, nil, err
		}
		found := detect.InFreshClone(files, cmp.Or(project.Dir, source.Dir))
		if flags.Given("test") {
			found.Build = detect.Command{} // it prepares for the tests that were replaced
		}
		from = "the checkout's CI and manifests"
		project.Dir, project.Setup, project.Build = found.Dir, found.Setup.Line, found.Build.Line
		project.Lint, project.Test = found.Lint.Line, found.Test.Line
		project.Services = append(project.Services, found.Services...)
		for _, variable := range found.Env {
			project.Env = append([]string{variable.Name + "=" + variable.Value}, project.Env...)
		}
	}
	choices = []string{"The commands are from " + from + ", where no flag gives one:"}
	for _, step := range []struct {
		name, flag string
		command    *string
	}{
		{"setup", flags.Setup, &project.Setup}, {"build", flags.Build, &project.Build},
		{"lint", flags.Lint, &project.Lint}, {"test", flags.Test, &project.Test},
	} {
		if flags.Given(step.name) {
			*step.command = strings.TrimSpace(step.flag)
		}
		if *step.command != "" {
			choices = append(choices, "  "+step.name+": "+strings.ReplaceAll(*step.command, "\n", " "))
		}
	}
	if project.Test == "" {
		return project, nil, job.Misconfiguration("no test command was found",
			"Name one with --test, or in the config.")
	}
	if sandbox.Mode(project.Sandbox.Mode) == sandbox.ModeNone && !flags.Upstream {
		choices = append(choices,
			"sandbox.mode is none, so nothing keeps the fixer from reading the real fix in the checkout.")
	}
	project.AskFirst = false // nobody waits at each command
	return project, choices, nil
}

func (w Wiring) backtestAttempts(ctx context.Context, project config.Project, upstream bool) (Attempts, error) {
	if !upstream {
		attempts, err := w.localAttempts(ctx, project)
		attempts.brokenRemedy = ""
		return attempts, err
	}
	confinement, err := sandbox.Probe(ctx, sandbox.Mode(project.Sandbox.Mode))
	return Attempts{wiring: w, settings: project, confinement: confinement}, err
}

// backtestName differs for settings under which a case may end otherwise.
func (w Wiring) backtestName(project config.Project, upstream bool) string {
	fixer := project.Models.Fix.Name
	if upstream {
		fixer, project.Models = backtest.UpstreamName, config.Project{}.Models
	}
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(project) // a hash takes all, and a project is plain values
	fmt.Fprint(sum, w.Version)
	if dir := w.Config.PromptsDir; dir != "" {
		names, _ := fs.Glob(os.DirFS(dir), "*")
		for _, name := range names {
			content, _ := os.ReadFile(filepath.Join(dir, name))
			fmt.Fprintf(sum, "%s %x", name, content)
		}
	}
	return escape.FileName(fmt.Sprintf("%s-%s-%.4x", project.Name, fixer, sum.Sum(nil)))
}
