// Package verify decides whether a change is proven, from runs of the project's
// own commands in clean copies of the repository. docs/review.md describes the
// rules; check.go is the order in which they are applied.
package verify

import (
	"context"
	"fmt"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/verify/runner"
)

// Copies lends sandboxed copies of the base commit as setup left it, each with
// fresh services, always at the same path, and gone once use returns.
type Copies interface {
	// Base lends the base itself.
	Base(ctx context.Context, use func(job.Workspace) error) error
	// Clean lends the base with files applied.
	Clean(ctx context.Context, files []job.FileChange, use func(job.Workspace) error) error
	// CacheDir is private to this base commit and setup.
	CacheDir() string
}

// serviceFailure is in the chain of Clean's error when a service does not start
// with the files applied.
type serviceFailure interface {
	error
	ServiceOutput() string
}

// Source is the base commit.
type Source interface {
	Files() []string
	ReadFile(path string) ([]byte, error)
}

// Blobs holds the contents of changed files.
type Blobs interface {
	ReadBlob(hash string) ([]byte, error)
}

// Settings are a project's.
type Settings struct {
	Commands job.Commands
	// JUnit holds globs of the reports that the test command writes, relative to Commands.Dir.
	JUnit []string
	// TestFiles holds globs of further test files and fixtures, relative to
	// Commands.Dir or to the repository's root.
	TestFiles []string
	// KnownFailures name the tests that may be red or skipped beside a change. A star stands for any text.
	KnownFailures []string
	// Missing is what the copies lack of a developer's clone.
	Missing []job.Missing
	// Timeout bounds each command.
	Timeout time.Duration
	// BrokenRemedy, if set, replaces the usual advice for a command that cannot run on the base.
	BrokenRemedy string
	// Unconfined means that there is no sandbox to blame for a failure.
	Unconfined bool
}

// Verifier checks changes against one base commit.
type Verifier struct {
	copies   Copies
	source   Source
	blobs    Blobs
	commit   string
	settings Settings
	base     baseline
	// units are the files and Go packages that have tests on the base.
	units map[string]bool
}

// New runs build, lint and test on the base, unless they have all passed there before.
// If they cannot run there, the error has ErrBroken in its chain.
func New(
	ctx context.Context, copies Copies, source Source, blobs Blobs, base job.Base, settings Settings,
) (*Verifier, error) {
	for _, globs := range [][]string{settings.JUnit, settings.TestFiles} {
		for _, glob := range globs {
			if !doublestar.ValidatePattern(glob) {
				return nil, &job.Problem{
					Kind:   job.Misconfigured,
					Cause:  fmt.Sprintf("%q is not a valid glob", glob),
					Remedy: "Correct it in the project's settings; a glob looks like reports/**/*.xml.",
				}
			}
		}
	}
	v := &Verifier{copies: copies, source: source, blobs: blobs, commit: base.Commit, settings: settings}
	if err := v.loadBaseline(ctx); err != nil {
		return nil, err
	}
	if err := v.needsMissing(v.base.Suite); err != nil {
		return nil, err
	}
	v.units = unitsOf(v.base.Suite.Tests)
	return v, nil
}

func (v *Verifier) command(line string) job.Command {
	return job.Command{
		Line: line, Title: line, Dir: v.settings.Commands.Dir, Timeout: v.settings.Timeout,
		// Without CI, Jest and Vitest write a missing snapshot and pass. Nx and
		// Turborepo would replay a cached success and run nothing.
		Env: []string{"CI=true", "NO_COLOR=1", "NX_SKIP_NX_CACHE=true", "NX_DAEMON=false", "TURBO_FORCE=true"},
	}
}

func (v *Verifier) suite() runner.Suite {
	return runner.Suite{Command: v.command(v.settings.Commands.Test), JUnit: v.settings.JUnit}
}

// step runs build or lint. One that is not set succeeds.
func (v *Verifier) step(ctx context.Context, workspace job.Workspace, line string) (job.Output, error) {
	if line == "" {
		return job.Output{}, nil
	}
	output, err := workspace.Shell.Run(ctx, v.command(line))
	paths := runner.Relative(workspace)
	output.Stdout, output.Stderr = paths.Replace(output.Stdout), paths.Replace(output.Stderr)
	return output, err
}

// test runs the suite, or some of it, and says how that went.
func (v *Verifier) test(ctx context.Context, workspace job.Workspace, only runner.Selection) (runner.Results, error) {
	report, err := v.suite().Run(ctx, workspace, only)
	if err == nil {
		progress.Recordf(ctx, progress.Info, "%s", describeRun(report))
	}
	return report, err
}

// run builds and tests in a copy of its own, so that no run meets the files or
// the database rows that another left. A failed build is the report's fault.
func (v *Verifier) run(
	ctx context.Context, what string, files []job.FileChange, only runner.Selection,
) (runner.Results, error) {
	var report runner.Results
	err := v.built(ctx, what, files, func(workspace job.Workspace, build job.Output) (err error) {
		if !build.OK() {
			report = runner.Results{Fault: describeOutput(build), TimedOut: build.TimedOut}
			return nil
		}
		report, err = v.test(ctx, workspace, only)
		return err
	})
	return report, err
}

// built lends a copy in which build has run.
func (v *Verifier) built(
	ctx context.Context, what string, files []job.FileChange, use func(job.Workspace, job.Output) error,
) error {
	progress.Recordf(ctx, progress.Step, "%s", what)
	return v.copies.Clean(ctx, files, func(workspace job.Workspace) error {
		build, err := v.step(ctx, workspace, v.settings.Commands.Build)
		if err != nil {
			return err
		}
		return use(workspace, build)
	})
}

// narrow returns the selection if the project's runners obey one.
func (v *Verifier) narrow(selection runner.Selection) runner.Selection {
	if !v.base.Suite.Selective {
		return runner.Selection{}
	}
	return selection
}
