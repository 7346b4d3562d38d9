// Package repo is a project's repository as one run sees it. It is the one place
// that fetches a base, and the only way to push.
package repo

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// Git is the mirror and its remote.
type Git interface {
	Fetch(ctx context.Context, branch string) (job.Base, error)
	Branches(ctx context.Context) (map[string]string, error)
	InHistory(commit, tip string) (bool, error)
	Push(ctx context.Context, commit, branch string) error
	PushRevision(ctx context.Context, commit, branch string) error
}

// Repo is not safe for concurrent use.
type Repo struct {
	git Git
	// base is the branch to fix, or empty for the remote's HEAD.
	base   string
	prefix vcs.Prefix
	// tips and branches are as they were last read.
	tips     map[string]job.Base
	branches map[string]string
}

// New returns a repository of which nothing has been read.
func New(git Git, base string, prefix vcs.Prefix) *Repo {
	return &Repo{git: git, base: base, prefix: prefix, tips: map[string]job.Base{}}
}

// FetchBase returns the project's base as it is now.
func (r *Repo) FetchBase(ctx context.Context) (job.Base, error) { return r.fetch(ctx, r.base) }

// Base returns the project's base, and fetches it only if this run has not.
func (r *Repo) Base(ctx context.Context) (job.Base, error) { return r.Target(ctx, r.base) }

// Target is Base for the branch that a merge request targets.
func (r *Repo) Target(ctx context.Context, branch string) (job.Base, error) {
	if base, known := r.tips[branch]; known {
		return base, nil
	}
	return r.fetch(ctx, branch)
}

func (r *Repo) fetch(ctx context.Context, branch string) (job.Base, error) {
	base, err := r.git.Fetch(ctx, branch)
	if err == nil {
		r.tips[branch], r.tips[base.Branch] = base, base
	}
	return base, err
}

// FetchBranches returns the remote's branches as they are now, each with its tip.
func (r *Repo) FetchBranches(ctx context.Context) (map[string]string, error) {
	branches, err := r.git.Branches(ctx)
	if err != nil {
		return nil, err
	}
	r.branches = branches
	return maps.Clone(branches), nil
}

// Branches fetches them only if this run has not.
func (r *Repo) Branches(ctx context.Context) (map[string]string, error) {
	if r.branches == nil {
		return r.FetchBranches(ctx)
	}
	return maps.Clone(r.branches), nil
}

// TipAfter returns the tip that a base's branch has now. If the branch no longer
// holds that commit, the error has job.ErrBaseGone in its chain.
func (r *Repo) TipAfter(ctx context.Context, madeOn job.Base) (string, error) {
	now, err := r.fetch(ctx, madeOn.Branch)
	if errors.Is(err, vcs.ErrNoBranch) {
		return "", baseGone(fmt.Sprintf("the fix was made on %s, which is gone", madeOn.Branch))
	}
	if err != nil {
		return "", err
	}
	holds, err := r.git.InHistory(madeOn.Commit, now.Commit)
	if err == nil && !holds {
		err = baseGone(fmt.Sprintf("the fix was made on a commit that %s no longer has (%.12s)", now.Branch,
			madeOn.Commit))
	}
	return now.Commit, err
}

func baseGone(cause string) error {
	return &job.Problem{Kind: job.Transient, Err: job.ErrBaseGone, Cause: cause,
		Remedy: "It is not pushed, since that would bring back what was taken out. A later run starts it again."}
}

// Push puts a commit on a new branch, or on staging. It first looks at the base
// again, so that no push brings back a commit that was taken out of it.
func (r *Repo) Push(ctx context.Context, commit, branch string, madeOn job.Base) error {
	return r.push(ctx, r.git.Push, commit, branch, madeOn)
}

// PushRevision is Push for a commit that goes on top of a branch's tip.
func (r *Repo) PushRevision(ctx context.Context, commit, branch string, madeOn job.Base) error {
	return r.push(ctx, r.git.PushRevision, commit, branch, madeOn)
}

type pushFunc func(ctx context.Context, commit, branch string) error

func (r *Repo) push(ctx context.Context, push pushFunc, commit, branch string, madeOn job.Base) error {
	if _, err := r.TipAfter(ctx, madeOn); err != nil {
		return err
	}
	return push(ctx, commit, branch)
}
