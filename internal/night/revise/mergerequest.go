package revise

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// mergeRequest is what has been read of one merge request and its branch.
type mergeRequest struct {
	name string
	// now is how it stands on the forge.
	now forge.Details
	// tip is the branch's, and target the base branch as it is now.
	tip    string
	target job.Base
	branch vcs.Divergence
	// untouched means that every commit on the branch is ours.
	untouched bool
	// rewritten means that the base no longer has the commit that the fix was made on.
	rewritten bool
	// clashes are the files that the branch and the base have both changed since they parted.
	clashes  []string
	answered []marker.Key
	// red are the jobs that the change turned red.
	red []forge.FailedJob

	// inHand is the revision that this run works on, if any.
	inHand *job.Case
	done   []job.Revised
}

// read fills in mr, and reports whether there is still anything to follow.
func (r *Reviser) read(ctx context.Context, mr *mergeRequest) (open bool, err error) {
	if mr.now.State != forge.Opened {
		return false, nil
	}
	mr.now, err = r.Forge.Details(ctx, mr.now.Number)
	// With its markers taken out, its error is unknown.
	if err != nil || mr.now.State != forge.Opened || len(mr.now.Keys) == 0 {
		return false, err
	}
	if found, err := r.fetch(ctx, mr); !found {
		return false, err
	}
	if err := r.compare(mr); err != nil {
		return false, err
	}
	mr.answered = mr.now.Said()
	for _, c := range r.Ledger.Revisions(mr.now.Number) {
		if c.Phase == job.PhasePublished {
			mr.answered = append(mr.answered, job.Tokens(c.Task.Revision.Feedback)...)
		}
	}
	return len(mr.branch.Commits) > 0 && mr.branch.MadeByUs(mr.now.Branch) || mr.rewritten, nil
}

// fetch brings the branch and its base into the mirror, unless the branch is gone.
func (r *Reviser) fetch(ctx context.Context, mr *mergeRequest) (found bool, _ error) {
	tips, err := r.Repo.Branches(ctx)
	// The listing may be as old as the revisions of other merge requests have made it.
	if err == nil && mr.now.Head != "" && mr.now.Head != tips[mr.now.Branch] {
		tips, err = r.Repo.FetchBranches(ctx)
	}
	if err != nil {
		return false, err
	}
	mr.tip = tips[mr.now.Branch]
	mr.target, err = r.Repo.Target(ctx, mr.now.Base)
	if err != nil || mr.tip == "" {
		return false, err
	}
	commit, err := r.Git.Find(ctx, mr.tip, mr.now.Branch)
	return commit != nil, err
}

// compare works out how the branch and its base have parted.
func (r *Reviser) compare(mr *mergeRequest) (err error) {
	mr.branch, err = r.Git.Divergence(mr.tip, mr.target.Commit)
	if errors.Is(err, vcs.ErrFarApart) {
		mr.rewritten = true
		return nil
	}
	if err != nil {
		return err
	}
	// A commit that a person amends or rebases keeps its message, but gets another committer.
	mr.untouched = !slices.ContainsFunc(mr.branch.Commits, func(commit vcs.OwnCommit) bool {
		// The name counts too, since the token's address may be a person's own.
		committed := commit.CommitterEmail == job.NobodysEmail ||
			commit.CommitterEmail == r.Author.Email && commit.CommitterName == r.Author.Name
		return !committed || !mr.isOurs(commit)
	})
	for _, commit := range mr.branch.Commits {
		if !mr.isOurs(commit) {
			continue
		}
		// A revision names its base, which a redo has merged into the branch.
		madeOn, _ := marker.ReadRevision(commit.Message)
		madeOn = cmp.Or(madeOn, commit.Parent)
		onBranch, branchErr := r.Git.InHistory(madeOn, mr.tip)
		onBase, baseErr := r.Git.InHistory(madeOn, mr.target.Commit)
		if err := errors.Join(branchErr, baseErr); err != nil {
			return err
		}
		mr.rewritten = mr.rewritten || onBranch && !onBase
	}
	if mr.branch.Fork == mr.target.Commit {
		return nil
	}
	ours, err := r.Git.ChangedBetween(mr.branch.Fork, mr.tip)
	if err != nil {
		return err
	}
	theirs, err := r.Git.ChangedBetween(mr.branch.Fork, mr.target.Commit)
	mr.clashes = slices.DeleteFunc(ours, func(path string) bool { return !slices.Contains(theirs, path) })
	return err
}

// isOurs reports whether a commit's message names one of the merge request's errors.
func (mr *mergeRequest) isOurs(commit vcs.OwnCommit) bool {
	return slices.ContainsFunc(mr.now.Keys, func(key marker.Key) bool { return marker.Fixes(commit.Message, key) })
}

// holds reports whether an earlier run put a revision on the branch.
func (mr *mergeRequest) holds(c *job.Case) bool {
	return c.Commit != "" && (c.Commit == mr.tip || c.Task.Parent != mr.tip)
}

// reread comes just before an edit, since a person may have made one while the fixer worked.
func (r *Reviser) reread(ctx context.Context, mr *mergeRequest) (open bool, _ error) {
	now, err := r.Forge.Details(ctx, mr.now.Number)
	if err != nil {
		return false, err
	}
	mr.now = now
	r.Ledger.MergeRequestChanged(now.MergeRequest)
	return now.State == forge.Opened, nil
}
