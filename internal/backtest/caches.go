package backtest

import (
	"context"
	"errors"
	"slices"

	"autofixd/internal/localfix/checkout"
	"autofixd/internal/run/progress"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
)

// leastToShare is how many cases it takes to win back the time of filling the shelf.
const leastToShare = 3

// oldestToTry is nil if the shelf is filled already, or is not worth it.
func (b *Backtest) oldestToTry(commits []checkout.Commit) *checkout.Commit {
	left := slices.DeleteFunc(slices.Clone(commits), func(commit checkout.Commit) bool {
		return b.load(commit).Done || b.unfit(commit) != ""
	})
	if len(left) < leastToShare || b.Shelf.Commit() == left[len(left)-1].Parent {
		return nil
	}
	return &left[len(left)-1]
}

// fillShelf runs setup and the checks before the oldest of the fixes, for each case to start with their caches.
func (t *trial) fillShelf(ctx context.Context) error {
	if t.oldest == nil {
		return nil
	}
	filling := trial{Backtest: t.Backtest, commit: *t.oldest}
	t.oldest = nil
	progress.Recordf(ctx, progress.Step, "Filling the caches on %.10s, which has none of the fixes", filling.commit.Parent)
	// If the commands fail there, its own case will say so.
	if filling.prepare(ctx) != nil {
		return errors.Join(context.Cause(ctx), vcs.DiskProblem(workspace.Remove(t.WorkDir)))
	}
	return errors.Join(t.Shelf.Take(t.WorkDir), vcs.DiskProblem(workspace.Remove(t.WorkDir)))
}
