package night

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
)

// withdraw closes the merge request if the base now passes its test. Only a tip
// that was judged Ready has a test that is known to have failed, and a person's commit may
// do more than it tests. The test runs when the base has changed the fix's files, or before a
// revision is paid for. Feedback stays unanswered, so a reopening or a kill comes back to it.
func (r *reviser) withdraw(ctx context.Context, revising bool) (closed bool, err error) {
	if r.offshoot.Fork == r.base.Commit || job.ReadyCommit(r.Keys) != r.tip || !r.untouched() || slices.Contains(r.Keys, job.ReopenedKey) {
		return false, nil
	}
	marks, err := r.baseMarks(revising)
	if err != nil || len(marks) == 0 {
		return false, err
	}
	if checked, err := r.Store.Mark(ctx, marks[0]); err != nil || !checked.IsZero() {
		return false, err
	}
	passes, err := r.basePasses(ctx)
	if err != nil && ctx.Err() == nil && job.KindOf(err) != job.Passing {
		// A base that cannot be tested passes nothing, and the feedback is still owed its answer.
		job.Recordf(ctx, job.EventWarning, "cannot tell whether %s passes the change's test: %v", r.base.Branch, err)
	} else if err != nil {
		return false, err
	}
	if !passes {
		for _, mark := range marks {
			if err := r.out.setMark(ctx, mark, r.Now()); err != nil {
				return false, err
			}
		}
		return false, nil
	}
	if open, err := r.reread(ctx); err != nil || !open || r.Head != "" && r.Head != r.tip {
		return true, err
	}
	job.Recordf(ctx, job.EventStep, "Closing the merge request")
	why := fmt.Sprintf("At %.12s, %s passes this change's test without the change, so the merge request is no longer needed. Reopen it if that is wrong.",
		r.base.Commit, r.base.Branch)
	closing := job.Feedback{Token: "closing"}
	if err := r.reply(ctx, closing, r.project.Writer.Notice(closing, why)); err != nil {
		return true, err
	}
	body := summarize.Remarked(r.Body, func(job.Key) bool { return false }, job.WithdrawnKey)
	if err := r.out.follower.Close(ctx, r.Number, body); err != nil {
		return true, err
	}
	r.State, r.Keys = forge.Closed, forge.Keys(body)
	r.history.replace(r.MergeRequest)
	r.report(job.ActionClosed, why)
	return true, nil
}

// baseMarks name the reasons to run the test, the narrowest first, so that it is run once for each.
func (r *reviser) baseMarks(revising bool) (marks []state.Mark, err error) {
	prefix := "still-needed/" + r.tip + "/"
	if revising {
		marks = append(marks, state.Mark(prefix+r.base.Commit))
	}
	clashes, err := r.clashes()
	if err != nil || len(clashes) == 0 {
		return marks, err
	}
	tree, err := r.mirror.Tree(r.base.Commit)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	for _, path := range clashes {
		content, _ := tree.ReadFile(path) // a file that is gone counts as empty
		fmt.Fprintf(sum, "%q %x\n", path, sha256.Sum256(content))
	}
	return append(marks, state.Mark(fmt.Sprintf("%s%.8x", prefix, sum.Sum(nil)))), nil
}

func (r *reviser) basePasses(ctx context.Context) (bool, error) {
	change, err := r.mirror.Change(r.offshoot.Fork, r.tip)
	if err != nil {
		return false, err
	}
	task, err := r.taskOn(ctx, r.base)
	if err != nil {
		return false, err
	}
	if err := r.prepare(ctx, r.base); err != nil {
		return false, err
	}
	return r.prepared.Checks.Verifier.PassesWithout(ctx, task, change)
}

// noteReopening keeps a merge request that a person reopened from being closed
// again, and lets their own closing of it count as a decline.
func (r *reviser) noteReopening(ctx context.Context) error {
	if !slices.Contains(r.Keys, job.WithdrawnKey) {
		return nil
	}
	return r.amend(ctx, summarize.Remarked(r.Body, func(key job.Key) bool { return key == job.WithdrawnKey }, job.ReopenedKey), r.Draft)
}
