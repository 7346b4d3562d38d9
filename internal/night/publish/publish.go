// Package publish puts a judged case on the forge: its issue, its branch and its
// merge request. The case was saved beforehand and each write looks for its own
// result first, so all of it can be repeated after a kill at any point.
package publish

import (
	"context"
	"errors"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

// Forge is what publishing writes.
type Forge interface {
	OpenIssue(ctx context.Context, issue forge.NewIssue) (forge.Issue, error)
	Comment(ctx context.Context, issue int, token marker.Key, body string) error
	OpenMergeRequest(ctx context.Context, request forge.NewMergeRequest) (forge.MergeRequest, error)
}

// Repo is the project's repository.
type Repo interface {
	Target(ctx context.Context, branch string) (job.Base, error)
	Push(ctx context.Context, commit, branch string, madeOn job.Base) error
	Branches(ctx context.Context) (map[string]string, error)
	FetchBranches(ctx context.Context) (map[string]string, error)
	FreeBranch(ctx context.Context, shortID string, used func(branch string) bool) (string, error)
}

// Git is the mirror.
type Git interface {
	Commit(commit vcs.NewCommit) (string, error)
	ChangedBetween(from, to string) ([]string, error)
	Find(ctx context.Context, commit, branch string) (*vcs.StoredCommit, error)
	InHistory(commit, tip string) (bool, error)
}

// Publisher works for one project in one run.
type Publisher struct {
	Ledger  *ledger.Ledger
	Forge   Forge
	Repo    Repo
	Git     Git
	Writer  summarize.Writer
	Manners *Manners
	// NoIssues means that the project or its forge wants none.
	NoIssues bool
	// Restore puts a saved fix back into the mirror, and returns the tip that its base's branch has now.
	Restore func(ctx context.Context, c *job.Case) (tip string, err error)
	// PutOnStaging sets the case's StagingURL if its fix goes there.
	PutOnStaging func(ctx context.Context, c *job.Case)
}

// Publish ends a judged case.
func (p Publisher) Publish(ctx context.Context, c *job.Case) error {
	if err := p.write(ctx, c); err != nil {
		return p.Ledger.Failed(ctx, c, err)
	}
	return p.Ledger.Published(ctx, c)
}

func (p Publisher) write(ctx context.Context, c *job.Case) error {
	proposed := p.Ledger.BranchUsed(c.Task.Branch)
	pushes := c.Verdict.Publishes() && !proposed && !c.Fix.Change.Empty()
	if pushes {
		if err := p.CheckBase(ctx, c); err != nil {
			return err
		}
	}
	issue, err := p.issueIfTaken(ctx, c, proposed)
	if err != nil || !c.Verdict.Publishes() {
		return err
	}
	if issue.Number != 0 && !issue.Open && !proposed {
		decline(c, "A person closed its issue before the merge request was opened.")
		return nil
	}
	if pushes {
		if err := p.push(ctx, c); err != nil {
			return err
		}
		p.PutOnStaging(ctx, c)
	}
	return p.openMergeRequest(ctx, c, issue)
}

func decline(c *job.Case, why string) {
	c.Verdict = job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{{Code: job.Declined, Text: why}}}
}

// issueIfTaken returns no issue where they are off or the forge refuses this one. The merge
// request or the summary then carries the report, so that nothing paid for is lost.
func (p Publisher) issueIfTaken(ctx context.Context, c *job.Case, proposed bool) (forge.Issue, error) {
	earlier, filed := p.Ledger.Issue(c.Task.Error.Key)
	_, own := p.Ledger.Issue(c.Token())
	c.NoIssue = ""
	if p.NoIssues && !own && !earlier.Open {
		c.NoIssue = "issues are turned off"
		return forge.Issue{}, nil
	}
	if proposed && !filed {
		c.NoIssue = "the merge request was opened without one"
		return forge.Issue{}, nil
	}
	issue, err := p.openIssue(ctx, c)
	// A token that is refused outright will fail the merge request too, and then nothing counts as handled.
	kind := job.KindOf(err)
	problem, refused := errors.AsType[*job.Problem](err)
	if !refused || ctx.Err() != nil || kind != job.Lasting && (kind != job.Refused || !c.Verdict.Publishes()) {
		return issue, err
	}
	progress.Recordf(ctx, progress.Warning, "there will be no issue: %v", err)
	c.NoIssue = problem.Cause
	return forge.Issue{}, nil
}

// openIssue opens the case's issue, unless its error has an open or a reopened one already.
func (p Publisher) openIssue(ctx context.Context, c *job.Case) (forge.Issue, error) {
	if own, opened := p.Ledger.Issue(c.Token()); opened {
		c.IssueURL = own.URL
		return own, nil
	}
	post := p.Writer.Issue(c)
	if earlier, filed := p.Ledger.Issue(c.Task.Error.Key); filed && (earlier.Open || c.Task.Earlier != nil) {
		c.IssueURL = earlier.URL
		if c.Verdict.Publishes() {
			return earlier, nil
		}
		progress.Recordf(ctx, progress.Step, "Adding to the open issue")
		return earlier, p.Forge.Comment(ctx, earlier.Number, c.Token(), post.Body)
	}
	progress.Recordf(ctx, progress.Step, "Opening the issue")
	issue, err := p.Forge.OpenIssue(ctx, forge.NewIssue{Token: c.Token(), Title: post.Title, Body: post.Body})
	if err != nil {
		return issue, err
	}
	p.Ledger.AddIssue(issue)
	c.IssueURL = issue.URL
	return issue, nil
}

func (p Publisher) openMergeRequest(ctx context.Context, c *job.Case, issue forge.Issue) error {
	progress.Recordf(ctx, progress.Step, "Opening the merge request")
	// The mirror may have been deleted since the branch was pushed.
	base, err := p.Repo.Target(ctx, c.Task.Base.Branch)
	if err != nil {
		return err
	}
	task := c.Task
	task.Base = base
	writer, err := p.Manners.Dress(ctx, p.Writer, task, c.Fix)
	if err != nil {
		return err
	}
	post := writer.MergeRequest(c, issue.Number)
	request, err := p.Forge.OpenMergeRequest(ctx, forge.NewMergeRequest{
		Title: post.Title, Body: post.Body, Branch: c.Task.Branch, Base: c.Task.Base.Branch,
		Draft: c.Verdict.Outcome == job.Draft, Begun: c.Opened,
	})
	if err != nil {
		return err
	}
	p.Ledger.AddMergeRequest(request)
	c.MergeRequestURL, c.Proposed = request.URL, request.Created
	if request.State == forge.Closed {
		decline(c, "A person closed the merge request on its branch.")
	}
	return nil
}
