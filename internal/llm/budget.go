package llm

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"autofixd/internal/job"
)

// Spending keeps what has been spent under one budget.
type Spending interface {
	Spent(ctx context.Context) (job.Money, error)
	Add(ctx context.Context, usage job.Usage) error
}

// The config keys that hold a cap.
const (
	DayLimit = "limits.usd_per_day"
	FixLimit = "limits.usd_per_fix"
)

// Budget is a cap on what the calls under a context may cost.
type Budget struct {
	// Setting is the config key that holds Cap.
	Setting string
	// Cap of zero means none. The calls are counted all the same.
	Cap    job.Money
	Ledger Spending
}

// OverBudget is the error, as a pointer, of a call that a cap did not let start.
type OverBudget struct {
	Setting    string
	Cap, Spent job.Money
}

func (o *OverBudget) Error() string {
	return fmt.Sprintf("%s has been spent and %s is %s", o.Spent, o.Setting, o.Cap)
}

type budgetsKey struct{}

// WithBudget returns a context whose calls are checked against budget and
// charged to it, besides every budget that ctx already has.
func WithBudget(ctx context.Context, budget Budget) context.Context {
	return context.WithValue(ctx, budgetsKey{}, append(slices.Clone(budgets(ctx)), budget))
}

func budgets(ctx context.Context) []Budget {
	all, _ := ctx.Value(budgetsKey{}).([]Budget)
	return all
}

// CheckBudget returns an *OverBudget for the outermost cap that has been reached.
func CheckBudget(ctx context.Context) error { return checkBudget(ctx, 0) }

// Affords reports whether a call could still start once so much more is spent.
func Affords(ctx context.Context, more job.Money) bool { return checkBudget(ctx, more) == nil }

func checkBudget(ctx context.Context, more job.Money) error {
	for _, budget := range budgets(ctx) {
		if !budget.capped() {
			continue
		}
		spent, err := budget.Ledger.Spent(ctx)
		if err != nil {
			return fmt.Errorf("cannot tell how much of %s is spent: %w", budget.Setting, err)
		}
		if spent+more >= budget.Cap {
			return &OverBudget{Setting: budget.Setting, Cap: budget.Cap, Spent: spent}
		}
	}
	return nil
}

// OverForToday returns nil unless the day's cap has been reached. A budget that
// cannot be read stops the model call itself.
func OverForToday(ctx context.Context) *OverBudget {
	if over, ok := errors.AsType[*OverBudget](CheckBudget(ctx)); ok && over.Setting == DayLimit {
		return over
	}
	return nil
}

func (b Budget) capped() bool { return b.Cap > 0 }

// charge adds usage to every ledger, even after one of them has failed.
func charge(ctx context.Context, usage job.Usage) error {
	var failures []error
	for _, budget := range budgets(ctx) {
		if err := budget.Ledger.Add(ctx, usage); err != nil {
			failures = append(failures, fmt.Errorf("cannot count a model call towards %s: %w", budget.Setting, err))
		}
	}
	return errors.Join(failures...)
}
