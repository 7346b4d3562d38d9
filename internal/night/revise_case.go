package night

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/sentry"
	"autofixd/internal/summarize"
	"autofixd/internal/vcs"
)

// start makes a case of the feedback. If the tip was pushed for it already, only
// the checks and the replies are left.
func (r *reviser) start(ctx context.Context, feedback []job.Feedback, pushed bool) error {
	switch failures := r.failures(feedback); {
	case len(failures) > retries:
		return r.decline(ctx, fmt.Sprintf("autofixd tried %d times to act on this, and failed. Its summaries say why.", len(failures)), feedback...)
	case len(failures) > 0 && failures[len(failures)-1].Add(pauseAfter(len(failures))).After(r.Now()):
		return nil
	}
	if over, ok := errors.AsType[*llm.OverBudget](llm.CheckBudget(ctx)); ok {
		r.holdRevision(over.Error())
		return nil
	}
	c := r.newCase()
	c.Judgment.Fixable, c.Carried, c.MergeRequestURL = true, r.spent(), r.URL
	revision := &job.Revision{MergeRequest: r.Number, Feedback: feedback}
	base := job.Base{Branch: r.base.Branch, Commit: r.offshoot.Fork}
	var err error
	if revision.Earlier, err = r.mirror.Change(base.Commit, r.tip); err != nil {
		c.Task.Revision, c.Setbacks = revision, []time.Time{r.Now()}
		return r.abandon(ctx, c, err)
	}
	switch {
	case pushed:
		c.Stage, c.Commit, c.Fix.Change = job.StageStaged, r.tip, revision.Earlier
	case revision.Redoes():
		if revision.Clashes, err = r.clashes(); err != nil {
			return err
		}
		base = r.base
		revision.Laid = slices.DeleteFunc(slices.Clone(revision.Earlier.Files), func(file job.FileChange) bool { return slices.Contains(revision.Clashes, file.Path) })
	default:
		revision.Laid, revision.Tree = revision.Earlier.Files, revision.Earlier.Tree
	}
	if c.Task, err = r.taskOn(ctx, base); err != nil {
		return err
	}
	c.Task.Revision = revision
	if !pushed && !r.untouched() {
		// The fixer would be told to undo what a person did.
		if err := r.prepare(ctx, base); err != nil {
			return err
		}
		if refusals, err := r.prepared.Checks.Guard.Check(revision.Earlier); err != nil || len(refusals) > 0 {
			return cmp.Or(err, r.decline(ctx, "This branch now holds what autofixd may not push, such as a protected file, so it is left to a person.", feedback...))
		}
	}
	return r.revise(ctx, c)
}

// holdRevision leaves it to the night to say so, or each follow-up would.
func (r *reviser) holdRevision(why string) {
	if !r.request.FollowUpOnly {
		r.report(job.ActionLeft, "Its feedback waits for a later run: "+why)
	}
}

// failures are the times at which a revision for any of this feedback broke.
func (r *reviser) failures(feedback []job.Feedback) (times []time.Time) {
	for _, c := range r.revisions {
		same := slices.ContainsFunc(c.Task.Revision.Feedback, func(old job.Feedback) bool { return slices.Contains(tokens(feedback), old.Token) })
		if same && c.Verdict.Outcome != job.Skipped {
			times = append(times, c.Setbacks...)
		}
	}
	return times
}

// clashes lists the files that the branch and the base have both changed since they parted.
func (r *reviser) clashes() ([]string, error) {
	ours, err := r.mirror.ChangedBetween(r.offshoot.Fork, r.tip)
	if err != nil {
		return nil, err
	}
	theirs, err := r.mirror.ChangedBetween(r.offshoot.Fork, r.base.Commit)
	return slices.DeleteFunc(ours, func(path string) bool { return !slices.Contains(theirs, path) }), err
}

// taskOn reads the merge request's error again, since its event is not kept. One
// that Sentry has forgotten is revised without it.
func (r *reviser) taskOn(ctx context.Context, base job.Base) (job.Task, error) {
	known := job.Error{Key: r.Keys[0], ShortID: r.name, Title: r.Title}
	if first := r.firstCase(); first != nil {
		known = first.Task.Error
	} else if known.Key.Report() != "" {
		known.Reported = r.Title
	}
	task := job.Task{Name: known.ShortID, Error: r.Scrubber.Error(known), Base: base, Parent: r.tip, Branch: r.Branch}
	if known.Reported != "" {
		return task, nil
	}
	found, err := r.project.Sentry.Error(ctx, sentry.Ref{ID: path.Base(string(known.Key))})
	if err == nil {
		found.Latest, err = r.project.Sentry.Latest(ctx, found.ID)
	}
	if errors.Is(err, sentry.ErrNotFound) || errors.Is(err, sentry.ErrOtherProject) {
		return task, nil
	}
	if err != nil {
		return task, err
	}
	found.Key = known.Key
	task.Error = r.Scrubber.Error(found)
	tree, err := r.mirror.Tree(base.Commit)
	if err == nil && found.Latest != nil {
		task.Sites = sentry.NewMapper(tree, r.project.Mapping).Sites(found.Latest)
	}
	return task, err
}

// revise takes a revision from wherever it stands to the forge.
func (r *reviser) revise(ctx context.Context, c *job.Case) error {
	if err := r.judge(r.withCaseBudget(ctx, c), c); err != nil {
		return err
	}
	if c.Stage != job.StageJudged {
		r.holdRevision(c.Verdict.Reasons[0].Text)
		return nil
	}
	return r.afterWriting(ctx, c, r.deliver(ctx, c))
}

// deliver pushes, edits and replies, in that order. Each can be repeated, and a
// reply that is found proves that what comes before it is done.
func (r *reviser) deliver(ctx context.Context, c *job.Case) error {
	if open, err := r.reread(ctx); err != nil || !open {
		return err
	}
	pushed := c.Commit != "" && (c.Commit == r.tip || c.Task.Parent != r.tip)
	if pushed && !c.Verdict.Publishes() {
		c.Verdict.Outcome = job.Draft
	}
	if c.Verdict.Publishes() {
		if err := r.checkBase(ctx, c); err != nil {
			return err
		}
		if !pushed {
			if err := r.pushRevision(ctx, c); err != nil {
				return err
			}
		}
		r.putOnStaging(ctx, c)
		// A Draft that was judged Ready is a person's own doing.
		draft := c.Verdict.Outcome == job.Draft || r.Draft && job.ReadyCommit(r.Keys) != ""
		if err := r.amend(ctx, r.project.Writer.RevisedBody(c, r.Body), draft); err != nil {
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
