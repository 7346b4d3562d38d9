package main

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/sandbox"
	"autofixd/internal/workspace"
)

// checksOfAFix is how many clean copies the proof of a Ready fix takes, beside the base's and the fixer's.
const checksOfAFix = 4

// writeInstalled returns an archive of what a package manager might install, alone in its folder.
func (b bench) writeInstalled() (string, error) {
	var archive bytes.Buffer
	files, content := tar.NewWriter(&archive), bytes.Repeat([]byte("module.exports = 1;\n"), 100)
	for n := range ignoredFiles {
		header := tar.Header{Name: sourcePath("node_modules", n), Mode: 0o644, Size: int64(len(content)), ModTime: time.Now()}
		if err := files.WriteHeader(&header); err != nil {
			return "", err
		}
		if _, err := files.Write(content); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(b.dir, "archive")
	path := filepath.Join(dir, "installed.tar")
	return path, errors.Join(err, files.Close(), os.Chmod(dir, 0o755), os.WriteFile(path, archive.Bytes(), 0o644))
}

// inNewFolder deletes nothing between rounds: ext4 is slow to make files where others just were.
func (b bench) inNewFolder(work func(dir string) error) side {
	return func() (sample, error) {
		dir, err := os.MkdirTemp(b.dir, "folder")
		if err != nil {
			return sample{}, err
		}
		syscall.Sync()
		return timed(func() error { return work(dir) })
	}
}

func (b bench) unpack(ctx context.Context) error {
	archive, err := b.writeInstalled()
	if err != nil {
		return err
	}
	in := func(mode sandbox.Mode) side {
		return b.inNewFolder(func(dir string) error {
			box, err := sandbox.Open(ctx, sandbox.Spec{Mode: mode, Dir: dir, Home: dir, Temp: dir, Read: []string{archive}})
			if err != nil {
				return err
			}
			output, err := box.Run(ctx, job.Command{Line: "tar xf " + archive + " --no-same-owner --no-same-permissions"})
			if err == nil && !output.OK() {
				err = errors.New(output.Text())
			}
			return errors.Join(err, box.Close())
		})
	}
	got, err := b.inTurn(in(sandbox.ModeAuto), in(sandbox.ModeNone))
	if err == nil {
		compare("unpack, time", "ms", got[0].wall.Seconds()*1e3, got[1].wall.Seconds()*1e3, 1.3)
	}
	return err
}

func (b bench) copies(ctx context.Context) error {
	archive, err := b.writeInstalled()
	if err != nil {
		return err
	}
	c, err := b.newCheckouts(ctx, 100)
	if err != nil {
		return err
	}
	var installed *workspace.Prepared
	var root string
	prepare := func(setup string) (_ *workspace.Prepared, err error) {
		if root, err = os.MkdirTemp(b.dir, "root"); err != nil {
			return nil, err
		}
		return workspace.Prepare(ctx, c.mirror, c.base,
			workspace.Settings{Root: root, Commands: job.Commands{Setup: setup}, Read: []string{archive}})
	}
	first := func(setup string) side {
		return func() (_ sample, err error) {
			if installed, err = prepare(setup); err != nil {
				return sample{}, err
			}
			return copiesOfAFix(ctx, installed)
		}
	}
	got, err := b.inTurn(first("true"), first("tar xf "+archive),
		func() (sample, error) { return copiesOfAFix(ctx, installed) },
		b.inNewFolder(func(dir string) error {
			return exec.CommandContext(ctx, "cp", "-a", filepath.Join(root, "prepared/repo/node_modules"), dir).Run()
		}))
	if err != nil {
		return err
	}
	for i, what := range []string{"the first fix after setup", "each later fix"} {
		added := got[i+1].wall - got[0].wall
		compare("added to "+what, "ms", added.Seconds()*1e3, got[3].wall.Seconds()*1e3, 2)
	}
	return nil
}

func copiesOfAFix(ctx context.Context, prepared *workspace.Prepared) (sample, error) {
	nothing := func(job.Workspace) error { return nil }
	syscall.Sync()
	return timed(func() error {
		if err := prepared.Base(ctx, nothing); err != nil {
			return err
		}
		fixer, err := prepared.Open(ctx, "autofix/BENCH-1")
		if err != nil {
			return err
		}
		_, err = fixer.Stage(ctx)
		for range checksOfAFix {
			err = errors.Join(err, prepared.Clean(ctx, nil, nothing))
		}
		return errors.Join(err, fixer.Close())
	})
}
