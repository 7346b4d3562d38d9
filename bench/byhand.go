package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

// byHand is a developer's clone.
type byHand struct {
	app       *application
	dir, home string
	profile   []string
}

// warm makes the clone and checks the base in it. It must not see the fix, which its caches would keep.
func (h *byHand) warm(ctx context.Context) error {
	_, err := git(ctx, h.app.dir, nil, "clone", h.app.repo, h.dir)
	if err := errors.Join(err, os.Mkdir(h.home, 0o755)); err != nil {
		return err
	}
	commands := h.app.project.Commands()
	return errors.Join(h.run(ctx, "", commands.Dir, commands.Setup), h.check(ctx))
}

// fix makes the calls that prove a fix: the checks before and with it, and its test once with it and twice without.
func (h *byHand) fix(ctx context.Context, proof job.Evidence) (sample, error) {
	h.profile = nil
	commands := h.app.project.Commands()
	takeOut := "git restore --source=" + proof.Base + " --"
	for _, name := range proof.FixFiles {
		takeOut += " " + escape.ShellWord(":(literal)"+name)
	}
	return timed(func() error {
		return errors.Join(h.run(ctx, "pull", "", "git fetch -q && git clean -fdq && git reset -q --hard origin/main"),
			h.run(ctx, "setup", commands.Dir, commands.Setup), h.check(ctx), h.app.writeFix(h.dir), h.check(ctx),
			h.run(ctx, "one test", "", proof.FailingCommand), h.run(ctx, "", "", takeOut),
			h.seeItFail(ctx, proof), h.seeItFail(ctx, proof))
	})
}

func (h *byHand) seeItFail(ctx context.Context, proof job.Evidence) error {
	if h.run(ctx, "one test", "", proof.FailingCommand) == nil {
		return errors.New("by hand, the test passes without the fix")
	}
	return nil
}

func (h *byHand) check(ctx context.Context) error {
	commands := h.app.project.Commands()
	err := errors.Join(h.run(ctx, "build", commands.Dir, commands.Build), h.run(ctx, "lint", commands.Dir, commands.Lint))
	if failed := h.run(ctx, "test", commands.Dir, commands.Test); len(h.app.project.KnownFailures) == 0 {
		return errors.Join(err, failed)
	}
	return err
}

func (h *byHand) run(ctx context.Context, name, dir, line string) error {
	if line == "" {
		return nil
	}
	cmd := exec.CommandContext(ctx, "bash", "-c", line)
	// Go would answer for a test from its cache, and autofixd never lets it. A warm clone has Python's bytecode.
	own := []string{"HOME=" + h.home, "CI=true", "GOFLAGS=-count=1 " + os.Getenv("GOFLAGS"),
		"PYTHONDONTWRITEBYTECODE=", "PATH=" + os.Getenv("PATH") + ":" + filepath.Join(h.home, ".local/bin")}
	cmd.Dir, cmd.Env = filepath.Join(h.dir, dir), slices.Concat(os.Environ(), own, h.app.project.Env)
	began := time.Now()
	output, err := cmd.CombinedOutput()
	if name != "" {
		h.profile = append(h.profile, fmt.Sprintf("%s %.1f s", name, time.Since(began).Seconds()))
	}
	if err != nil {
		return fmt.Errorf("by hand, `%s`: %w\n%s", line, err, clip.Middle(string(output), 4000))
	}
	return nil
}
