package main

import (
	"context"
	"os"
	"sync/atomic"
	"time"

	"autofixd/internal/system/remote"
	"autofixd/internal/testenv/must"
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

// execAt runs a command in this process, with a clock and short pauses.
func (w *world) execAt(ctx context.Context, now func() time.Time, args ...string) ending {
	var stdout, stderr output
	quick := remote.Policy{Tries: remote.DefaultPolicy().Tries, FirstPause: time.Microsecond, LongestPause: time.Millisecond}
	inside := &app{stdout: &stdout, stderr: &stderr, environ: w.env, now: now, retry: quick}
	code := inside.execute(ctx, append([]string{"--config", w.path("autofixd.yaml")}, args...))
	return ending{w.t, code, stdout.String(), stderr.String()}
}

// clockVariable makes the test binary act as autofixd, with a clock that starts at the variable's time.
const clockVariable = "AUTOFIXD_TEST_CLOCK"

func mainFrom(start time.Time) {
	ahead := time.Until(start)
	now := func() time.Time { return time.Now().Add(ahead) }
	process := &app{stdout: os.Stdout, stderr: os.Stderr, environ: os.Environ(), now: now, retry: remote.DefaultPolicy()}
	os.Exit(process.execute(untilSignal(), os.Args[1:]))
}

// setTime is for a world whose commands need both a process of their own and a clock.
func (w *world) setTime(now time.Time) {
	w.apart, w.binary = true, must.Get(os.Executable())
	w.env = append(w.env, clockVariable+"="+now.Format(time.RFC3339))
	w.sentry.SetClock(func() time.Time { return now })
	w.gitlab.SetClock(func() time.Time { return now })
}

func (w *world) runAt(c *clock, args ...string) runJSON {
	w.t.Helper()
	return decode[runJSON](w.execAt(w.t.Context(), c.now, append([]string{"run", "--json"}, args...)...))
}
