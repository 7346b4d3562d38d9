package revise

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
)

// withdraw closes the merge request if the base now passes its test. The test runs when the
// base has changed the fix's files, or before a revision is paid for. Feedback stays
// unanswered, so a reopening or a kill comes back to it.
func (r *Reviser) withdraw(ctx context.Context, mr *mergeRequest, revising bool) (closed bool, _ error) {
	if !mr.mayBeWithdrawn() {
		return false, nil
	}
	retests, err := r.retests(mr, revising)
	if err != nil || len(retests) == 0 {
		return false, err
	}
	if done, err := r.Ledger.IsDone(ctx, retests[0]); done || err != nil {
		return false, err
	}
	passes, err := r.basePasses(ctx, mr)
	if err != nil && (ctx.Err() != nil || job.KindOf(err) == job.Transient) {
		return false, err
	}
	if err != nil {
		// A base that cannot be tested passes nothing, and the feedback is still owed its answer.
		progress.Recordf(ctx, progress.Warning, "cannot tell whether %s passes the change's test: %v",
			mr.target.Branch, err)
	}
	if !passes {
		return false, r.Ledger.Done(ctx, retests...)
	}
	return true, r.close(ctx, mr)
}

// mayBeWithdrawn asks for a tip that was judged Ready, since only its test is known to
// have failed, and for no commit by a person, which may do more than it tests.
func (mr *mergeRequest) mayBeWithdrawn() bool {
	return mr.branch.Fork != mr.target.Commit && marker.Ready.In(mr.now.Keys...) == mr.tip &&
		mr.untouched && !slices.Contains(mr.now.Keys, marker.Reopened)
}

// retests name the reasons to run the test, the narrowest first, so that it is run once for each.
func (r *Reviser) retests(mr *mergeRequest, revising bool) (retests []ledger.Chore, _ error) {
	if revising {
		retests = append(retests, ledger.Retesting(mr.tip, mr.target.Commit))
	}
	if len(mr.clashes) == 0 {
		return retests, nil
	}
	tree, err := r.Git.Tree(mr.target.Commit)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	for _, path := range mr.clashes {
		content, _ := tree.ReadFile(path) // a file that is gone counts as empty
		fmt.Fprintf(sum, "%q %x\n", path, sha256.Sum256(content))
	}
	return append(retests, ledger.Retesting(mr.tip, fmt.Sprintf("%.8x", sum.Sum(nil)))), nil
}

func (r *Reviser) basePasses(ctx context.Context, mr *mergeRequest) (bool, error) {
	change, err := r.Git.Change(mr.branch.Fork, mr.tip)
	if err != nil {
		return false, err
	}
	task, err := r.taskOn(ctx, mr, mr.target)
	if err != nil {
		return false, err
	}
	steps, err := r.Judge.Steps(ctx, mr.target)
	if err != nil {
		return false, err
	}
	return steps.Checks.Verifier.PassesWithout(ctx, task, change)
}

func (r *Reviser) close(ctx context.Context, mr *mergeRequest) error {
	open, err := r.reread(ctx, mr)
	if moved := mr.now.Head != "" && mr.now.Head != mr.tip; err != nil || !open || moved {
		return err
	}
	progress.Recordf(ctx, progress.Step, "Closing the merge request")
	why := fmt.Sprintf(
		"At %.12s, %s passes this change's test without the change, so the merge request is no longer needed. "+
			"Reopen it if that is wrong.", mr.target.Commit, mr.target.Branch)
	closing := job.Feedback{Token: marker.Closing}
	if err := r.reply(ctx, mr, closing, r.Writer.Notice(closing, why)); err != nil {
		return err
	}
	body := marker.Replace(mr.now.Body, nil, marker.Withdrawn)
	if err := r.Forge.Close(ctx, mr.now.Number, body); err != nil {
		return err
	}
	mr.now.State, mr.now.Keys = forge.Closed, marker.Keys(body)
	r.Ledger.MergeRequestChanged(mr.now.MergeRequest)
	r.tell(mr, job.ActionClosed, why)
	return nil
}

// recordReopening keeps a merge request that a person reopened from being closed
// again, and lets their own closing of it count as a decline.
func (r *Reviser) recordReopening(ctx context.Context, mr *mergeRequest) error {
	if !slices.Contains(mr.now.Keys, marker.Withdrawn) {
		return nil
	}
	return r.amend(ctx, mr, marker.Replace(mr.now.Body, []marker.Key{marker.Withdrawn}, marker.Reopened), mr.now.Draft)
}
