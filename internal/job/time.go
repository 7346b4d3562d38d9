package job

import (
	"context"
	"time"
)

// Sleep waits for pause, and reports false if ctx ended first.
func Sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// LongestWindow is as long as Sentry keeps events.
const LongestWindow = 90 * 24 * time.Hour

// Window is the span of time whose errors a run looks at.
type Window struct {
	Start, End time.Time
}
