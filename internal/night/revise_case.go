package night

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/sentry"
)

// start makes a case of the feedback. If the tip was pushed for it already, only
// the checks and the replies are left.
func (r *reviser) start(ctx context.Context, feedback []job.Feedback, pushed bool) error {
	if may, err := r.mayTry(ctx, feedback); !may {
		return err
	}
	feedback, err := r.withLogs(ctx, feedback)
	if err != nil {
		return err
	}
	c, revision := r.newCase(), &job.Revision{MergeRequest: r.Number, Feedback: feedback, Asked: r.asked()}
	c.Judgment.Fixable, c.Carried, c.MergeRequestURL = true, r.spent(), r.URL
	c.Task.Revision, r.inHand = revision, c
	base := job.Base{Branch: r.base.Branch, Commit: r.offshoot.Fork}
	if revision.Earlier, err = r.mirror.Change(base.Commit, r.tip); err != nil {
		return r.setBack(ctx, c, err)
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
			return r.setBack(ctx, c, err)
		}
		if refusals, err := r.prepared.Checks.Guard.Check(revision.Earlier); err != nil || job.Withheld(refusals) {
			return cmp.Or(err, r.decline(ctx, "This branch now holds what autofixd may not push, such as a protected file, so it is left to a person.", feedback...))
		}
	}
	return r.revise(ctx, c)
}

// revise takes a revision from wherever it stands to the forge.
func (r *reviser) revise(ctx context.Context, c *job.Case) error {
	err := r.judge(r.withCaseBudget(ctx, c), c)
	if _, broken := errors.AsType[job.BrokenProject](err); broken {
		return r.setBack(ctx, c, err)
	}
	if err != nil {
		return err
	}
	if c.Stage != job.StageJudged {
		r.hold(c.Verdict.Reasons[0].Text)
		return nil
	}
	switch open, err := r.reread(ctx); {
	case err != nil:
		return r.afterWriting(ctx, c, err)
	case !open:
		r.report(job.ActionLeft, "It was merged or closed while the fixer worked, so nothing was pushed or answered.")
		return r.abandon(ctx, c, nil)
	case r.AutoMerge && c.Verdict.Publishes() && !r.pushed(c):
		return r.stopAt(ctx, autoMergeBar())
	}
	return r.afterWriting(ctx, c, r.deliver(ctx, c))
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
