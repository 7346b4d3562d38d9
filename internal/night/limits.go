package night

import (
	"context"
	"errors"
	"fmt"

	"autofixd/internal/job"
	"autofixd/internal/llm"
)

// mayStart reports whether a new fix may start, and if not puts the reason in the summary.
func (v *visit) mayStart(ctx context.Context) bool {
	if len(v.history.waiting(v.project.Name)) >= v.project.Limits.OpenMergeRequests {
		v.summary.Held = &job.Reason{Code: job.ReviewBacklog, Text: fmt.Sprintf(
			"No new fix starts until a merge request is merged or closed: limits.open_merge_requests is %d.", v.project.Limits.OpenMergeRequests)}
		return false
	}
	// Any other failure of the budget stops the model call itself.
	if over, ok := errors.AsType[*llm.OverBudget](llm.CheckBudget(ctx)); ok {
		v.holdForMoney(over)
		return false
	}
	return true
}

func (v *visit) holdForMoney(over *llm.OverBudget) {
	v.summary.Held = &job.Reason{Code: job.CostLimit, Text: fmt.Sprintf("No new fix starts: %v.", over)}
}

// dayLedger counts every call of a run, dry or not.
type dayLedger struct{ run *run }

func (l dayLedger) Spent(ctx context.Context) (job.Money, error) {
	return l.run.Store.SpentToday(ctx, l.run.Location)
}

func (l dayLedger) Add(ctx context.Context, usage job.Usage) error {
	l.run.shared.Lock()
	l.run.report.Cost += usage.Cost
	l.run.shared.Unlock()
	return l.run.Store.AddSpending(ctx, l.run.record.ID, usage)
}

func (v *visit) withCaseBudget(ctx context.Context, c *job.Case) context.Context {
	return llm.WithBudget(ctx, llm.Budget{Setting: llm.FixLimit, Cap: v.project.Limits.USDPerFix, Ledger: caseLedger{v, c}})
}

// caseLedger keeps its count in the case, so that a later run has only what is left.
type caseLedger struct {
	visit *visit
	c     *job.Case
}

func (l caseLedger) Spent(context.Context) (job.Money, error) { return l.c.Carried + l.c.Cost, nil }

func (l caseLedger) Add(ctx context.Context, usage job.Usage) error {
	l.c.Cost += usage.Cost
	l.c.InputTokens += usage.InputTokens
	l.c.CachedTokens += usage.CachedTokens
	if l.c.Stage == job.StageFixing && len(l.c.Setbacks) == 0 {
		return nil // its work has not begun
	}
	return l.visit.out.saveCase(ctx, l.c, nil)
}
