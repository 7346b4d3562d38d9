// Package staging works out what the staging branch should hold: the base's
// tip plus the Ready fixes that can be laid on it without a merge.
//
// The branch only ever moves forward, so that `git pull` on a staging server
// keeps working. Each commit has the old tip and the base's tip as its parents,
// and a tree that is made afresh.
package staging

import (
	"context"
	"fmt"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// Fix is a Ready fix: one commit on an earlier commit of the base, or a revision
// of one. The commit is fetched from Branch if the mirror lacks it.
type Fix struct{ Branch, Commit string }

// Plan is the staging branch's next state.
type Plan struct {
	// Commit is what the branch should become; empty when there is nothing to push.
	Commit string
	// Included are on the branch once Commit, if any, is pushed.
	Included []Fix
	LeftOut  []LeftOut
	// Foreign means that the branch holds commits that are not ours. Nothing
	// is then included or pushed.
	Foreign bool
}

// LeftOut is a fix that is not on the branch.
type LeftOut struct {
	Fix Fix
	// Why is a clause in plain text, such as "main has since changed cart.go".
	Why string
}

// Branch is a project's staging branch.
type Branch struct {
	Mirror *vcs.Mirror
	Name   string
	Author job.Author
	// Subject puts words into the form that the team has on a base, and escapes them.
	Subject func(ctx context.Context, base job.Base, words string) (string, error)
	SkipCI  bool
}

// Plan takes fixes oldest first. It writes nothing to the remote.
func (b Branch) Plan(ctx context.Context, base job.Base, fixes []Fix, now time.Time) (Plan, error) {
	if strings.EqualFold(b.Name, base.Branch) {
		return Plan{}, &job.Problem{Kind: job.Misconfigured,
			Cause:  fmt.Sprintf("the staging branch %s is the base branch", b.Name),
			Remedy: "Give staging a branch of its own in the config."}
	}
	old, err := b.readTip(ctx, base)
	if err != nil || old.foreign {
		return Plan{Foreign: old.foreign}, err
	}
	plan, commits, err := b.choose(ctx, base, fixes)
	if err != nil || len(plan.Included) == 0 && !old.ahead {
		return plan, err
	}
	tree, err := b.Mirror.Overlay(base.Commit, commits)
	if err != nil {
		return Plan{}, err
	}
	if tree == old.tree {
		return plan, nil
	}
	commit := vcs.NewCommit{
		Tree: tree, Parent: base.Commit, AuthorName: b.Author.Name, AuthorEmail: b.Author.Email, Time: now,
	}
	parents := []string{base.Commit}
	if old.ahead {
		commit.Parent, commit.Merged, parents = old.commit, base.Commit, []string{old.commit, base.Commit}
	}
	commit.Message, err = b.message(ctx, base, plan.Included, marker.StagingTrailer(tree, parents))
	if err != nil {
		return Plan{}, err
	}
	if plan.Commit, err = b.Mirror.Commit(commit); err != nil {
		return Plan{}, err
	}
	return plan, nil
}

// tip is the branch as the remote has it. It is zero if there is no such branch.
type tip struct {
	commit, tree string
	// ahead means that the base's history lacks the commit, and foreign that
	// it is not ours either.
	ahead, foreign bool
}

func (b Branch) readTip(ctx context.Context, base job.Base) (tip, error) {
	hash, err := b.Mirror.StagingTip(ctx, b.Name)
	if hash == "" {
		return tip{}, err
	}
	commit, err := b.Mirror.Find(ctx, hash, b.Name)
	if err != nil {
		return tip{}, err
	}
	if commit == nil {
		return tip{}, &job.Problem{Kind: job.Transient, Err: vcs.ErrBranchTaken,
			Cause:  fmt.Sprintf("the branch %s changed while it was being read", b.Name),
			Remedy: "The next run looks at it again."}
	}
	behind, err := b.Mirror.InHistory(hash, base.Commit)
	if err != nil {
		return tip{}, err
	}
	found := tip{commit: hash, tree: commit.Tree, ahead: !behind}
	found.foreign = found.ahead && !marker.IsStaging(commit.Message, commit.Tree, commit.Parents)
	if !found.ahead || found.foreign {
		return found, nil
	}
	kept, err := b.Mirror.InHistory(commit.Parents[len(commit.Parents)-1], base.Commit)
	if err == nil && !kept {
		err = &job.Problem{
			Cause:  fmt.Sprintf("%s holds commits that were taken out of %s", b.Name, base.Branch),
			Remedy: "Delete it, and the next run makes it anew."}
	}
	return found, err
}
