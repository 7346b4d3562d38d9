package progress

import (
	"bytes"
	"context"
	"io"
	"sync"
)

// keptOutput bounds what an activity keeps of each stream, in bytes.
const keptOutput = 8 << 10

// Activity is something that may take a while. Unlike an event it is shown only while it lasts, and is no part of a transcript.
type Activity struct {
	What string
	// Project and Task are those of the context in which it began.
	Project, Task string

	mu     sync.Mutex
	latest string
}

// Watcher is told that an activity begins, and returns what to call at its end.
type Watcher func(*Activity) (end func())

type watcherKey struct{}

// WithWatcher returns a context whose activities go to watcher, and then to the watchers around it.
func WithWatcher(ctx context.Context, watcher Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, append([]Watcher{watcher}, watchers(ctx)...))
}

func watchers(ctx context.Context) []Watcher {
	all, _ := ctx.Value(watcherKey{}).([]Watcher)
	return all
}

// Begin shows the activity to the context's watchers until end is called.
func (a *Activity) Begin(ctx context.Context) (end func()) {
	within, _ := ctx.Value(scopeKey{}).(scope)
	a.Project, a.Task = within.project, within.task
	var ends []func()
	for _, watcher := range watchers(ctx) {
		ends = append(ends, watcher(a))
	}
	return func() {
		for _, end := range ends {
			end()
		}
	}
}

// Begin begins an activity that prints nothing.
func Begin(ctx context.Context, what string) (end func()) { return (&Activity{What: what}).Begin(ctx) }

// Output is the last whole lines of the stream that wrote last. Half a line could hold
// half a secret, which nobody would recognise.
func (a *Activity) Output() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.latest
}

// Stream returns a writer for one stream of the activity's output.
func (a *Activity) Stream() io.Writer { return &stream{activity: a} }

type stream struct {
	activity *Activity
	tail     []byte
	// cut means that the start of tail's first line is gone.
	cut bool
}

func (s *stream) Write(p []byte) (int, error) {
	const lineEnds = "\r\n"
	s.tail = append(s.tail, p...)
	if extra := len(s.tail) - keptOutput; extra > 0 {
		s.tail, s.cut = s.tail[extra:], true
	}
	if !bytes.ContainsAny(p, lineEnds) {
		return len(p), nil
	}
	whole := s.tail[:bytes.LastIndexAny(s.tail, lineEnds)+1]
	if s.cut {
		whole = whole[bytes.IndexAny(whole, lineEnds)+1:]
	}
	whole = bytes.TrimSpace(whole)
	if len(whole) > 0 {
		s.activity.mu.Lock()
		defer s.activity.mu.Unlock()
		s.activity.latest = string(whole)
	}
	return len(p), nil
}
