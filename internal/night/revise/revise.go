// Package revise looks after open merge requests: it answers comments, red pipelines
// and conflicts with a revision, and withdraws what the base no longer needs. What
// has been answered, and how often a branch was revised, is read from the forge and the branch.
package revise

import (
	"context"
	"time"

	"autofixd/internal/attempt"
	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/summarize"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

// Repo is the project's repository.
type Repo interface {
	Target(ctx context.Context, branch string) (job.Base, error)
	Branches(ctx context.Context) (map[string]string, error)
	FetchBranches(ctx context.Context) (map[string]string, error)
	PushRevision(ctx context.Context, commit, branch string, madeOn job.Base) error
}

// Git is the mirror.
type Git interface {
	Find(ctx context.Context, commit, branch string) (*vcs.StoredCommit, error)
	Divergence(tip, base string) (vcs.Divergence, error)
	InHistory(commit, tip string) (bool, error)
	Change(base, commit string) (job.Change, error)
	ChangedBetween(from, to string) ([]string, error)
	Tree(commit string) (*vcs.Tree, error)
}

// Judge takes a revision to its verdict.
type Judge interface {
	Decide(ctx context.Context, c *job.Case) error
	Steps(ctx context.Context, base job.Base) (attempt.Attempt, error)
}

// Publisher has the steps that a revision shares with a first fix.
type Publisher interface {
	CheckBase(ctx context.Context, c *job.Case) error
	Commit(ctx context.Context, c *job.Case) error
}

// Reviser works for one project in one run.
type Reviser struct {
	Project   string
	Ledger    *ledger.Ledger
	Forge     forge.Follower
	Repo      Repo
	Git       Git
	Judge     Judge
	Publisher Publisher
	// Reread makes a task of an error that was fixed before, with its latest event if the tracker has one.
	Reread func(ctx context.Context, known job.TrackedError, base job.Base) (job.Task, error)
	// Study learns from what reviewers have said and done.
	Study func(ctx context.Context, request forge.Details) error
	// PutOnStaging sets the case's StagingURL if its fix goes there.
	PutOnStaging func(ctx context.Context, c *job.Case)

	Writer   summarize.Writer
	Scrubber *redact.Scrubber
	Author   job.Author
	Prefix   vcs.Prefix
	Now      func() time.Time
	Location *time.Location
	// Quiet leaves out that feedback waits, which each follow-up would otherwise say.
	Quiet bool
}

// Run goes through the open merge requests, and returns what it did about each.
// Trouble with one is among the results, and stops nothing.
func (r *Reviser) Run(ctx context.Context) (done []job.Revised) {
	for _, listed := range r.Ledger.OwnMergeRequests() {
		if ctx.Err() != nil {
			break
		}
		mr := &mergeRequest{name: r.Prefix.ID(listed.Branch), now: forge.Details{MergeRequest: listed}}
		ctx := progress.WithScope(ctx, r.Project, mr.name)
		err := r.follow(ctx, mr)
		done = append(done, mr.done...)
		if err != nil {
			c := mr.inHand
			done = append(done, job.Revised{
				Name: mr.name, URL: listed.URL, Action: job.ActionFailed, Failure: job.CauseOf(ctx, err),
				UsedTry: c != nil && c.Phase == job.PhaseAbandoned && len(c.Failures) > 0,
			})
		}
	}
	return done
}

// follow finishes the revision that an earlier run left, or else responds to what is new.
func (r *Reviser) follow(ctx context.Context, mr *mergeRequest) error {
	open, err := r.read(ctx, mr)
	if err != nil {
		return err
	}
	for _, c := range r.Ledger.Revisions(mr.now.Number) {
		if !c.Phase.Resumable() {
			continue
		}
		current, err := r.isCurrent(mr, c, open)
		if err != nil {
			return err
		}
		if current {
			progress.Recordf(ctx, progress.Step, "Taking up the revision of an earlier run")
			mr.inHand = c
			return r.finish(ctx, mr, c)
		}
		if err := r.Ledger.Abandon(ctx, c); err != nil {
			return err
		}
	}
	if !open {
		return nil
	}
	return r.respond(ctx, mr)
}

// isCurrent reports whether a saved revision still fits the branch, or is on it already.
func (r *Reviser) isCurrent(mr *mergeRequest, c *job.Case, open bool) (bool, error) {
	switch {
	case !open || mr.rewritten:
		return false, nil
	case c.Task.Parent == mr.tip || c.Commit == "":
		return c.Task.Parent == mr.tip, nil
	}
	return r.Git.InHistory(c.Commit, mr.tip)
}

// respond does what the merge request's feedback, and its base, call for.
func (r *Reviser) respond(ctx context.Context, mr *mergeRequest) error {
	if err := r.recordReopening(ctx, mr); err != nil {
		return err
	}
	if err := r.Study(ctx, mr.now); err != nil {
		return err
	}
	if mr.rewritten {
		return r.leaveRewritten(ctx, mr)
	}
	if mr.now.Pipeline.NoJobFailed {
		if err := r.stopAt(ctx, mr, noJobLimit()); err != nil {
			return err
		}
	}
	feedback, err := r.feedback(ctx, mr)
	if err != nil {
		return err
	}
	limit := r.limitReached(mr)
	if closed, err := r.withdraw(ctx, mr, len(feedback) > 0 && limit == nil); closed || err != nil {
		return err
	}
	if owed := mr.owed(feedback); len(owed) > 0 {
		return r.start(ctx, mr, owed, true)
	}
	feedback, err = r.leaveConflict(ctx, mr, feedback)
	if err != nil || len(feedback) == 0 {
		return err
	}
	if limit != nil {
		return r.stopAt(ctx, mr, limit)
	}
	return r.start(ctx, mr, feedback, false)
}
