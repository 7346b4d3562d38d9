package staging

import (
	"context"
	"fmt"
	"slices"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// Repo is the project's repository.
type Repo interface {
	FetchBase(ctx context.Context) (job.Base, error)
	FetchBranches(ctx context.Context) (map[string]string, error)
	Push(ctx context.Context, commit, branch string, madeOn job.Base) error
}

// Ledger knows the merge requests.
type Ledger interface {
	AllMergeRequests() []forge.MergeRequest
	OnBranch(branch string) (forge.MergeRequest, bool)
}

// Keeper keeps the branch at the base plus the open Ready fixes. With a Branch that
// has no name it does nothing. No trouble of its own fails a run.
type Keeper struct {
	Branch Branch
	// URL is where the branch is served.
	URL    string
	Repo   Repo
	Ledger Ledger
	Now    func() time.Time
}

// Add adds a fix that its merge request does not show yet, so that it can say whether the fix is there.
func (k Keeper) Add(ctx context.Context, c *job.Case) {
	c.StagingURL = ""
	if k.Branch.Name == "" || c.Verdict.Outcome != job.Ready {
		return
	}
	fix := Fix{Branch: c.Task.Branch, Commit: c.Commit}
	plan, err := k.update(ctx, fix)
	if err != nil {
		progress.Recordf(ctx, progress.Warning, "cannot update the staging branch: %v", err)
	} else if slices.Contains(plan.Included, fix) {
		c.StagingURL = k.URL
	}
}

// Update ends each run, since fixes are merged and closed and the base moves on.
func (k Keeper) Update(ctx context.Context) job.Staging {
	if k.Branch.Name == "" || ctx.Err() != nil {
		return job.Staging{}
	}
	now := job.Staging{URL: k.URL}
	plan, err := k.update(ctx)
	switch {
	case err != nil:
		now.Notes = []string{fmt.Sprintf("The staging branch was not updated: %v", err)}
		return now
	case plan.Foreign:
		now.Notes = []string{fmt.Sprintf(
			"The staging branch %s holds commits that are not autofixd's, so it is left alone. "+
				"Copy those that you need to another branch, then delete this one.", k.Branch.Name)}
		return now
	}
	for _, fix := range plan.Included {
		request, _ := k.Ledger.OnBranch(fix.Branch)
		now.Fixes = append(now.Fixes, job.StagedFix{
			MergeRequest: request.Number, URL: request.URL, Commit: fix.Commit, Keys: request.Keys,
		})
	}
	for _, left := range plan.LeftOut {
		now.Notes = append(now.Notes, fmt.Sprintf("%s is not on staging: %s.", left.Fix.Branch, left.Why))
	}
	return now
}

func (k Keeper) update(ctx context.Context, more ...Fix) (Plan, error) {
	progress.Recordf(ctx, progress.Step, "Updating the staging branch")
	base, err := k.Repo.FetchBase(ctx)
	if err != nil {
		return Plan{}, err
	}
	tips, err := k.Repo.FetchBranches(ctx)
	if err != nil {
		return Plan{}, err
	}
	var fixes []Fix
	for _, request := range k.Ledger.AllMergeRequests() {
		commit := marker.Ready.In(request.Keys...)
		if request.State == forge.Opened && !request.Draft && commit != "" && tips[request.Branch] == commit {
			fixes = append(fixes, Fix{Branch: request.Branch, Commit: commit})
		}
	}
	plan, err := k.Branch.Plan(ctx, base, append(fixes, more...), k.Now())
	if err != nil || plan.Commit == "" {
		return plan, err
	}
	return plan, k.Repo.Push(ctx, plan.Commit, k.Branch.Name, base)
}
