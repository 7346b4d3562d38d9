// Package sleep waits in a way that a context can end.
package sleep

import (
	"context"
	"time"
)

// For waits for pause, and reports false if ctx ended first.
func For(ctx context.Context, pause time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}
