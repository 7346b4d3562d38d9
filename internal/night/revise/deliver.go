package revise

import (
	"context"
	"errors"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

// deliver pushes, edits and replies, in that order. Each can be repeated, and a
// reply that is found proves that what comes before it is done.
func (r *Reviser) deliver(ctx context.Context, mr *mergeRequest, c *job.Case) error {
	if mr.holds(c) && !c.Verdict.Publishes() {
		c.Verdict.Outcome = job.Draft
	}
	if c.Verdict.Publishes() {
		if err := r.show(ctx, mr, c); err != nil {
			return err
		}
	}
	progress.Recordf(ctx, progress.Step, "Answering on the merge request")
	for i, point := range c.Task.Revision.Feedback {
		if err := r.reply(ctx, mr, point, r.Writer.Reply(c, i)); err != nil {
			return err
		}
	}
	action, text := summarize.Revised(c)
	r.tell(mr, action, text)
	return nil
}

// show brings the branch, staging and the description to the revision.
func (r *Reviser) show(ctx context.Context, mr *mergeRequest, c *job.Case) error {
	if err := r.Publisher.CheckBase(ctx, c); err != nil {
		return err
	}
	if !mr.holds(c) {
		if err := r.push(ctx, mr, c); err != nil {
			return err
		}
	}
	// A Draft that was judged Ready is a person's own doing.
	draft := c.Verdict.Outcome == job.Draft || mr.now.Draft && marker.Ready.In(mr.now.Keys...) != ""
	if !draft {
		r.PutOnStaging(ctx, c)
	}
	return r.amend(ctx, mr, r.Writer.RevisedBody(c, mr.now.Body), draft)
}

func (r *Reviser) markUnproven(ctx context.Context, mr *mergeRequest) error {
	return r.amend(ctx, mr, marker.Replace(mr.now.Body, marker.Ready.Keys(mr.now.Keys)), true)
}

func (r *Reviser) push(ctx context.Context, mr *mergeRequest, c *job.Case) error {
	if err := r.Publisher.Commit(ctx, c); err != nil {
		return err
	}
	if err := r.Ledger.Save(ctx, c); err != nil {
		return err
	}
	// What is not proven must never look Ready, not even after a kill.
	if c.Verdict.Outcome == job.Draft && !mr.now.Draft {
		if err := r.markUnproven(ctx, mr); err != nil {
			return err
		}
	}
	progress.Recordf(ctx, progress.Step, "Pushing to %s", mr.now.Branch)
	err := r.Repo.PushRevision(ctx, c.Commit, mr.now.Branch, c.Task.Base)
	if errors.Is(err, vcs.ErrBranchTaken) {
		return &job.Problem{Kind: job.Transient, Err: err,
			Cause:  "someone changed " + mr.now.Branch + " while it was being revised",
			Remedy: "It is left as it is, and the next run starts from their commit."}
	}
	return err
}

// decline answers feedback with why nothing is done about it.
func (r *Reviser) decline(ctx context.Context, mr *mergeRequest, why string, feedback ...job.Feedback) error {
	unanswered := mr.unanswered(feedback...)
	for _, point := range unanswered {
		if err := r.reply(ctx, mr, point, r.Writer.Notice(point, why)); err != nil {
			return err
		}
	}
	if len(unanswered) > 0 {
		r.tell(mr, job.ActionLeft, why)
	}
	return nil
}

func (r *Reviser) reply(ctx context.Context, mr *mergeRequest, to job.Feedback, body string) error {
	return r.Forge.Reply(ctx, forge.NewReply{
		MergeRequest: mr.now.Number, Thread: to.Thread, Token: to.Token, Body: body,
	})
}

// tell adds to the summary.
func (r *Reviser) tell(mr *mergeRequest, action job.RevisedAction, text string) {
	mr.done = append(mr.done, job.Revised{
		Name: mr.name, URL: mr.now.URL, Action: action, Text: r.Scrubber.Middle(text, commentLimit),
	})
}

func (r *Reviser) amend(ctx context.Context, mr *mergeRequest, body string, draft bool) error {
	if err := r.Forge.Amend(ctx, mr.now.Number, body, draft); err != nil {
		return err
	}
	mr.now.Body, mr.now.Keys, mr.now.Draft = body, marker.Keys(body), draft
	r.Ledger.MergeRequestChanged(mr.now.MergeRequest)
	return nil
}
