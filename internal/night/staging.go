package night

import (
	"context"
	"fmt"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/staging"
)

// putOnStaging adds a fix that has no merge request yet, so that the merge
// request can say whether it is there.
func (v *visit) putOnStaging(ctx context.Context, c *job.Case) {
	if c.StagingURL = ""; v.project.Staging.Branch == "" || c.Verdict.Outcome != job.Ready {
		return
	}
	fix := staging.Fix{Branch: c.Task.Branch, Commit: c.Commit}
	plan, err := v.restage(ctx, fix)
	if err != nil {
		job.Recordf(ctx, job.EventWarning, "cannot update the staging branch: %v", err)
	} else if slices.Contains(plan.Included, fix) {
		c.StagingURL = v.project.Staging.URL
	}
}

// tendStaging ends each visit, since fixes are merged and closed and the base
// moves on. No trouble with staging fails a run.
func (v *visit) tendStaging(ctx context.Context) {
	name := v.project.Staging.Branch
	if name == "" || ctx.Err() != nil {
		return
	}
	state := &v.summary.Staging
	state.URL = v.project.Staging.URL
	plan, err := v.restage(ctx)
	switch {
	case err != nil:
		state.Notes = []string{fmt.Sprintf("The staging branch was not updated: %v", err)}
		return
	case plan.Foreign:
		state.Notes = []string{fmt.Sprintf("The staging branch %s holds commits that are not autofixd's, so it is left alone. Copy those that you need to another branch, then delete this one.", name)}
		return
	}
	for _, fix := range plan.Included {
		request, _ := v.history.onBranch(fix.Branch)
		state.Fixes = append(state.Fixes, job.StagedFix{MergeRequest: request.Number, URL: request.URL, Commit: fix.Commit, Keys: request.Keys})
	}
	for _, left := range plan.LeftOut {
		state.Notes = append(state.Notes, fmt.Sprintf("%s is not on staging: %s.", left.Fix.Branch, left.Why))
	}
}

// restage makes the branch the base plus the open Ready fixes, and then those given.
func (v *visit) restage(ctx context.Context, more ...staging.Fix) (staging.Plan, error) {
	job.Recordf(ctx, job.EventStep, "Updating the staging branch")
	base, err := v.mirror.Fetch(ctx, v.project.Base)
	if err != nil {
		return staging.Plan{}, err
	}
	tips, err := v.out.branches(ctx)
	if err != nil {
		return staging.Plan{}, err
	}
	var fixes []staging.Fix
	for _, request := range v.history.allMergeRequests {
		if commit := job.ReadyCommit(request.Keys); request.State == forge.Opened && !request.Draft && commit != "" && tips[request.Branch] == commit {
			fixes = append(fixes, staging.Fix{Branch: request.Branch, Commit: commit})
		}
	}
	branch := staging.Branch{
		Mirror: v.mirror, Name: v.project.Staging.Branch,
		AuthorName: v.project.AuthorName, AuthorEmail: v.project.AuthorEmail, SkipCI: v.project.Writer.SkipCI,
	}
	plan, err := branch.Plan(ctx, base, append(fixes, more...), v.Now())
	if err != nil || plan.Commit == "" {
		return plan, err
	}
	return plan, v.out.push(ctx, plan.Commit, branch.Name)
}
