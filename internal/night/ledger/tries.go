package ledger

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// retries is how often an error is tried again after its first failure.
const retries = 3

// pauseAfter is the wait after a number of failures. On a nightly schedule the
// tries fall on the next night, two nights later and four nights after that.
func pauseAfter(failures int) time.Duration {
	return [retries]time.Duration{0, 36 * time.Hour, 84 * time.Hour}[failures-1]
}

// ownFault reports whether a failure is the error's own, and so would happen again.
// An outage, a full disk, a wrong setting and the end of the run say nothing about it.
func ownFault(ctx context.Context, c *job.Case, err error) bool {
	diskFull := errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
	if ctx.Err() != nil || diskFull || job.KindOf(err) != job.Lasting {
		return false
	}
	// A fix gets a newer base each night. A branch's base stays, so there waiting mends nothing.
	_, broken := errors.AsType[job.BrokenProject](err)
	return !broken || c.Task.Revision != nil
}

// Tries is how an error, or the feedback on a merge request, has fared since its last success.
type Tries struct {
	// Failures counts those that were its own fault, and Broken all that broke.
	Failures, Broken int
	// Next is the earliest time for another try. It means nothing once GivenUp is set.
	Next    time.Time
	GivenUp bool
	// Spent is what the failures cost, which counts against the next try's cap.
	Spent job.Money
}

// TriesOn returns the tries on an error.
func (l *Ledger) TriesOn(key marker.Key) Tries { return l.tries(l.casesByKey[key]) }

// TriesToAnswer returns the tries at a revision for any of the feedback.
func (l *Ledger) TriesToAnswer(mergeRequest int, feedback []job.Feedback) Tries {
	wanted := job.Tokens(feedback)
	return l.tries(where(l.Revisions(mergeRequest), func(c *job.Case) bool {
		return slices.ContainsFunc(c.Task.Revision.Feedback, func(old job.Feedback) bool {
			return slices.Contains(wanted, old.Token)
		})
	}))
}

func (l *Ledger) tries(cases []*job.Case) Tries {
	var tries Tries
	var lost job.Money
	var lastFailure, lastLoss time.Time
	for _, c := range cases {
		switch {
		case published(c):
			tries, lost = Tries{}, 0
			continue
		// The day's budget cut it off. Data of format 1 has a failure recorded for that.
		case c.Verdict.Outcome == job.Skipped:
			continue
		case c.Interrupted:
			lost, lastLoss = lost+c.Cost, c.Opened
			tries.Broken++
		default:
			tries.Spent += c.Cost
		}
		for _, failure := range c.Failures {
			tries.Failures, lastFailure = tries.Failures+1, failure
		}
	}
	tries.Broken += tries.Failures
	tries.GivenUp = tries.Failures > retries
	if tries.Failures > 0 && !tries.GivenUp {
		tries.Next = lastFailure.Add(pauseAfter(tries.Failures))
	}
	// An outage that strikes in the middle of every try must not cost a fix's price each night.
	next := lastLoss.Add(pauseAfter(retries))
	if l.isCap(lost) && next.After(tries.Next) {
		tries.Next = next
	}
	return tries
}
