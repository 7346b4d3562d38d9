package night

import (
	"context"
	"errors"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/redact"
	"autofixd/internal/sentry"
	"autofixd/internal/state"
	"autofixd/internal/triage"
)

const (
	shortestWindow = 24 * time.Hour
	// longestWindow is as long as Sentry keeps events.
	longestWindow = 90 * 24 * time.Hour
	// readLimit bounds the events that are read to fill an offer, when many turn
	// out to repeat a cause that is handled.
	readLimit = 4 * triage.OfferLimit
	// unreadableLimit is how many events may fail before Sentry counts as down.
	unreadableLimit = 3
)

// list reads the window's errors and returns those that may be offered, best first.
func (v *visit) list(ctx context.Context) ([]job.Error, error) {
	window, err := windowOf(ctx, v.Store, v.project.Name, v.Now())
	if err != nil {
		return nil, err
	}
	// If this run fails, the next one starts no later than it did.
	if err := v.out.setMark(ctx, state.WindowMark(v.project.Name), window.Start); err != nil {
		return nil, err
	}
	job.Recordf(ctx, job.EventStep, "Reading Sentry's errors since %s", window.Start.In(v.Location).Format("2 Jan 15:04"))
	listing, err := v.project.Sentry.Errors(ctx, window)
	if err != nil {
		return nil, err
	}
	v.summary.Window, v.summary.Truncated = window, listing.Truncated
	var candidates []job.Error
	for _, listed := range listing.Errors {
		listed = v.Scrubber.Error(listed)
		v.summary.Errors = append(v.summary.Errors, listed)
		if v.workedOn(listed.Key) {
			continue
		}
		v.confirmListed(ctx, listed)
		if _, handled := v.history.handled(listed.Key); handled {
			v.summary.Handled++
			continue
		}
		switch next, givenUp := v.history.nextTry(listed.Key); {
		case givenUp:
			v.summary.GivenUp++
		case next.After(window.End):
			v.summary.Paused++
		default:
			candidates = append(candidates, listed)
		}
	}
	triage.Rank(candidates)
	return candidates, nil
}

// Current lists the errors in a project's window, redacted, whether handled or not.
func Current(ctx context.Context, store *state.Store, scrubber *redact.Scrubber, client *sentry.Client, project string, now time.Time) ([]job.Error, error) {
	window, err := windowOf(ctx, store, project, now)
	if err != nil {
		return nil, err
	}
	listing, err := client.Errors(ctx, window)
	for i, listed := range listing.Errors {
		listing.Errors[i] = scrubber.Error(listed)
	}
	return listing.Errors, err
}

// windowOf is the time since a project's last good run, and at least a day.
func windowOf(ctx context.Context, store *state.Store, project string, now time.Time) (job.Window, error) {
	covered, err := store.Mark(ctx, state.WindowMark(project))
	span := shortestWindow
	if !covered.IsZero() {
		span = min(max(now.Sub(covered), shortestWindow), longestWindow)
	}
	return job.Window{Start: now.Add(-span), End: now}, err
}

func (v *visit) workedOn(key job.Key) bool {
	for _, result := range v.summary.Results {
		if result.Covers(key) {
			return true
		}
	}
	return false
}

// gather makes tasks of the best candidates, as many as triage is offered.
func (v *visit) gather(ctx context.Context, candidates []job.Error) ([]job.Task, error) {
	if err := v.fetchBase(ctx); err != nil {
		return nil, err
	}
	var tasks []job.Task
	unreadable := 0
	for read, candidate := range candidates {
		if len(tasks) == triage.OfferLimit || read == readLimit {
			v.summary.LeftOut = len(candidates) - read
			break
		}
		task, err := v.task(ctx, candidate)
		if errors.Is(err, errOwnReport) {
			continue
		}
		if err != nil {
			if unreadable++; endsVisit(ctx, err) || unreadable == unreadableLimit {
				return nil, err
			}
			v.addFailure(ctx, &job.Case{Project: v.project.Name, Task: task}, err)
			continue
		}
		settled, err := v.settle(ctx, task)
		if err != nil {
			return nil, err
		}
		if settled == nil {
			tasks = append(tasks, task)
		} else if !v.workedOn(candidate.Key) {
			v.summary.Handled++
		}
	}
	return tasks, nil
}

func (v *visit) fetchBase(ctx context.Context) (err error) {
	job.Recordf(ctx, job.EventStep, "Fetching the repository")
	if v.base, err = v.mirror.Fetch(ctx, v.project.Base); err != nil {
		return err
	}
	if v.history.branches, err = v.mirror.Branches(ctx); err != nil {
		return err
	}
	tree, err := v.mirror.Tree(v.base.Commit)
	if err == nil {
		v.mapper = sentry.NewMapper(tree, v.project.Mapping)
	}
	return err
}

var errOwnReport = errors.New("this error is autofixd's own report, which it never takes as input")

// task reads an error's event. No event gets further than this unredacted.
func (v *visit) task(ctx context.Context, listed job.Error) (job.Task, error) {
	latest, err := v.eventToFix(ctx, listed)
	listed.Latest = latest
	task := job.Task{Name: listed.ShortID, Error: v.Scrubber.Error(listed), Base: v.base, Parent: v.base.Commit, Earlier: v.earlierFix(ctx, listed.Key)}
	switch {
	case err != nil || latest == nil:
		return task, err
	case sentry.IsOwnReport(latest):
		return task, errOwnReport
	}
	task.Sites = v.mapper.Sites(latest)
	return task, nil
}
