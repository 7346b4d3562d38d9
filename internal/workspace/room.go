package workspace

import (
	"context"
	"fmt"
	"strings"
	"syscall"

	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

const (
	// noRoom is too little for any command to work in.
	noRoom = 1 << 20
	// littleRoom allows for a command that deleted what it had written before it ended.
	littleRoom = 1 << 30
)

// roomShell turns a command's failure on a full disk into an error, since that
// says nothing of the base or of a change.
type roomShell struct {
	shell   job.Shell
	folders []string
	free    func(folder string) (uint64, error)
}

func (b *box) watchingRoom() job.Shell {
	return roomShell{shell: b.Box, folders: []string{b.dir, b.temp}, free: freeBytes}
}

func (s roomShell) Run(ctx context.Context, command job.Command) (job.Output, error) {
	output, err := s.shell.Run(ctx, command)
	if err != nil || output.OK() {
		return output, err
	}
	needed := uint64(noRoom)
	if strings.Contains(strings.ToLower(output.Text()), syscall.ENOSPC.Error()) {
		needed = littleRoom
	}
	for _, folder := range s.folders {
		free, err := s.free(folder)
		if err == nil && free < needed {
			return output, vcs.DiskProblem(fmt.Errorf("%s: %w", folder, syscall.ENOSPC))
		}
	}
	return output, nil
}

func freeBytes(folder string) (uint64, error) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(folder, &disk)
	return disk.Bavail * uint64(disk.Bsize), err
}
