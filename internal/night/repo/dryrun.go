package repo

import (
	"context"
	"maps"

	"autofixd/internal/job"
)

// DryRun returns a Git that reads real, and only remembers its pushes.
func DryRun(real Git) Git { return dryRun{real, map[string]string{}} }

// dryRun does not embed real, so that a write which is added to Git cannot slip through.
type dryRun struct {
	real   Git
	pushed map[string]string
}

func (d dryRun) Fetch(ctx context.Context, branch string) (job.Base, error) {
	return d.real.Fetch(ctx, branch)
}

func (d dryRun) InHistory(commit, tip string) (bool, error) { return d.real.InHistory(commit, tip) }

func (d dryRun) Branches(ctx context.Context) (map[string]string, error) {
	tips, err := d.real.Branches(ctx)
	if err == nil {
		maps.Copy(tips, d.pushed)
	}
	return tips, err
}

func (d dryRun) Push(_ context.Context, commit, branch string) error {
	d.pushed[branch] = commit
	return nil
}

func (d dryRun) PushRevision(ctx context.Context, commit, branch string) error {
	return d.Push(ctx, commit, branch)
}
