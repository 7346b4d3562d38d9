package night

import (
	"context"
	"errors"
	"time"

	"autofixd/internal/job"
)

// retries is how often an error is tried again after its first failure.
const retries = 3

// pauseAfter is the wait after a number of failures. On a nightly schedule the
// tries fall on the next night, two nights later and four nights after that.
func pauseAfter(failures int) time.Duration {
	return [retries]time.Duration{0, 36 * time.Hour, 84 * time.Hour}[failures-1]
}

// nextTry says when an error may be offered again, and whether never.
func (h *history) nextTry(key job.Key) (next time.Time, givenUp bool) {
	var failures []time.Time
	for _, c := range h.casesByKey[key] {
		failures = append(failures, c.Setbacks...)
	}
	switch {
	case len(failures) == 0:
		return time.Time{}, false
	case len(failures) > retries:
		return time.Time{}, true
	}
	return failures[len(failures)-1].Add(pauseAfter(len(failures))), false
}

// spentInVain is what an error's tries have cost since one last reached the forge.
func (h *history) spentInVain(key job.Key) (spent job.Money) {
	for _, c := range h.casesByKey[key] {
		if spent += c.Cost; c.Stage == job.StagePublished {
			spent = 0
		}
	}
	return spent
}

// endsVisit reports whether every other error of the project would fail in the same way.
func endsVisit(ctx context.Context, err error) bool {
	_, broken := errors.AsType[job.BrokenProject](err)
	return broken || stoppedOrMisconfigured(ctx, err)
}

// stoppedOrMisconfigured reports whether the run has ended, or the settings are at fault.
func stoppedOrMisconfigured(ctx context.Context, err error) bool {
	kind := job.KindOf(err)
	return ctx.Err() != nil || kind == job.Refused || kind == job.Misconfigured
}

// blameless reports whether a failure says nothing about the error in hand, and
// so uses up none of its tries. Running out of time does say something.
func blameless(ctx context.Context, err error) bool {
	return endsVisit(ctx, err) && !errors.Is(context.Cause(ctx), context.DeadlineExceeded)
}
