package night

import (
	"context"
	"errors"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/night/intake"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/triage"
)

const (
	// readLimit bounds the events that are read to fill an offer, when many turn
	// out to repeat a cause that is handled.
	readLimit = 4 * triage.OfferLimit
	// unreadableLimit is how many events may fail before the tracker counts as down.
	unreadableLimit = 3
)

// list reads the window's errors and returns those that may be offered, best first.
func (v *visit) list(ctx context.Context) (candidates []job.TrackedError, _ error) {
	window, err := v.steps.ledger.Window(ctx)
	if err != nil {
		return nil, err
	}
	// If this run fails, the next one starts no later than it did.
	if err := v.steps.ledger.CoveredUntil(ctx, window.Start); err != nil {
		return nil, err
	}
	progress.Recordf(ctx, progress.Step, "Reading Sentry's errors since %s",
		window.Start.In(v.steps.location).Format("2 Jan 15:04"))
	listing, err := v.steps.intake.List(ctx, window)
	if err != nil {
		return nil, err
	}
	v.summary.Window, v.summary.Errors, v.summary.Truncated = window, listing.Errors, listing.Truncated
	for _, listed := range listing.Errors {
		if v.workedOn(listed.Key) {
			continue
		}
		v.steps.confirm.Listed(ctx, listed)
		switch tries := v.steps.ledger.TriesOn(listed.Key); {
		case slices.ContainsFunc(v.summary.Revised, func(r job.Revised) bool { return r.Name == listed.ShortID }):
		case v.steps.ledger.Handled(listed.Key) != nil:
			v.summary.Handled++
		case tries.GivenUp:
			v.summary.GivenUp++
		case tries.Next.After(window.End):
			v.summary.Paused++
		default:
			candidates = append(candidates, listed)
		}
	}
	triage.Rank(candidates)
	return candidates, nil
}

// gather makes tasks of the best candidates, as many as triage is offered.
func (v *visit) gather(ctx context.Context, candidates []job.TrackedError) (tasks []job.Task, _ error) {
	base, err := v.fetchBase(ctx)
	if err != nil {
		return nil, err
	}
	candidates, taken, err := v.steps.inHand.Split(ctx, candidates, base)
	if err != nil {
		return nil, err
	}
	v.summary.InHand = append(v.summary.InHand, taken...)
	unreadable := 0
	for read, candidate := range candidates {
		if len(tasks) == triage.OfferLimit || read == readLimit {
			v.summary.LeftOut = len(candidates) - read
			break
		}
		task, err := v.task(ctx, candidate, base)
		if errors.Is(err, intake.ErrOwnReport) {
			continue
		}
		if err != nil {
			unreadable++
			if endsVisit(ctx, err) || unreadable == unreadableLimit {
				return nil, err
			}
			v.addFailure(ctx, &job.Case{Project: v.name, Task: task}, err)
			continue
		}
		earlier, err := v.earlierWork(ctx, task)
		switch {
		case err != nil:
			return nil, err
		case earlier == nil:
			tasks = append(tasks, task)
		case !v.workedOn(candidate.Key):
			v.summary.Handled++
		}
	}
	return tasks, nil
}

func (v *visit) fetchBase(ctx context.Context) (job.Base, error) {
	progress.Recordf(ctx, progress.Step, "Fetching the repository")
	return v.steps.repo.FetchBase(ctx)
}

func (v *visit) task(ctx context.Context, listed job.TrackedError, base job.Base) (job.Task, error) {
	task, err := v.steps.intake.Task(ctx, listed, v.steps.ledger.CameBack(listed.Key), base)
	task.Earlier = v.steps.confirm.EarlierFix(ctx, listed.Key)
	return task, err
}

// earlierWork looks for what shows only once an error's event and the remote's
// branches are known. It returns nil if the task needs a fix.
func (v *visit) earlierWork(ctx context.Context, task job.Task) (*ledger.EarlierWork, error) {
	if earlier := v.steps.ledger.SameCause(task); earlier != nil {
		return earlier, nil
	}
	branch, err := v.steps.publish.StrayBranch(ctx, task)
	if err != nil || branch == "" {
		return nil, err
	}
	earlier := v.steps.ledger.HandledOn(branch, task.Error.Key)
	if !v.steps.ledger.NeverProposed(task.Error.Key) {
		return earlier, nil
	}
	c, err := v.steps.publish.Adopt(ctx, task, branch)
	if err != nil {
		return nil, err
	}
	return earlier, v.work(ctx, c)
}

// onCurrentHistory gathers tasks again if their base has been rewritten, since no fix on it could be pushed.
func (v *visit) onCurrentHistory(ctx context.Context, tasks []job.Task) ([]job.Task, error) {
	if len(tasks) == 0 {
		return nil, nil
	}
	// Any other failure is left to the push, by when the fix is saved.
	if _, err := v.steps.repo.TipAfter(ctx, tasks[0].Base); !errors.Is(err, job.ErrBaseGone) {
		return tasks, nil
	}
	var left []job.TrackedError
	for _, task := range tasks {
		left = append(left, task.Error)
	}
	return v.gather(ctx, left)
}
