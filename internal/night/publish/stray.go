package publish

import (
	"context"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

// StrayBranch returns a branch that holds our fix for the task but has no merge
// request, as is left when the data folder is lost. It may be empty.
func (p Publisher) StrayBranch(ctx context.Context, task job.Task) (string, error) {
	branch, err := p.strayUnder(ctx, p.Manners.Prefix, task)
	if branch != "" || err != nil || p.Manners.Prefix == vcs.DefaultPrefix {
		return branch, err
	}
	return p.strayUnder(ctx, vcs.DefaultPrefix, task)
}

func (p Publisher) strayUnder(ctx context.Context, prefix vcs.Prefix, task job.Task) (string, error) {
	tips, err := p.Repo.Branches(ctx)
	if err != nil {
		return "", err
	}
	for attempt := 1; ; attempt++ {
		name := prefix.Branch(task.Name, attempt)
		if p.Ledger.BranchUsed(name) {
			continue
		}
		tip, exists := tips[name]
		if !exists {
			return "", nil
		}
		commit, err := p.Git.Find(ctx, tip, name)
		if err != nil {
			return "", err
		}
		if commit == nil || len(commit.Parents) == 0 || !marker.Fixes(commit.Message, task.Error.Key) {
			continue
		}
		// Merging one whose base was rewritten would bring back what was taken out.
		if onBase, err := p.Git.InHistory(commit.Parents[0], task.Base.Commit); onBase || err != nil {
			return name, err
		}
	}
}

// Adopt returns a judged case that gives a stray branch its merge request.
func (p Publisher) Adopt(ctx context.Context, task job.Task, branch string) (*job.Case, error) {
	c := p.Ledger.NewCase()
	c.Task, c.Words = task, summarize.PlainWords(task, nil)
	c.Task.Branch = branch
	c.Verdict.Add(job.Reason{
		Code: job.EvidenceLost,
		Text: "A run pushed this fix and was stopped, and its evidence was lost with the data folder.",
	})
	return c, p.Ledger.Judged(ctx, c)
}
