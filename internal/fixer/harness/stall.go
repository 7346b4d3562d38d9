package harness

import (
	"fmt"
	"time"

	"autofixd/internal/job"
)

// longestThought is more than a model that works takes over one turn.
const longestThought = 5 * time.Minute

// Stalled reports whether a fixer's time ran out for want of an answer, given
// how many it has had, and how long its last call had waited.
func Stalled(answers int, unanswered, timeout time.Duration) bool {
	return answers == 0 || unanswered >= min(timeout/2, longestThought)
}

// StallReason is the limit that a fixer with a stalled model ends at.
func StallReason(timeout time.Duration) job.Reason {
	return job.Reason{Code: job.TimeLimit, Transient: true, Text: fmt.Sprintf(
		"The fixer had not finished after %s (limits.fix_timeout), because its model did not answer.", timeout)}
}
