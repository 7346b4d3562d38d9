package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
)

const trackedFiles, ignoredFiles = 10_000, 50_000

// checkouts makes folders from one repository, as autofixd does and as git does.
type checkouts struct {
	repo   string
	mirror *vcs.Mirror
	base   job.Base
}

func (b bench) newCheckouts(ctx context.Context, files int) (c checkouts, err error) {
	if c.repo, err = os.MkdirTemp(b.dir, "repo"); err != nil {
		return c, err
	}
	if _, err := git(ctx, c.repo, nil, "init", "--bare", "--initial-branch=main"); err != nil {
		return c, err
	}
	if err := commitFiles(ctx, c.repo, sourceFiles(files)); err != nil {
		return c, err
	}
	c.mirror, err = vcs.OpenMirror(c.repo+"-mirror", vcs.Remote{URL: c.repo, Retry: remote.DefaultPolicy()})
	if err != nil {
		return c, err
	}
	c.base, err = c.mirror.Fetch(ctx, "main")
	return c, err
}

// ours prepares a project that has no setup, in the sandbox.
func (c checkouts) ours(ctx context.Context, dir string) error {
	// A fetch empties the mirror's caches, as it does before each real fill.
	if _, err := c.mirror.Fetch(ctx, "main"); err != nil {
		return err
	}
	_, err := workspace.Prepare(ctx, c.mirror, c.base, workspace.Settings{Root: dir})
	return err
}

func (c checkouts) theirs(ctx context.Context, dir string) error {
	_, err := git(ctx, c.repo, nil, "worktree", "add", "--detach", dir, "main")
	return err
}

func (b bench) fill(ctx context.Context) error {
	c, err := b.newCheckouts(ctx, trackedFiles)
	if err != nil {
		return err
	}
	got, err := b.inTurn(b.inNewFolder(func(dir string) error { return c.ours(ctx, dir) }),
		b.inNewFolder(func(dir string) error { return c.theirs(ctx, dir) }))
	if err == nil {
		compareTimes("fill", got[0], got[1], 1.5)
	}
	return err
}

func (b bench) stage(ctx context.Context) error {
	c, err := b.newCheckouts(ctx, trackedFiles)
	if err != nil {
		return err
	}
	prepared, err := workspace.Prepare(ctx, c.mirror, c.base, workspace.Settings{Root: c.repo + "-ours"})
	if err != nil {
		return err
	}
	files, err := prepared.Open(ctx, "autofix/BENCH-1")
	if err != nil {
		return err
	}
	defer files.Close()
	ours, theirs := files.Workspace().Dir, c.repo+"-theirs"
	if err := errors.Join(c.theirs(ctx, theirs), addIgnored(ours), addIgnored(theirs)); err != nil {
		return err
	}
	// git is at its fastest once its index is a second younger than every file.
	syscall.Sync()
	time.Sleep(time.Second)
	if _, err := git(ctx, theirs, nil, "status"); err != nil {
		return err
	}
	got, err := b.inTurn(
		editing(ours, func() (string, error) {
			change, err := files.Stage(ctx)
			return string(change.Patch), err
		}),
		editing(theirs, func() (string, error) {
			if _, err := git(ctx, theirs, nil, "add", "-A"); err != nil {
				return "", err
			}
			return git(ctx, theirs, nil, "diff", "--cached")
		}))
	if err == nil {
		compareTimes("stage", got[0], got[1], 2)
	}
	return err
}

func addIgnored(dir string) error {
	for n := range ignoredFiles {
		path := filepath.Join(dir, sourcePath("node_modules", n))
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			return err
		}
	}
	return nil
}

// editing changes one file anew in each round, and times stage, which must find just that.
func editing(dir string, stage func() (patch string, err error)) side {
	return func() (sample, error) {
		line := fmt.Sprintf("export const edited = %d;\n", time.Now().UnixNano())
		if err := os.WriteFile(filepath.Join(dir, sourcePath("src", trackedFiles/2)), []byte(line), 0o644); err != nil {
			return sample{}, err
		}
		return timed(func() error {
			patch, err := stage()
			if err == nil && (!strings.Contains(patch, "+"+line) || strings.Count(patch, "diff --git") != 1) {
				return fmt.Errorf("the patch of %s is not the one edit", dir)
			}
			return err
		})
	}
}
