package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
)

// follows reports whether a case may go from one phase to another.
//
//	fixing ──▶ fixed ──▶ judged ──▶ published
//	   └─────────┴─────────┴──────▶ abandoned
//
// A case with nothing to fix goes from fixing straight to judged.
func follows(from, to job.Phase) bool {
	switch to {
	case job.PhaseFixed, job.PhaseJudged:
		return from == job.PhaseFixing || from == job.PhaseFixed
	case job.PhasePublished:
		return from == job.PhaseJudged
	case job.PhaseAbandoned:
		return from != job.PhasePublished
	}
	return false
}

// move changes the case only once the change is saved.
func (l *Ledger) move(ctx context.Context, c *job.Case, moved job.Case, objects []byte) error {
	if !follows(c.Phase, moved.Phase) {
		return fmt.Errorf("autofixd has a bug: a case cannot go from %s to %s", c.Phase, moved.Phase)
	}
	if err := l.writer.SaveCase(ctx, &moved, objects); err != nil {
		return err
	}
	*c = moved
	return nil
}

// NewCase returns a case that nothing is saved of until its try begins.
func (l *Ledger) NewCase() *job.Case {
	return &job.Case{
		ID: strings.ToLower(rand.Text()), Project: l.settings.Project, Phase: job.PhaseFixing,
		Model: l.settings.Model, Opened: l.settings.Now(),
	}
}

// Save records what has been added to a case within its phase.
func (l *Ledger) Save(ctx context.Context, c *job.Case) error { return l.writer.SaveCase(ctx, c, nil) }

// BeginTry comes before work that costs money. Judged, Failed or Postponed ends
// the try; one that is never ended has killed the daemon, and counts as a failure.
func (l *Ledger) BeginTry(ctx context.Context, c *job.Case) error {
	if err := l.Save(ctx, c); err != nil {
		return err
	}
	l.trying[c.ID] = true
	return l.writer.OpenTry(c.ID)
}

func (l *Ledger) endTry(c *job.Case) error {
	delete(l.trying, c.ID)
	return l.writer.CloseTry(c.ID)
}

// Fixed saves a fix with its git objects, so that it is paid for once.
func (l *Ledger) Fixed(ctx context.Context, c *job.Case, fix job.Fix, objects []byte) error {
	moved := *c
	moved.Phase, moved.Fix = job.PhaseFixed, fix
	return l.move(ctx, c, moved, objects)
}

// Judged saves a case's verdict. Only publishing is left, which has tries of its own.
func (l *Ledger) Judged(ctx context.Context, c *job.Case) error {
	moved := *c
	moved.Phase, moved.Failures = job.PhaseJudged, nil
	return errors.Join(l.move(ctx, c, moved, nil), l.endTry(c))
}

// Published ends a case, and is the only way in which an error becomes handled.
func (l *Ledger) Published(ctx context.Context, c *job.Case) error {
	if err := l.RecordForge(ctx); err != nil {
		return err
	}
	moved := *c
	moved.Phase, moved.ToldIn = job.PhasePublished, l.settings.Run
	return l.move(ctx, c, moved, nil)
}

// Abandon ends a case that events have overtaken. That uses up no try.
func (l *Ledger) Abandon(ctx context.Context, c *job.Case) error {
	c.Phase = job.PhaseAbandoned
	return errors.Join(l.Save(ctx, c), l.endTry(c))
}

// Postponed ends a try that was cut short through no fault of the error. With
// keepFix the next run goes on from the saved fix, and otherwise it starts again.
func (l *Ledger) Postponed(ctx context.Context, c *job.Case, keepFix bool) error {
	if !keepFix || !c.Phase.Resumable() {
		c.Phase, c.Interrupted = job.PhaseAbandoned, true
	}
	return errors.Join(l.Save(ctx, c), l.endTry(c))
}

// Failed ends a try that err has broken, and returns err. Whether that uses up
// one of the error's tries is decided here alone.
func (l *Ledger) Failed(ctx context.Context, c *job.Case, err error) error {
	// If the failure cannot be saved, the next run finds the try closed and not counted.
	if !ownFault(ctx, c, err) {
		_ = l.Postponed(ctx, c, !errors.Is(err, job.ErrBaseGone))
		return err
	}
	c.Failures = append(c.Failures, l.settings.Now())
	if !c.Phase.Resumable() || len(c.Failures) > retries {
		c.Phase = job.PhaseAbandoned
	}
	_ = errors.Join(l.Save(ctx, c), l.endTry(c))
	return err
}

// countKilledTries adds a failure to each case whose try was never ended.
func (l *Ledger) countKilledTries(ctx context.Context) error {
	open, err := l.reader.OpenTries()
	if err != nil {
		return err
	}
	for _, c := range slices.Concat(l.cases, l.revisions) {
		if !slices.Contains(open, c.ID) {
			continue
		}
		if c.Phase == job.PhaseFixing || c.Phase == job.PhaseFixed {
			c.Failures = append(c.Failures, c.Opened)
		}
		if len(c.Failures) > retries {
			c.Phase = job.PhaseAbandoned
		}
		if err := l.Save(ctx, c); err != nil {
			return err
		}
		if err := l.endTry(c); err != nil {
			return err
		}
	}
	return nil
}

// Untold returns the cases that a killed run published, and records that this run tells of them.
func (l *Ledger) Untold(ctx context.Context) ([]*job.Case, error) {
	untold := where(l.cases, func(c *job.Case) bool { return slices.Contains(l.killedRuns, c.ToldIn) })
	for _, c := range untold {
		c.ToldIn = l.settings.Run
		if err := l.Save(ctx, c); err != nil {
			return untold, err
		}
	}
	return untold, nil
}
