package night

import (
	"context"
	"fmt"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// mostRevisions is how many commits a merge request gets after its first.
const mostRevisions = 3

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
			v.summary.Revised = append(v.summary.Revised, job.Revised{Name: r.name, URL: request.URL, Action: job.ActionFailed, Failure: causeOf(ctx, err)})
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
	if len(bases) == 0 {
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
	owed := r.owed(feedback)
	limit, limitToken := r.limit()
	if closed, err := r.withdraw(ctx, feedback, len(feedback) > 0 && limit == ""); closed || err != nil {
		return err
	}
	if len(owed) > 0 {
		return r.start(ctx, owed, true)
	}
	if feedback, err = r.leaveConflict(ctx, feedback); err != nil || len(feedback) == 0 {
		return err
	}
	if limit != "" {
		return r.decline(ctx, limit, job.Feedback{Token: limitToken})
	}
	return r.start(ctx, feedback, false)
}

// limit says why there can be no further revision, if so, and marks that it was said.
func (r *reviser) limit() (why string, token job.Key) {
	if r.timesRevised() >= mostRevisions {
		return fmt.Sprintf("This change has been revised %d times, which is the most. The rest is left to a person.", mostRevisions), "limit/revisions"
	}
	if most := r.project.Limits.USDPerFix; most > 0 && r.spent() >= most {
		return "This change has cost all that limits.usd_per_fix allows. The rest is left to a person, unless that is raised.", "limit/money"
	}
	return "", ""
}

// spent is what the fix and its revisions have cost.
func (r *reviser) spent() (spent job.Money) {
	if first := r.firstCase(); first != nil {
		spent = first.Carried + first.Cost
	}
	for _, c := range r.revisions {
		spent += c.Cost
	}
	return spent
}

// firstCase is the one that opened the merge request, or nil if the data folder was lost.
func (r *reviser) firstCase() *job.Case {
	for _, c := range slices.Backward(r.history.cases) {
		if c.Task.Branch == r.Branch && c.Commit != "" {
			return c
		}
	}
	return nil
}

// decline answers feedback with why nothing is done about it.
func (r *reviser) decline(ctx context.Context, why string, feedback ...job.Feedback) error {
	if feedback = r.unanswered(feedback); len(feedback) == 0 {
		return nil
	}
	err := r.say(ctx, why, feedback)
	if err == nil {
		r.report(job.ActionLeft, why)
	}
	return err
}

func (r *reviser) say(ctx context.Context, text string, feedback []job.Feedback) error {
	for _, point := range feedback {
		if err := r.reply(ctx, point, r.project.Writer.Notice(text)); err != nil {
			return err
		}
	}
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
