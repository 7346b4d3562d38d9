package night

import (
	"cmp"
	"context"
	"errors"

	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
	"autofixd/internal/triage"
)

// find asks each project for an error that a person named.
func (n *Night) find(ctx context.Context, projects []Project, ref source.Ref) (Project, job.TrackedError, error) {
	progress.Recordf(ctx, progress.Step, "Looking up %s in Sentry", ref)
	// A project that could not be asked explains more than one that said no.
	var unasked, elsewhere, missing error
	for _, project := range projects {
		if project.Unusable != nil {
			unasked = cmp.Or(unasked, project.Unusable)
			continue
		}
		found, err := n.intakeOf(project, nil).Find(ctx, ref)
		switch {
		case err == nil:
			return project, found, nil
		case errors.Is(err, source.ErrOtherProject):
			elsewhere = err
		case errors.Is(err, source.ErrNotFound):
			missing = err
		default:
			unasked = cmp.Or(unasked, err)
		}
	}
	return Project{}, job.TrackedError{}, job.CauseOf(ctx, cmp.Or(unasked, missing, elsewhere))
}

// named works on one error. Triage still judges it and writes its issue.
func (v *visit) named(ctx context.Context, named job.TrackedError) error {
	for _, c := range v.steps.ledger.Unfinished() {
		if c.Covers(named.Key) {
			return v.work(ctx, c)
		}
	}
	v.steps.confirm.Listed(ctx, named)
	force := v.run.request.Force
	if earlier := v.steps.ledger.Handled(named.Key); earlier != nil && !force {
		v.addSkipped(ctx, job.Task{Name: named.ShortID, Error: named}, *earlier)
		return nil
	}
	base, err := v.fetchBase(ctx)
	if err != nil {
		return err
	}
	if !force {
		_, taken, err := v.steps.inHand.Split(ctx, []job.TrackedError{named}, base)
		for _, hand := range taken {
			v.addSkipped(ctx, job.Task{Name: named.ShortID, Error: named}, ledger.EarlierWork{
				MergeRequestURL: hand.URL, Reason: job.Reason{Code: job.InPersonsHand,
					Text: "It is left to a person, since " + hand.Why + ". `run --issue ID --force` takes it up."},
			})
		}
		if len(taken) > 0 || err != nil {
			return err
		}
	}
	task, err := v.task(ctx, named, base)
	if err != nil {
		v.addFailure(ctx, &job.Case{Project: v.name, Task: task}, err)
		return nil
	}
	if !force {
		earlier, err := v.earlierWork(ctx, task)
		if earlier != nil && !v.workedOn(named.Key) {
			v.addSkipped(ctx, task, *earlier)
		}
		if earlier != nil || err != nil {
			return err
		}
	}
	err = v.workThrough(ctx, triage.Offer{Tasks: []job.Task{task}, Named: true})
	if v.summary.Held != nil && !v.workedOn(named.Key) {
		v.skipHeld(ctx, task)
	}
	return err
}
