package web

import (
	"context"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/state"
)

// OneRun confines a site to one run, which lives only while its page is open.
type OneRun struct {
	run int64
	// task is shown as the report until the run has results.
	task  job.Task
	grace time.Duration

	opened, closed chan struct{}
	open, shut     func()
	mu             sync.Mutex
	streams        int
	countdown      *time.Timer
}

// NewOneRun takes a page that has been away for grace to be closed for good.
func NewOneRun(ctx context.Context, store *state.Store, run int64, task job.Task, grace time.Duration) *OneRun {
	only := &OneRun{run: run, task: task, grace: grace, opened: make(chan struct{}), closed: make(chan struct{})}
	only.open = sync.OnceFunc(func() { close(only.opened) })
	only.shut = sync.OnceFunc(func() {
		// A data folder that cannot be written ends the run by itself.
		_ = store.AskToStop(ctx, run)
		close(only.closed)
	})
	return only
}

// Opened is closed once a page follows the run and can answer its questions.
func (o *OneRun) Opened() <-chan struct{} { return o.opened }

// Closed is closed once the last page has gone, and the run has been asked to stop.
func (o *OneRun) Closed() <-chan struct{} { return o.closed }

func (o *OneRun) join() (leave func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.open()
	if o.streams++; o.countdown != nil {
		o.countdown.Stop()
	}
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.streams--; o.streams == 0 {
			o.countdown = time.AfterFunc(o.grace, o.shut)
		}
	}
}
