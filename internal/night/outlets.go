package night

import (
	"context"
	"maps"
	"path/filepath"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/local"
	"autofixd/internal/job"
	"autofixd/internal/state"
	"autofixd/internal/vcs"
)

// outlets are all the ways in which a run changes what the forge or Sentry holds, or
// what counts as handled. A dry run swaps them here, and no other code knows of it.
type outlets struct {
	forge forge.Forge
	// follower is nil for a forge whose merge requests are not followed.
	follower forge.Follower
	push     func(ctx context.Context, commit, branch string) error
	// branches are the remote's, each with its tip.
	branches func(ctx context.Context) (map[string]string, error)
	saveCase func(ctx context.Context, c *job.Case, objects []byte) error
	saveFate func(ctx context.Context, project string, fate job.Fate) error
	setMark  func(ctx context.Context, mark state.Mark, to time.Time) error
	note     func(ctx context.Context, on job.Key, words string) error
}

func (r *run) outlets(project Project, mirror *vcs.Mirror) outlets {
	follower, _ := project.Forge.(forge.Follower)
	if !r.request.DryRun {
		return outlets{forge: project.Forge, follower: follower, push: mirror.Push, branches: mirror.Branches, saveCase: r.Store.SaveCase, saveFate: r.Store.SaveFate, setMark: r.Store.SetMark,
			note: project.Sentry.Note}
	}
	pushed, drafts := map[string]string{}, local.New(filepath.Join(r.record.Dir, project.Name), r.Now)
	if follower != nil {
		follower = forge.DryFollower(follower, drafts)
	}
	return outlets{
		forge: forge.DryRun(project.Forge, drafts), follower: follower,
		push: func(_ context.Context, commit, branch string) error {
			pushed[branch] = commit
			return nil
		},
		branches: func(ctx context.Context) (map[string]string, error) {
			tips, err := mirror.Branches(ctx)
			if err == nil {
				maps.Copy(tips, pushed)
			}
			return tips, err
		},
		saveCase: func(context.Context, *job.Case, []byte) error { return nil },
		saveFate: func(context.Context, string, job.Fate) error { return nil },
		setMark:  func(context.Context, state.Mark, time.Time) error { return nil },
		note:     func(context.Context, job.Key, string) error { return nil },
	}
}
