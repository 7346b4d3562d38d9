package job

import (
	"time"
)

// LongestWindow is as long as Sentry keeps events.
const LongestWindow = 90 * 24 * time.Hour

// Window is the span of time whose errors a run looks at.
type Window struct {
	Start, End time.Time
}
