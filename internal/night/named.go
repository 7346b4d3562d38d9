package night

import (
	"cmp"
	"context"
	"errors"

	"autofixd/internal/job"
	"autofixd/internal/sentry"
	"autofixd/internal/triage"
)

// find asks each project for an error that a person named.
func (r *run) find(ctx context.Context, ref sentry.Ref) (Project, job.Error, error) {
	job.Recordf(ctx, job.EventStep, "Looking up %s in Sentry", ref)
	// A project that could not be asked explains more than one that said no.
	var unasked, elsewhere, missing error
	for _, project := range r.projects() {
		if project.Unusable != nil {
			unasked = cmp.Or(unasked, project.Unusable)
			continue
		}
		found, err := project.Sentry.Error(ctx, ref)
		switch {
		case err == nil:
			return project, r.Scrubber.Error(found), nil
		case errors.Is(err, sentry.ErrOtherProject):
			elsewhere = err
		case errors.Is(err, sentry.ErrNotFound):
			missing = err
		default:
			unasked = cmp.Or(unasked, err)
		}
	}
	return Project{}, job.Error{}, causeOf(ctx, cmp.Or(unasked, missing, elsewhere))
}

// named works on one error. Triage still judges it and writes its issue.
func (v *visit) named(ctx context.Context, named job.Error) error {
	for _, c := range v.history.resumable() {
		if c.Covers(named.Key) {
			return v.work(ctx, c)
		}
	}
	v.confirmListed(ctx, named)
	task := job.Task{Name: named.ShortID, Error: named}
	if earlier, handled := v.history.handled(named.Key); handled && !v.request.Force {
		v.addSkipped(task, earlier)
		return nil
	}
	if err := v.fetchBase(ctx); err != nil {
		return err
	}
	task, err := v.task(ctx, named)
	if err != nil {
		v.addFailure(ctx, &job.Case{Project: v.project.Name, Task: task}, err)
		return nil
	}
	if !v.request.Force {
		settled, err := v.settle(ctx, task)
		if settled != nil && !v.workedOn(named.Key) {
			v.addSkipped(task, *settled)
		}
		if settled != nil || err != nil {
			return err
		}
	}
	err = v.workThrough(ctx, triage.Offer{Tasks: []job.Task{task}, Named: true})
	if v.summary.Held != nil && !v.workedOn(named.Key) {
		v.skipHeld(task)
	}
	return err
}

// skipHeld gives the limit that held the visit back as the reason for its one task.
func (v *visit) skipHeld(task job.Task) {
	v.addSkipped(task, earlierWork{reason: *v.summary.Held})
	v.summary.Held = nil
}

func (v *visit) addSkipped(task job.Task, earlier earlierWork) {
	v.summary.Results = append(v.summary.Results, job.Result{Case: job.Case{
		Project: v.project.Name, Task: task, IssueURL: earlier.issueURL, MergeRequestURL: earlier.mergeRequestURL,
		Verdict: job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{earlier.reason}},
	}})
}
