package night

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// publish puts a judged case on the forge. The case was saved beforehand and
// each write looks for its own result first, so all of this can be repeated
// after a kill at any point.
func (v *visit) publish(ctx context.Context, c *job.Case) error {
	return v.afterWriting(ctx, c, v.write(ctx, c))
}

// afterWriting saves how far a case has come, and returns err.
func (v *visit) afterWriting(ctx context.Context, c *job.Case, err error) error {
	switch {
	case err == nil:
		c.Stage, c.ToldIn = job.StagePublished, v.record.ID
	case job.KindOf(err) == job.Lasting && ctx.Err() == nil:
		// Only these count: waiting out an outage costs nothing.
		if c.Setbacks = append(c.Setbacks, v.Now()); len(c.Setbacks) > retries {
			c.Stage = job.StageAbandoned
		}
	}
	return cmp.Or(err, v.out.saveCase(ctx, c, nil))
}

func (v *visit) write(ctx context.Context, c *job.Case) error {
	_, proposed := v.history.onBranch(c.Task.Branch)
	pushes := c.Verdict.Publishes() && !proposed && !c.Fix.Change.Empty()
	if pushes {
		if err := v.checkBase(ctx, c); err != nil {
			return err
		}
	}
	issue, err := v.openIssue(ctx, c)
	if err != nil || !c.Verdict.Publishes() {
		return err
	}
	if !issue.Open && !proposed {
		decline(c, "A person closed its issue before the merge request was opened.")
		return nil
	}
	if pushes {
		if err := v.push(ctx, c); err != nil {
			return err
		}
		v.putOnStaging(ctx, c)
	}
	job.Recordf(ctx, job.EventStep, "Opening the merge request")
	post := v.project.Writer.MergeRequest(c, issue.Number)
	request, err := v.out.forge.OpenMergeRequest(ctx, forge.NewMergeRequest{
		Title: post.Title, Body: post.Body, Branch: c.Task.Branch, Base: c.Task.Base.Branch, Draft: c.Verdict.Outcome == job.Draft,
	})
	if err != nil {
		return err
	}
	v.history.addMergeRequest(request)
	if c.MergeRequestURL, c.Proposed = request.URL, request.Created; request.State == forge.Closed {
		decline(c, "A person closed the merge request on its branch.")
	}
	return nil
}

func decline(c *job.Case, why string) {
	c.Verdict = job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{{Code: job.Declined, Text: why}}}
}

// checkBase makes the change a Draft if the base has since changed its files,
// for then the evidence is not about what would be merged.
func (v *visit) checkBase(ctx context.Context, c *job.Case) error {
	tip, err := v.restore(ctx, c)
	if err != nil || tip == c.Task.Base.Commit || c.Verdict.Has(job.BaseMoved) {
		return err
	}
	changed, err := v.mirror.ChangedBetween(c.Task.Base.Commit, tip)
	if err != nil {
		return err
	}
	both := slices.DeleteFunc(c.Fix.Change.Paths(), func(path string) bool { return !slices.Contains(changed, path) })
	if len(both) == 0 {
		return nil
	}
	c.Verdict.Add(job.Reason{Code: job.BaseMoved, Text: fmt.Sprintf(
		"Since the commit that the checks started from, %s has changed files that the fix touches: %s.", c.Task.Base.Branch, strings.Join(both, ", "))})
	return v.out.saveCase(ctx, c, nil)
}

// openIssue opens the case's issue, unless its error has an open or a reopened one already.
func (v *visit) openIssue(ctx context.Context, c *job.Case) (issue forge.Issue, err error) {
	post := v.project.Writer.Issue(c)
	issue, own := v.history.issues[c.Token()]
	if earlier := v.history.issues[c.Task.Error.Key]; !own && (earlier.Open || c.Task.Earlier != nil && earlier.Number != 0) {
		c.IssueURL = earlier.URL
		if c.Verdict.Publishes() {
			return earlier, nil
		}
		job.Recordf(ctx, job.EventStep, "Adding to the open issue")
		return earlier, v.out.forge.Comment(ctx, earlier.Number, c.Token(), post.Body)
	}
	if !own {
		job.Recordf(ctx, job.EventStep, "Opening the issue")
		if issue, err = v.out.forge.OpenIssue(ctx, forge.NewIssue{Token: c.Token(), Title: post.Title, Body: post.Body}); err != nil {
			return issue, err
		}
		v.history.addIssue(issue)
	}
	c.IssueURL = issue.URL
	return issue, nil
}

// push commits the change, always to the same hash, and pushes it. A branch that
// holds anything else is someone's work, so the next free name is taken.
func (v *visit) push(ctx context.Context, c *job.Case) error {
	commit, err := v.mirror.Commit(vcs.NewCommit{
		Tree: c.Fix.Change.Tree, Parent: c.Task.Parent, Message: v.project.Writer.CommitMessage(c),
		AuthorName: v.project.AuthorName, AuthorEmail: v.project.AuthorEmail, Time: c.Opened.UTC(),
	})
	if err != nil {
		return err
	}
	c.Commit = commit
	job.Recordf(ctx, job.EventStep, "Pushing %s", c.Task.Branch)
	if err := v.out.push(ctx, commit, c.Task.Branch); !errors.Is(err, vcs.ErrBranchTaken) {
		return err
	}
	if v.history.branches, err = v.mirror.Branches(ctx); err != nil {
		return err
	}
	c.Task.Branch = v.history.freeBranch(c.Task.Name)
	if err := v.out.saveCase(ctx, c, nil); err != nil {
		return err
	}
	job.Recordf(ctx, job.EventNote, "that branch holds someone else's commit, so the fix goes to %s", c.Task.Branch)
	return v.out.push(ctx, commit, c.Task.Branch)
}
