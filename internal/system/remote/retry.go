package remote

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/sleep"
)

// Policy says how often a Transient problem is tried again. The zero Policy tries once.
type Policy struct {
	Tries int
	// FirstPause doubles after each try, with jitter, up to LongestPause,
	// which also bounds a pause that the server asks for.
	FirstPause, LongestPause time.Duration
}

// DefaultPolicy rides out a blip of a few seconds, or a rate limit that says when it ends.
func DefaultPolicy() Policy {
	return Policy{Tries: 4, FirstPause: time.Second, LongestPause: time.Minute}
}

// Patient is the policy for a call whose failure throws away work that was paid
// for. By default it rides out two minutes.
func (p Policy) Patient() Policy {
	p.Tries *= 2
	return p
}

// Retry calls try until it succeeds, fails with anything but a Transient problem,
// or has used its tries. Once ctx has ended it returns the context's cause.
func Retry[T any](ctx context.Context, policy Policy, try func() (T, error)) (T, error) {
	defer progress.Begin(ctx, "waiting for a server")()
	pauses := &backoff.ExponentialBackOff{
		InitialInterval: policy.FirstPause, MaxInterval: policy.LongestPause,
		Multiplier: 2, RandomizationFactor: 0.25,
	}
	for tries := 1; ; tries++ {
		result, err := try()
		if err != nil && ctx.Err() != nil {
			return result, context.Cause(ctx)
		}
		problem, _ := errors.AsType[*job.Problem](err)
		if problem == nil || problem.Kind != job.Transient || tries >= policy.Tries {
			return result, err
		}
		pause := pauses.NextBackOff()
		if asked, ok := errors.AsType[*askedPause](err); ok {
			pause = max(asked.pause, pause)
		}
		pause = min(pause, policy.LongestPause)
		progress.Recordf(ctx, progress.Warning, "%s; trying again in %s", problem.Cause,
			pause.Round(100*time.Millisecond))
		if !sleep.For(ctx, pause) {
			return result, context.Cause(ctx)
		}
	}
}

// After marks err with the pause that the server asked for.
func After(pause time.Duration, err error) error { return &askedPause{err, pause} }

type askedPause struct {
	error
	pause time.Duration
}

func (a *askedPause) Unwrap() error { return a.error }

// AskedPause reads Retry-After, in seconds or as a date, or else the first of
// resetHeaders that holds a Unix time. It returns zero when there is none.
func AskedPause(header http.Header, now time.Time, resetHeaders ...string) time.Duration {
	if seconds, err := strconv.ParseUint(header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(date.Sub(now), 0)
	}
	for _, name := range resetHeaders {
		if seconds, err := strconv.ParseInt(header.Get(name), 10, 64); err == nil {
			return max(time.Unix(seconds, 0).Sub(now), 0)
		}
	}
	return 0
}
