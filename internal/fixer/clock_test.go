package fixer_test

import (
	"context"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

func TestOnlyWorkCountsAgainstTheTimeLimit(t *testing.T) {
	t.Parallel()
	const limit = 3 * time.Second
	b := scripted(t, model.Shell("one"), model.Say("Fixed."), model.Shell("two"))
	b.settings.Timeout, b.settings.AskFirst = limit, true
	b.ctx = progress.WithAsker(b.ctx, func(_ context.Context, command string) progress.Decision {
		if command == "one" {
			time.Sleep(limit)
		}
		return progress.Approved
	})
	// Two such commands are over the limit, and one is not.
	b.fakeRun = func(ctx context.Context) (job.Output, error) {
		select {
		case <-ctx.Done():
		case <-time.After(limit/2 + time.Millisecond):
		}
		return job.Output{}, ctx.Err()
	}
	conversation := b.open()
	if ending := b.prompt(conversation, task); ending.Limit != nil {
		t.Fatalf("the wait for a person counted: %+v", ending.Limit)
	}
	time.Sleep(limit / 2)
	// A third turn shows that the pause between the prompts did not count either.
	wantLimit(t, b.prompt(conversation, "Lint fails."), job.TimeLimit, 3)
}
