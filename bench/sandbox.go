package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

const nobody = 65534

func (b bench) sandbox(ctx context.Context) error {
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("bwrap is not on PATH; it comes in the package bubblewrap")
	}
	if os.Geteuid() != 0 {
		return b.firstAndLater(ctx, "an ordinary user", nil)
	}
	return errors.Join(
		b.firstAndLater(ctx, "an ordinary user", &syscall.Credential{Uid: nobody, Gid: nobody}),
		b.firstAndLater(ctx, "root", nil))
}

// firstAndLater keeps them apart, since the first box of a project's turn searches the host for all.
func (b bench) firstAndLater(ctx context.Context, who string, user *syscall.Credential) error {
	return errors.Join(b.boxes(ctx, who+", the first box", "plain", user), b.boxes(ctx, who+", later boxes", "surveyed", user))
}

// boxes compares a kind of box that testdata/boxes.go knows with bwrap's. A nil user is ourselves.
func (b bench) boxes(ctx context.Context, what, kind string, user *syscall.Credential) error {
	dir, err := os.MkdirTemp(b.dir, "box")
	if err == nil && user != nil {
		err = os.Chown(dir, int(user.Uid), int(user.Gid))
	}
	if err != nil {
		return err
	}
	opening := func(kind string) side {
		return func() (got sample, err error) {
			cmd := exec.CommandContext(ctx, b.binary, "bench-boxes", kind, dir)
			cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{systemPath, "HOME=" + b.dir}, &syscall.SysProcAttr{Credential: user}
			output, err := cmd.CombinedOutput()
			if err != nil {
				return got, fmt.Errorf("%s: %w: %s", what, err, output)
			}
			_, err = fmt.Sscan(string(output), &got.wall, &got.cpu)
			return got, err
		}
	}
	got, err := b.inTurn(opening(kind), opening("bwrap"))
	if err == nil {
		compareTimes(what, got[0], got[1], 3)
	}
	return err
}
