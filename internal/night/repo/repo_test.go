package repo_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/night/repo"
	"autofixd/internal/vcs"
)

// remote has one branch, whose history is a list of commits, and counts its pushes.
type remote struct {
	history []string
	pushes  int
}

func (r *remote) Fetch(context.Context, string) (job.Base, error) {
	if len(r.history) == 0 {
		return job.Base{}, vcs.ErrNoBranch
	}
	return job.Base{Branch: "main", Commit: r.history[len(r.history)-1]}, nil
}

func (r *remote) Branches(context.Context) (map[string]string, error) {
	return map[string]string{"autofix/SHOP-1": "x"}, nil
}

func (r *remote) InHistory(commit, _ string) (bool, error) {
	return slices.Contains(r.history, commit), nil
}

func (r *remote) Push(context.Context, string, string) error {
	r.pushes++
	return nil
}

func (r *remote) PushRevision(ctx context.Context, commit, branch string) error {
	return r.Push(ctx, commit, branch)
}

func TestEveryPushLooksAtTheBaseAgain(t *testing.T) {
	for name, row := range map[string]struct {
		later []string
		gone  bool
	}{
		"it is as it was":  {[]string{"a", "b"}, false},
		"it has moved on":  {[]string{"a", "b", "c"}, false},
		"it was rewritten": {[]string{"a", "c"}, true},
		"it was deleted":   {nil, true},
	} {
		git := &remote{history: []string{"a", "b"}}
		project := repo.New(git, "", "")
		base, _ := project.Base(t.Context())
		git.history = row.later
		err := errors.Join(project.Push(t.Context(), "f", "autofix/A", base), project.PushRevision(t.Context(), "g", "autofix/A", base))
		if errors.Is(err, job.ErrBaseGone) != row.gone || (git.pushes == 0) != row.gone {
			t.Errorf("%s: %d pushes, %v", name, git.pushes, err)
		}
	}
}

func TestADryRunSeesItsOwnPushesAndMakesNone(t *testing.T) {
	git := &remote{history: []string{"a"}}
	project := repo.New(repo.DryRun(git), "", "")
	err := project.Push(t.Context(), "f", "autofix/SHOP-1-2", job.Base{Branch: "main", Commit: "a"})
	free, _ := project.FreeBranch(t.Context(), "SHOP-1", func(branch string) bool { return branch == "autofix/SHOP-1-3" })
	if err != nil || git.pushes > 0 || free != "autofix/SHOP-1-4" {
		t.Errorf("%d pushes, %v; the next branch is %s", git.pushes, err, free)
	}
}
