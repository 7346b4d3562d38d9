package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/vcs"
)

// CheckBase makes a change a Draft if the base has since changed its files, for
// then the evidence is not about what would be merged.
func (p Publisher) CheckBase(ctx context.Context, c *job.Case) error {
	tip, err := p.Restore(ctx, c)
	if err != nil || tip == c.Task.Base.Commit || c.Verdict.Has(job.BaseMoved) {
		return err
	}
	changed, err := p.Git.ChangedBetween(c.Task.Base.Commit, tip)
	if err != nil {
		return err
	}
	both := slices.DeleteFunc(c.Fix.Change.Paths(), func(path string) bool { return !slices.Contains(changed, path) })
	if len(both) == 0 {
		return nil
	}
	c.Verdict.Add(job.Reason{Code: job.BaseMoved, Text: fmt.Sprintf(
		"Since the commit that the checks started from, %s has changed files that the fix touches: %s.",
		c.Task.Base.Branch, strings.Join(both, ", "))})
	return p.Ledger.Save(ctx, c)
}

// Commit commits a fix or a revision.
func (p Publisher) Commit(ctx context.Context, c *job.Case) error {
	writer, err := p.Manners.Dress(ctx, p.Writer, c.Task, c.Fix)
	if err != nil {
		return err
	}
	commit := vcs.NewCommit{
		Tree: c.Fix.Change.Tree, Parent: c.Task.Parent, Message: writer.CommitMessage(c),
		AuthorName: p.Manners.Author.Name, AuthorEmail: p.Manners.Author.Email, Time: c.Opened.UTC(),
	}
	if revision := c.Task.Revision; revision != nil {
		commit.Message = writer.RevisionMessage(c)
		if revision.Redoes() {
			commit.Merged = c.Task.Base.Commit
		}
	}
	c.Commit, err = p.Git.Commit(commit)
	return err
}

// push takes the next free name if the branch holds anything else, which is someone's
// work, or if branch_prefix has changed since the name was chosen.
func (p Publisher) push(ctx context.Context, c *job.Case) error {
	if pushed, err := p.findPushed(ctx, c); pushed || err != nil {
		return err
	}
	if err := p.Commit(ctx, c); err != nil {
		return err
	}
	if p.Manners.Prefix.Starts(c.Task.Branch) {
		progress.Recordf(ctx, progress.Step, "Pushing %s", c.Task.Branch)
		if err := p.Repo.Push(ctx, c.Commit, c.Task.Branch, c.Task.Base); !errors.Is(err, vcs.ErrBranchTaken) {
			return err
		}
		progress.Recordf(ctx, progress.Info, "that branch holds someone else's commit")
		if _, err := p.Repo.FetchBranches(ctx); err != nil {
			return err
		}
	}
	free, err := p.Repo.FreeBranch(ctx, c.Task.Name, p.Ledger.BranchUsed)
	if err != nil {
		return err
	}
	c.Task.Branch = free
	if err := p.Ledger.Save(ctx, c); err != nil {
		return err
	}
	progress.Recordf(ctx, progress.Step, "Pushing %s", free)
	return p.Repo.Push(ctx, c.Commit, free, c.Task.Base)
}

// findPushed recognises what a killed run has pushed by its content. Its hash
// would differ now if the author, the style or the signature did.
func (p Publisher) findPushed(ctx context.Context, c *job.Case) (bool, error) {
	tips, err := p.Repo.Branches(ctx)
	tip, exists := tips[c.Task.Branch]
	if !exists {
		return false, err
	}
	commit, err := p.Git.Find(ctx, tip, c.Task.Branch)
	if commit == nil || commit.Tree != c.Fix.Change.Tree || !slices.Equal(commit.Parents, []string{c.Task.Parent}) ||
		!marker.Fixes(commit.Message, c.Task.Error.Key) {
		return false, err
	}
	c.Commit = tip
	return true, nil
}
