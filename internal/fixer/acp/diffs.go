package acp

import (
	"context"
	"sync"
	"time"

	"autofixd/internal/job"
)

// restFactor gives staging, which reads every tracked file, a tenth of the time.
const restFactor = 9

// diffs records the whole change whenever it has become another. An agent's own
// diffs are fragments, and miss what its commands write.
type diffs struct {
	stage func(context.Context) (job.Change, error)

	staging sync.Mutex
	shown   string
	due     time.Time
}

// showIfDue does not wait: the protocol's library drops an agent whose messages pile up.
func (d *diffs) showIfDue(ctx context.Context) {
	if !d.staging.TryLock() {
		return
	}
	go func() {
		defer d.staging.Unlock()
		if !time.Now().Before(d.due) {
			d.record(ctx)
		}
	}()
}

// show also waits for a staging that is under way.
func (d *diffs) show(ctx context.Context) {
	d.staging.Lock()
	defer d.staging.Unlock()
	d.record(ctx)
}

// record drops staging's notes and failures: those that last are met again when
// the change is staged to be checked.
func (d *diffs) record(ctx context.Context) {
	start := time.Now()
	change, err := d.stage(job.WithRecorder(ctx, func(job.Event) {}))
	d.due = time.Now().Add(restFactor * time.Since(start))
	if patch := string(change.Patch); err == nil && patch != d.shown {
		d.shown = patch
		job.Record(ctx, job.Event{Kind: job.EventDiff, Text: patch})
	}
}
