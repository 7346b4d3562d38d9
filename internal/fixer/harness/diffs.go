package harness

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// Staging reads every tracked file. Where that takes longer than quickStaging,
// the next waits restFactor times as long, so that it gets a tenth of the time.
const (
	quickStaging = time.Second
	restFactor   = 9
)

const slowCommand, stopGrace = time.Second, 3 * time.Second

// Stage returns how the workspace differs from the base.
type Stage func(context.Context) (job.Change, error)

// Quietly drops staging's notes, which would be the same on every turn.
func (s Stage) Quietly(ctx context.Context) (job.Change, error) {
	return s(progress.WithRecorder(ctx, func(progress.Event) {}))
}

// Diffs records the whole change whenever it has become another. A tool's own
// diff is a fragment, and misses what commands write.
type Diffs struct {
	Stage Stage

	stale   atomic.Bool
	staging sync.Mutex
	shown   string
	due     time.Time
}

// Touch says that something may have been written since the last staging.
func (d *Diffs) Touch() { d.stale.Store(true) }

// Show also waits for a staging that is under way.
func (d *Diffs) Show(ctx context.Context) {
	d.staging.Lock()
	defer d.staging.Unlock()
	d.record(ctx)
}

// ShowLast is Show at the end of the fixer's work, where a stop must not hide its last edits.
func (d *Diffs) ShowLast(ctx context.Context) {
	if ctx.Err() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
		defer cancel()
	}
	d.Show(ctx)
}

// During is for a command that may write. If it proves slow, the edits before it are shown meanwhile.
func (d *Diffs) During(ctx context.Context) (end func()) {
	shown := make(chan struct{})
	timer := time.AfterFunc(slowCommand, func() {
		defer close(shown)
		d.ShowIfDue(ctx)()
	})
	return func() {
		if !timer.Stop() {
			<-shown
		}
		d.Touch()
	}
}

// ShowIfDue starts a staging unless one is under way or was too recent. It does
// not wait, but wait does.
func (d *Diffs) ShowIfDue(ctx context.Context) (wait func()) {
	var started sync.WaitGroup
	if d.staging.TryLock() {
		started.Go(func() {
			defer d.staging.Unlock()
			if !time.Now().Before(d.due) {
				d.record(ctx)
			}
		})
	}
	return started.Wait
}

// record ignores a failure, such as a scratch file that is too large. One that
// lasts is met again, and reported, when the change is staged to be checked.
func (d *Diffs) record(ctx context.Context) {
	if ctx.Err() != nil || !d.stale.Swap(false) {
		return
	}
	start := time.Now()
	change, err := d.Stage.Quietly(ctx)
	if took := time.Since(start); took > quickStaging {
		d.due = time.Now().Add(restFactor * took)
	}
	if ctx.Err() != nil {
		d.Touch()
	}
	if patch := string(change.Patch); err == nil && patch != d.shown {
		d.shown = patch
		progress.Record(ctx, progress.Event{Kind: progress.Diff, Text: patch})
	}
}

// Unified is the diff of one edit, as the transcript shows it.
func Unified(name, before, after string, isNew bool) string {
	from := "a/" + name
	if isNew {
		from = "/dev/null"
	}
	// The library's first line only repeats the names.
	_, unified, _ := strings.Cut(string(diff.Diff(from, []byte(before), "b/"+name, []byte(after))), "\n")
	return unified
}
