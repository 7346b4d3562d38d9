package main

import (
	"context"
	"sync/atomic"
	"time"

	"autofixd/internal/system/remote"
)

// clock is the time of a world whose nights pass at once.
type clock struct{ unix atomic.Int64 }

func (c *clock) now() time.Time { return time.Unix(c.unix.Load(), 0).UTC() }

func (c *clock) pass(span time.Duration) { c.unix.Add(int64(span.Seconds())) }

func (w *world) fakeClock() *clock {
	c := &clock{}
	c.unix.Store(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC).Unix())
	w.sentry.SetClock(c.now)
	w.gitlab.SetClock(c.now)
	return c
}

// execAt runs a command in this process, which is the only way to give it a clock and short pauses.
func (w *world) execAt(ctx context.Context, now func() time.Time, args ...string) ending {
	var stdout, stderr output
	quick := remote.Policy{Tries: remote.DefaultPolicy().Tries, FirstPause: time.Microsecond, LongestPause: time.Millisecond}
	inside := &app{stdout: &stdout, stderr: &stderr, environ: w.env, now: now, retry: quick}
	code := inside.execute(ctx, append([]string{"--config", w.path("autofixd.yaml")}, args...))
	return ending{w.t, code, stdout.String(), stderr.String()}
}

func (w *world) runAt(c *clock, args ...string) runJSON {
	w.t.Helper()
	return decode[runJSON](w.execAt(w.t.Context(), c.now, append([]string{"run", "--json"}, args...)...))
}
