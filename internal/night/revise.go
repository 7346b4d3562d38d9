package night

import (
	"context"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// reviser looks after one open merge request. What has been answered, and how
// often the branch was revised, is read from the forge and the branch.
type reviser struct {
	*visit
	forge.Standing
	name string
	// tip is the branch's, and base the target branch as it is now.
	tip      string
	base     job.Base
	offshoot vcs.Offshoot
	// revisions are the merge request's saved ones, oldest first.
	revisions []*job.Case
	answered  []job.Key
	// red are the jobs that the change turned red.
	red []forge.FailedJob
	// inHand is the revision that this run works on, if any.
	inHand *job.Case
}

// reviseOpen goes through the open merge requests. Trouble with one is reported, and stops nothing.
func (v *visit) reviseOpen(ctx context.Context) {
	if v.out.follower == nil {
		return
	}
	bases := map[string]job.Base{}
	for _, request := range slices.Clone(v.history.allMergeRequests) {
		if ctx.Err() != nil || job.ForOtherProject(request.Keys, v.project.Name) {
			continue
		}
		r := &reviser{visit: v, Standing: forge.Standing{MergeRequest: request}, name: vcs.BranchID(request.Branch)}
		r.revisions = v.history.revisions[request.Number]
		ctx := job.WithScope(ctx, v.project.Name, r.name)
		if err := r.follow(ctx, bases); err != nil {
			v.summary.Revised = append(v.summary.Revised, job.Revised{
				Name: r.name, URL: request.URL, Action: job.ActionFailed, Failure: causeOf(ctx, err),
				UsedTry: r.inHand != nil && r.inHand.Stage == job.StageAbandoned && len(r.inHand.Setbacks) > 0,
			})
		}
	}
}

func (r *reviser) follow(ctx context.Context, bases map[string]job.Base) error {
	open, err := r.read(ctx, bases)
	if err != nil {
		return err
	}
	for _, c := range r.revisions {
		if !c.Stage.Resumable() {
			continue
		}
		if open {
			current, err := r.isCurrent(c)
			if err != nil {
				return err
			}
			if current {
				job.Recordf(ctx, job.EventStep, "Taking up the revision of an earlier run")
				r.inHand = c
				return r.revise(ctx, c)
			}
		}
		if err := r.abandon(ctx, c, nil); err != nil {
			return err
		}
	}
	if !open {
		return nil
	}
	return r.respond(ctx)
}

// read finds out how the merge request and its branch stand, and whether there is still anything to follow.
func (r *reviser) read(ctx context.Context, bases map[string]job.Base) (open bool, err error) {
	if r.State != forge.Opened {
		return false, nil
	}
	if r.Standing, err = r.out.follower.Standing(ctx, r.Number); err != nil || r.State != forge.Opened {
		return false, err
	}
	if len(r.Keys) == 0 {
		return false, nil // a person has taken the markers out, so its error is unknown
	}
	// The listing may be as old as the revisions of other merge requests have made it.
	if len(bases) == 0 || r.Head != "" && r.Head != r.history.branches[r.Branch] {
		if r.history.branches, err = r.mirror.Branches(ctx); err != nil {
			return false, err
		}
	}
	if r.base = bases[r.Base]; r.base.Commit == "" {
		if r.base, err = r.mirror.Fetch(ctx, r.Base); err != nil {
			return false, err
		}
		bases[r.Base] = r.base
	}
	if r.tip = r.history.branches[r.Branch]; r.tip == "" {
		return false, nil
	}
	if found, err := r.mirror.Find(ctx, r.tip, r.Branch); found == nil {
		return false, err
	}
	if r.offshoot, err = r.mirror.Offshoot(r.tip, r.base.Commit); err != nil {
		return false, err
	}
	r.answered = r.Said()
	for _, c := range r.revisions {
		if c.Stage == job.StagePublished {
			r.answered = append(r.answered, tokens(c.Task.Revision.Feedback)...)
		}
	}
	return len(r.offshoot.Commits) > 0, nil
}

// isCurrent reports whether a saved revision still fits the branch, or is on it already.
func (r *reviser) isCurrent(c *job.Case) (bool, error) {
	if c.Task.Parent == r.tip || c.Commit == "" {
		return c.Task.Parent == r.tip, nil
	}
	return r.mirror.InHistory(c.Commit, r.tip)
}

// respond does what the merge request's feedback, and its base, call for.
func (r *reviser) respond(ctx context.Context) error {
	if err := r.noteReopening(ctx); err != nil {
		return err
	}
	feedback, err := r.feedback(ctx)
	if err != nil {
		return err
	}
	bar := r.barred()
	if closed, err := r.withdraw(ctx, len(feedback) > 0 && bar == nil); closed || err != nil {
		return err
	}
	if owed := r.owed(feedback); len(owed) > 0 {
		return r.start(ctx, owed, true)
	}
	if feedback, err = r.leaveConflict(ctx, feedback); err != nil || len(feedback) == 0 {
		return err
	}
	if bar != nil {
		return r.stopAt(ctx, bar)
	}
	return r.start(ctx, feedback, false)
}
