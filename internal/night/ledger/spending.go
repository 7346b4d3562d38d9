package ledger

import (
	"context"

	"autofixd/internal/job"
	"autofixd/internal/run"
)

// WithBudget returns a context whose model calls are charged to a case, and end at its cap.
func (l *Ledger) WithBudget(ctx context.Context, c *job.Case) context.Context {
	return run.WithCaseBudget(ctx, l.settings.USDPerFix, c, func(ctx context.Context) error {
		if !l.trying[c.ID] {
			return nil // triage, which may choose nothing
		}
		return l.Save(ctx, c)
	})
}

// AtCap reports whether a case has cost all that it may.
func (l *Ledger) AtCap(c *job.Case) bool { return l.isCap(c.Carried + c.Cost) }

func (l *Ledger) isCap(spent job.Money) bool {
	return l.settings.USDPerFix > 0 && spent >= l.settings.USDPerFix
}

// SpentOn returns what a merge request's fix and its revisions have cost, and whether that is all they may.
func (l *Ledger) SpentOn(mergeRequest int, branch string) (spent job.Money, atLimit bool) {
	if first := l.FirstCase(branch); first != nil {
		spent = first.Carried + first.Cost
	}
	for _, c := range l.Revisions(mergeRequest) {
		if !c.Interrupted {
			spent += c.Cost
		}
	}
	return spent, l.isCap(spent)
}
