package run

import (
	"context"
	"sync/atomic"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/state"
)

// daySpending counts every call of a run, dry or not.
type daySpending struct {
	store    *state.Store
	run      int64
	location *time.Location
	added    atomic.Int64
}

func (d *daySpending) Spent(ctx context.Context) (job.Money, error) {
	return d.store.SpentToday(ctx, d.location)
}

func (d *daySpending) Add(ctx context.Context, usage job.Usage) error {
	d.added.Add(int64(usage.Cost))
	return d.store.AddSpending(ctx, d.run, usage)
}

// WithCaseBudget returns a context whose model calls are charged to a case, and end
// at its cap. save, if not nil, is called after each charge.
func WithCaseBudget(
	ctx context.Context, most job.Money, c *job.Case, save func(context.Context) error,
) context.Context {
	return llm.WithBudget(ctx, llm.Budget{Setting: llm.FixLimit, Cap: most, Ledger: caseSpending{c, save}})
}

// caseSpending keeps its count in the case, so that a later run has only what is left.
type caseSpending struct {
	c    *job.Case
	save func(context.Context) error
}

func (s caseSpending) Spent(context.Context) (job.Money, error) { return s.c.Carried + s.c.Cost, nil }

func (s caseSpending) Add(ctx context.Context, usage job.Usage) error {
	s.c.Cost += usage.Cost
	s.c.InputTokens += usage.InputTokens
	s.c.CachedTokens += usage.CachedTokens
	if s.save == nil {
		return nil
	}
	return s.save(ctx)
}
