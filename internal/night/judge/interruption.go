package judge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"autofixd/internal/attempt"
	"autofixd/internal/job"
	"autofixd/internal/llm"
)

// longestWaitForReview ends the wait of a fix that the review's server never answers on.
const longestWaitForReview = 3 * 24 * time.Hour

// interruption is trouble that is not the error's own, and that decided an attempt's
// verdict. Publishing that would mark the error handled for good.
type interruption struct {
	reason job.Reason
	// keepFix means that the fixer had finished, so the next run only checks its change.
	keepFix bool
}

// interruptionOf returns nil for a verdict that stands.
func (j *Judge) interruptionOf(ctx context.Context, result attempt.Result, c *job.Case) *interruption {
	limit, changed := result.Fix.Ending.Limit, !result.Fix.Change.Empty()
	over := llm.OverForToday(ctx)
	review := slices.IndexFunc(result.Verdict.Reasons, func(reason job.Reason) bool {
		return reason.Code == job.ReviewUnavailable && reason.Transient
	})
	switch {
	case result.Verdict.Outcome == job.Ready:
		return nil
	case limit != nil && limit.Code == job.CostLimit && over != nil:
		// One that has spent its own cap, or had the whole day's to itself, would get no further tomorrow.
		if j.Ledger.AtCap(c) || changed && c.Cost >= over.Cap {
			return nil
		}
		return &interruption{reason: *limit}
	case limit != nil && limit.Transient:
		return &interruption{reason: *limit}
	case result.RepairOutage != nil:
		return &interruption{reason: job.FailureReason(result.RepairOutage)}
	case review < 0 || j.Ledger.Age(c) > longestWaitForReview:
		return nil
	case over != nil:
		return &interruption{reason: *noMoneyToday(ctx), keepFix: true}
	}
	return &interruption{reason: result.Verdict.Reasons[review], keepFix: true}
}

func noMoneyToday(ctx context.Context) *job.Reason {
	over := llm.OverForToday(ctx)
	if over == nil {
		return nil
	}
	return &job.Reason{Code: job.CostLimit, Text: fmt.Sprintf("It waits for another day: %v.", over)}
}

// postpone returns nil where the day's budget is the cause, since that is no failure.
func (j *Judge) postpone(ctx context.Context, c *job.Case, cut interruption) error {
	if cut.reason.Code == job.CostLimit {
		c.Verdict = job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{cut.reason}}
		return j.Ledger.Postponed(ctx, c, cut.keepFix)
	}
	if err := j.Ledger.Postponed(ctx, c, cut.keepFix); err != nil {
		return err
	}
	return &job.Problem{
		Kind: job.Transient, Cause: strings.TrimSuffix(cut.reason.Text, "."),
		Remedy: "The next run tries again, and this uses up none of the error's tries.",
	}
}
