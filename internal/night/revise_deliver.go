package night

import (
	"context"
	"errors"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

// deliver pushes, edits and replies, in that order. Each can be repeated, and a
// reply that is found proves that what comes before it is done.
func (r *reviser) deliver(ctx context.Context, c *job.Case) error {
	if r.pushed(c) && !c.Verdict.Publishes() {
		c.Verdict.Outcome = job.Draft
	}
	if c.Verdict.Publishes() {
		if err := r.showRevision(ctx, c); err != nil {
			return err
		}
	}
	job.Recordf(ctx, job.EventStep, "Answering on the merge request")
	for i, point := range c.Task.Revision.Feedback {
		if err := r.reply(ctx, point, r.project.Writer.Reply(c, i)); err != nil {
			return err
		}
	}
	r.report(summarize.Revised(c))
	return nil
}

// pushed reports whether an earlier run put the revision on the branch.
func (r *reviser) pushed(c *job.Case) bool {
	return c.Commit != "" && (c.Commit == r.tip || c.Task.Parent != r.tip)
}

// showRevision brings the branch, staging and the description to the revision.
func (r *reviser) showRevision(ctx context.Context, c *job.Case) error {
	if err := r.checkBase(ctx, c); err != nil {
		return err
	}
	if !r.pushed(c) {
		if err := r.pushRevision(ctx, c); err != nil {
			return err
		}
	}
	// A Draft that was judged Ready is a person's own doing.
	draft := c.Verdict.Outcome == job.Draft || r.Draft && job.ReadyCommit(r.Keys) != ""
	if !draft {
		r.putOnStaging(ctx, c)
	}
	return r.amend(ctx, r.project.Writer.RevisedBody(c, r.Body), draft)
}

func (r *reviser) pushRevision(ctx context.Context, c *job.Case) (err error) {
	commit := vcs.NewCommit{
		Tree: c.Fix.Change.Tree, Parent: c.Task.Parent, Message: r.project.Writer.RevisionMessage(c),
		AuthorName: r.project.AuthorName, AuthorEmail: r.project.AuthorEmail, Time: c.Opened.UTC(),
	}
	if c.Task.Revision.Redoes() {
		commit.Merged = c.Task.Base.Commit
	}
	if c.Commit, err = r.mirror.Commit(commit); err != nil {
		return err
	}
	if err := r.out.saveCase(ctx, c, nil); err != nil {
		return err
	}
	// What is not proven must never look Ready, not even after a kill.
	if c.Verdict.Outcome == job.Draft && !r.Draft {
		if err := r.amend(ctx, summarize.Unready(r.Body), true); err != nil {
			return err
		}
	}
	job.Recordf(ctx, job.EventStep, "Pushing to %s", r.Branch)
	if err = r.out.push(ctx, c.Commit, r.Branch); errors.Is(err, vcs.ErrBranchTaken) {
		return &job.Problem{Kind: job.Passing, Err: err,
			Cause:  "someone changed " + r.Branch + " while it was being revised",
			Remedy: "It is left as it is, and the next run starts from their commit."}
	}
	return err
}

// decline answers feedback with why nothing is done about it.
func (r *reviser) decline(ctx context.Context, why string, feedback ...job.Feedback) error {
	if feedback = r.unanswered(feedback); len(feedback) == 0 {
		return nil
	}
	for _, point := range feedback {
		if err := r.reply(ctx, point, r.project.Writer.Notice(point, why)); err != nil {
			return err
		}
	}
	r.report(job.ActionLeft, why)
	return nil
}

func (r *reviser) reply(ctx context.Context, to job.Feedback, body string) error {
	return r.out.follower.Reply(ctx, forge.NewReply{MergeRequest: r.Number, Thread: to.Thread, Token: to.Token, Body: body})
}

func (r *reviser) report(action job.RevisedAction, text string) {
	r.summary.Revised = append(r.summary.Revised, job.Revised{Name: r.name, URL: r.URL, Action: action, Text: r.Scrubber.Middle(text, commentLimit)})
}

// reread comes just before an edit, since a person may have made one while the fixer worked.
func (r *reviser) reread(ctx context.Context) (open bool, err error) {
	now, err := r.out.follower.Standing(ctx, r.Number)
	if err != nil {
		return false, err
	}
	r.Standing = now
	r.history.replace(r.MergeRequest)
	return r.State == forge.Opened, nil
}

func (r *reviser) amend(ctx context.Context, body string, draft bool) error {
	if err := r.out.follower.Amend(ctx, r.Number, body, draft); err != nil {
		return err
	}
	r.Body, r.Keys, r.Draft = body, forge.Keys(body), draft
	r.history.replace(r.MergeRequest)
	return nil
}
