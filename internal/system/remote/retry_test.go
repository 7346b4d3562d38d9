package remote_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/remote"
)

func outage() error { return &job.Problem{Kind: job.Transient, Cause: "down"} }

func TestRetry(t *testing.T) {
	refused, down := &job.Problem{Kind: job.Refused, Cause: "wrong token"}, outage()
	for name, c := range map[string]struct {
		policy remote.Policy
		// replies holds one for each try that is expected.
		replies     []error
		least, most time.Duration
	}{
		"success":           {remote.DefaultPolicy(), []error{nil}, 0, 0},
		"a blip":            {remote.DefaultPolicy(), []error{down, nil}, 750 * time.Millisecond, 1251 * time.Millisecond},
		"an outage":         {remote.DefaultPolicy(), []error{down, down, down, down}, 5250 * time.Millisecond, 8751 * time.Millisecond},
		"a refusal":         {remote.DefaultPolicy(), []error{refused}, 0, 0},
		"a plain error":     {remote.DefaultPolicy(), []error{io.EOF}, 0, 0},
		"the zero policy":   {remote.Policy{}, []error{down}, 0, 0},
		"an asked pause":    {remote.DefaultPolicy(), []error{remote.After(20*time.Second, down), nil}, 20 * time.Second, 20 * time.Second},
		"asked for an hour": {remote.DefaultPolicy(), []error{remote.After(time.Hour, down), nil}, time.Minute, time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries, warnings, start := 0, 0, time.Now()
			ctx := progress.WithRecorder(t.Context(), func(event progress.Event) {
				if event.Kind == progress.Warning && strings.HasPrefix(event.Text, "down; trying again in ") {
					warnings++
				}
			})
			got, err := remote.Retry(ctx, c.policy, func() (int, error) {
				tries++
				return tries, c.replies[tries-1]
			})
			took := time.Since(start)
			if got != len(c.replies) || !errors.Is(err, c.replies[len(c.replies)-1]) || warnings != tries-1 || took < c.least || took > c.most {
				t.Errorf("%s: %d tries and %d warnings in %s, then %v", name, got, warnings, took, err)
			}
		})
	}
}

func TestRetryEndsWithTheContextsCause(t *testing.T) {
	stopped := errors.New("stopped")
	for _, tryTakes := range []time.Duration{0, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeoutCause(t.Context(), 100*time.Millisecond, stopped)
			defer cancel()
			tries := 0
			_, err := remote.Retry(ctx, remote.DefaultPolicy(), func() (int, error) {
				tries++
				time.Sleep(tryTakes)
				return 0, outage()
			})
			if !errors.Is(err, stopped) || tries != 1 {
				t.Errorf("%d tries, then %v", tries, err)
			}
		})
	}
}

func TestAskedPause(t *testing.T) {
	now := time.Unix(1_800_000_000, 0).UTC()
	for _, c := range []struct {
		retryAfter, reset string
		want              time.Duration
	}{
		{"", "", 0},
		{"7", "1800000030", 7 * time.Second},
		{now.Add(time.Minute).Format(http.TimeFormat), "", time.Minute},
		{now.Add(-time.Minute).Format(http.TimeFormat), "", 0},
		{"soon", "1800000030", 30 * time.Second},
		{"-5", "1700000000", 0},
		{"99999999999999999999", "", 0},
	} {
		header := http.Header{"Retry-After": {c.retryAfter}, "Reset": {c.reset}}
		if got := remote.AskedPause(header, now, "Absent", "Reset"); got != c.want {
			t.Errorf("%v: got %s, want %s", header, got, c.want)
		}
	}
}

func TestJitterNeverPassesTheLongestPause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		policy, last := remote.Policy{Tries: 100, FirstPause: time.Second, LongestPause: 2 * time.Second}, time.Now()
		var longest time.Duration
		_, _ = remote.Retry(t.Context(), policy, func() (int, error) {
			longest, last = max(longest, time.Since(last)), time.Now()
			return 0, outage()
		})
		if longest != policy.LongestPause {
			t.Errorf("the longest pause was %s", longest)
		}
	})
}
