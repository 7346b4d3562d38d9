package revise

import (
	"context"
	"slices"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
)

// start makes a case of the feedback. If the tip was pushed for it already, only
// the checks and the replies are left.
func (r *Reviser) start(ctx context.Context, mr *mergeRequest, feedback []job.Feedback, pushed bool) error {
	if may, err := r.mayTry(ctx, mr, feedback); !may {
		return err
	}
	feedback, err := r.withLogs(ctx, mr, feedback)
	if err != nil {
		return err
	}
	c := r.Ledger.NewCase()
	c.Judgment.Fixable, c.MergeRequestURL = true, mr.now.URL
	c.Carried, _ = r.Ledger.SpentOn(mr.now.Number, mr.now.Branch)
	c.Task.Revision = &job.Revision{MergeRequest: mr.now.Number, Feedback: feedback, Asked: r.asked(mr)}
	mr.inHand = c
	if err := r.setTask(ctx, mr, c, pushed); err != nil {
		return r.Ledger.Failed(ctx, c, err)
	}
	if pushed {
		c.Commit = mr.tip
		if err := r.Ledger.Fixed(ctx, c, job.Fix{Change: c.Task.Revision.Earlier}, nil); err != nil {
			return err
		}
		return r.finish(ctx, mr, c)
	}
	refused, err := r.holdsRefused(ctx, mr, c.Task)
	switch {
	case err != nil:
		return r.Ledger.Failed(ctx, c, err)
	case refused:
		return r.decline(ctx, mr,
			"This branch now holds what autofixd may not push, such as a protected file, so it is left to a person.",
			feedback...)
	}
	return r.finish(ctx, mr, c)
}

// setTask gives a revision its error, its base and the change that it goes on from.
func (r *Reviser) setTask(ctx context.Context, mr *mergeRequest, c *job.Case, pushed bool) (err error) {
	revision, base := c.Task.Revision, job.Base{Branch: mr.target.Branch, Commit: mr.branch.Fork}
	revision.Earlier, err = r.Git.Change(base.Commit, mr.tip)
	if err != nil {
		return err
	}
	switch {
	case pushed:
	case revision.Redoes():
		base, revision.Clashes = mr.target, mr.clashes
		revision.Laid = slices.DeleteFunc(slices.Clone(revision.Earlier.Files), func(file job.FileChange) bool {
			return slices.Contains(mr.clashes, file.Path)
		})
	default:
		revision.Laid, revision.Tree = revision.Earlier.Files, revision.Earlier.Tree
	}
	c.Task, err = r.taskOn(ctx, mr, base)
	c.Task.Revision, revision.Diagnosis = revision, r.diagnosis(mr)
	return err
}

const diagnosisLimit = 4000

// diagnosis falls back on the merge request, for when the data folder is lost.
func (r *Reviser) diagnosis(mr *mergeRequest) string {
	if first := r.Ledger.FirstCase(mr.now.Branch); first != nil {
		return strings.TrimSpace(first.Words.RootCause + "\n\n" + first.Fix.Ending.Account)
	}
	return r.Scrubber.Middle(summarize.CauseIn(mr.now.Body), diagnosisLimit)
}

// taskOn reads the merge request's error again, since its event is not kept.
func (r *Reviser) taskOn(ctx context.Context, mr *mergeRequest, base job.Base) (job.Task, error) {
	known := job.TrackedError{Key: mr.now.Keys[0], ShortID: mr.name, Title: mr.now.Title}
	if first := r.Ledger.FirstCase(mr.now.Branch); first != nil {
		known = first.Task.Error
	} else if marker.Report.In(known.Key) != "" {
		known.Reported = mr.now.Title
	}
	task, err := r.Reread(ctx, known, base)
	task.Parent, task.Branch = mr.tip, mr.now.Branch
	return task, err
}

// holdsRefused reports whether a person has put on the branch what the guard refuses. The fixer would be told
// to undo it.
func (r *Reviser) holdsRefused(ctx context.Context, mr *mergeRequest, task job.Task) (bool, error) {
	if mr.untouched {
		return false, nil
	}
	steps, err := r.Judge.Steps(ctx, task.Base)
	if err != nil {
		return false, err
	}
	refusals, err := steps.Checks.Guard.Check(task.Revision.Earlier)
	return job.Withheld(refusals), err
}

// finish takes a revision from wherever it stands to the forge.
func (r *Reviser) finish(ctx context.Context, mr *mergeRequest, c *job.Case) error {
	if err := r.Judge.Decide(ctx, c); err != nil {
		return err
	}
	if c.Phase != job.PhaseJudged {
		r.hold(mr, c.Verdict.Reasons[0].Text)
		return nil
	}
	switch open, err := r.reread(ctx, mr); {
	case err != nil:
		return r.Ledger.Failed(ctx, c, err)
	case !open:
		r.tell(mr, job.ActionLeft, "It was merged or closed while the fixer worked, so nothing was pushed or answered.")
		return r.Ledger.Abandon(ctx, c)
	case mr.now.AutoMerge && c.Verdict.Publishes() && !mr.holds(c):
		return r.stopAt(ctx, mr, autoMergeLimit())
	}
	if err := r.deliver(ctx, mr, c); err != nil {
		return r.Ledger.Failed(ctx, c, err)
	}
	return r.Ledger.Published(ctx, c)
}
