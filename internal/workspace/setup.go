package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/vcs"
)

// setUpAfter makes the next preparation from the last, which may be none. If that is current
// and only source has changed since, setup runs on what it left, as it would after `git pull`.
func (p *Prepared) setUpAfter(ctx context.Context, last record, current bool) error {
	changed, onlySource := p.sourceChangedSince(last)
	if !current || !onlySource {
		return p.setUp(ctx, func() error { return p.inheritCaches(ctx, last) })
	}
	p.record.Made = last.Made
	err := p.setUp(ctx, func() error { return p.inheritInstalled(last, changed) })
	if err == nil || ctx.Err() != nil {
		return err
	}
	progress.Recordf(ctx, progress.Info, "setup does not pass on what it left before, so it starts from nothing")
	if err := removeAll(p.path(currentDir)); err != nil {
		return vcs.DiskProblem(err)
	}
	p.record.Made, p.record.Filled = time.Now(), nil
	return p.setUp(ctx, func() error { return nil })
}

// setUp calls inherit between the checkout and setup, to take what it wants of the last preparation.
func (p *Prepared) setUp(ctx context.Context, inherit func() error) error {
	repo := p.path(currentDir, repoDir)
	err := os.MkdirAll(repo, 0o755)
	for _, name := range []string{homeDir, gitDir, cacheDir} {
		err = errors.Join(err, os.Mkdir(p.path(currentDir, name), 0o700))
	}
	if err != nil {
		return vcs.DiskProblem(err)
	}
	files := p.worktree()
	defer files.close()
	if p.record.Pointers, err = files.CheckOut(ctx); err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Join(repo, p.settings.Commands.Dir)); err != nil || !info.IsDir() {
		return &job.Problem{Kind: job.Misconfigured,
			Cause:  fmt.Sprintf("%s has no folder %q", p.base.Branch, p.settings.Commands.Dir),
			Remedy: "Set dir to a folder of the repository, relative to its root."}
	}
	if install := p.settings.Install; install != nil {
		if err := install(ctx); err != nil {
			return err
		}
	}
	err = p.withCredentials(ctx, func(ctx context.Context) error {
		if err := errors.Join(inherit(), removeAll(p.path(preparedDir))); err != nil {
			return vcs.DiskProblem(err)
		}
		return p.runSetup(ctx)
	})
	if err != nil {
		return err
	}
	if p.record.Byproducts, err = p.leftBySetup(ctx, files); err != nil {
		return err
	}
	files.close()
	if err := os.Rename(p.path(currentDir), p.path(preparedDir)); err != nil {
		return vcs.DiskProblem(err)
	}
	return p.save()
}

func (p *Prepared) leftBySetup(ctx context.Context, files worktree) (vcs.Byproducts, error) {
	if p.settings.Install == nil && p.settings.Commands.Setup == "" {
		return vcs.Byproducts{}, nil
	}
	return files.Snapshot(ctx)
}

func (p *Prepared) runSetup(ctx context.Context) error {
	if p.settings.Commands.Setup == "" {
		return nil
	}
	progress.Recordf(ctx, progress.Step, "Setting up %s", p.base.Branch)
	box, err := p.openBox(ctx, withNetwork)
	if err != nil {
		return err
	}
	output, err := p.run(ctx, box, p.settings.Commands.Setup)
	if err := errors.Join(err, box.close()); err != nil || output.OK() {
		return err
	}
	remedy := "Check that setup works in a fresh clone, " +
		"and that the programs it needs are installed where autofixd runs."
	if output.TimedOut {
		remedy = "Raise limits.check_timeout, or make setup quicker."
	}
	return p.broken(failure{step: "setup", how: ending(output), output: output.Text(), remedy: remedy})
}
