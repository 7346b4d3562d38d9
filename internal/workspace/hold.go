package workspace

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"autofixd/internal/run/progress"
	"autofixd/internal/system/sleep"
	"autofixd/internal/vcs"
)

// Hold keeps doctor out of the projects' roots until release is called, and first waits for one that is in them.
func Hold(ctx context.Context, workDir string) (release func(), _ error) {
	dir, err := openWorkDir(workDir)
	if err != nil {
		return nil, vcs.DiskProblem(err)
	}
	defer progress.Begin(ctx, "waiting for doctor")()
	for errors.Is(unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		if !sleep.For(ctx, time.Second/4) {
			_ = dir.Close()
			return nil, context.Cause(ctx)
		}
	}
	return func() { _ = dir.Close() }, nil
}

// TryHold is Hold for doctor. It returns nil if the folder is held, or is another
// user's, who could not delete what would be left in it.
func TryHold(workDir string) (release func()) {
	dir, err := openWorkDir(workDir)
	if err != nil {
		return nil
	}
	info, err := dir.Stat()
	own := err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
	if !own || unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		_ = dir.Close()
		return nil
	}
	return func() { _ = dir.Close() }
}

func openWorkDir(workDir string) (*os.File, error) {
	if err := os.MkdirAll(workDir, 0o755); err != nil {
		return nil, err
	}
	return os.Open(workDir)
}
