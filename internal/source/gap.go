package source

import (
	"context"
	"errors"
	"fmt"
	"time"

	"autofixd/internal/job"
)

// Gap is a part of an error's background that could not be had.
type Gap struct {
	Part string
	Err  error
}

// String leaves out the error's remedy, which is written for a call that a night needs.
func (g Gap) String() string {
	cause := g.Err.Error()
	if problem, ok := errors.AsType[*job.Problem](g.Err); ok {
		cause = problem.Cause
	}
	return fmt.Sprintf("the fixer does without %s: %s", g.Part, cause)
}

const patience = 15 * time.Second

// WithPatience bounds the wait for what a fix can do without.
func WithPatience(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, patience, fmt.Errorf("it took more than %s", patience))
}
