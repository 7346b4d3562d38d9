package byhand

import (
	"context"
	"errors"
	"fmt"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/state"
)

// noRun files a fix's spending among the nights' without adding it to one of them.
const noRun = 0

// Limits are those of a night.
type Limits struct {
	USDPerFix, USDPerDay job.Money
	Timeout              time.Duration
	// Location is where a day begins.
	Location *time.Location
	// Nights is the data folder whose day's budget the fix shares, or nil.
	Nights *state.Store
}

func (r *run) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	limits := r.Limits
	ctx = llm.WithBudget(ctx, llm.Budget{Setting: llm.DayLimit, Cap: limits.USDPerDay, Ledger: dayLedger{r.Store, r.record.ID, limits.Location}})
	if limits.Nights != nil {
		ctx = llm.WithBudget(ctx, llm.Budget{Setting: llm.DayLimit, Cap: limits.USDPerDay, Ledger: dayLedger{limits.Nights, noRun, limits.Location}})
	}
	ctx = llm.WithBudget(ctx, llm.Budget{Setting: llm.FixLimit, Cap: limits.USDPerFix, Ledger: fixLedger{&r.result.Case}})
	return context.WithTimeoutCause(ctx, limits.Timeout, &job.Problem{Kind: job.Passing, Err: context.DeadlineExceeded,
		Cause: fmt.Sprintf("the fix reached limits.run_timeout (%s)", limits.Timeout), Remedy: "Raise it in the config."})
}

// overBudget says why no fix may start. Any other failure of a budget stops the model call itself.
func overBudget(ctx context.Context) *job.Reason {
	over, ok := errors.AsType[*llm.OverBudget](llm.CheckBudget(ctx))
	if !ok {
		return nil
	}
	return &job.Reason{Code: job.CostLimit, Text: fmt.Sprintf("Today %v. Raise it in the config, or wait for tomorrow.", over)}
}

type dayLedger struct {
	store    *state.Store
	run      int64
	location *time.Location
}

func (l dayLedger) Spent(ctx context.Context) (job.Money, error) {
	return l.store.SpentToday(ctx, l.location)
}

func (l dayLedger) Add(ctx context.Context, usage job.Usage) error {
	return l.store.AddSpending(ctx, l.run, usage)
}

type fixLedger struct{ c *job.Case }

func (l fixLedger) Spent(context.Context) (job.Money, error) { return l.c.Cost, nil }

func (l fixLedger) Add(_ context.Context, usage job.Usage) error {
	l.c.Cost += usage.Cost
	return nil
}
