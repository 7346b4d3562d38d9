package fixer

import (
	"context"
	"time"

	"autofixd/internal/job"
)

// Staging reads every tracked file. Where that takes longer than quickStaging,
// the next waits restFactor times as long, so that it gets a tenth of the time.
const (
	quickStaging = time.Second
	restFactor   = 9
)

// patchView records the whole change whenever it has become another.
type patchView struct {
	stage Stage
	shown string
	// stale means that a call may have written since the last staging.
	stale bool
	due   time.Time
}

func (p *patchView) updateIfDue(ctx context.Context) {
	if !time.Now().Before(p.due) {
		p.update(ctx)
	}
}

// update ignores a failure, such as a scratch file that is too large. One that
// lasts is met again, and reported, when the change is staged to be checked.
func (p *patchView) update(ctx context.Context) {
	if !p.stale || ctx.Err() != nil {
		return
	}
	start := time.Now()
	change, err := p.stage.quietly(ctx)
	if took := time.Since(start); took > quickStaging {
		p.due = time.Now().Add(restFactor * took)
	}
	p.stale = ctx.Err() != nil
	if patch := string(change.Patch); err == nil && patch != p.shown {
		p.shown = patch
		job.Record(ctx, job.Event{Kind: job.EventDiff, Text: patch})
	}
}

// quietly drops staging's notes, which would be the same on every turn.
func (s Stage) quietly(ctx context.Context) (job.Change, error) {
	return s(job.WithRecorder(ctx, func(job.Event) {}))
}
