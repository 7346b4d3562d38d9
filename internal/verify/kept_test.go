package verify

import (
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/verify/runner"
)

func TestATestHasStayedRedOnlyIfItFailsAsBefore(t *testing.T) {
	failing := func(name, output string) runner.Test {
		return runner.Test{Key: runner.Key{Unit: "mail", Name: name}, Status: job.StatusFailed, Output: output}
	}
	before := kept{StayRed: []runner.Test{failing("same", "mail_test.go:12: no such host"), failing("other", "no such host")}}
	now := before.stillRed(runner.Results{Tests: []runner.Test{
		failing("same", "mail_test.go:14: no such host"), failing("other", "got 2"), failing("new", "no such host"),
	}})
	expect.Equal(t, "still red", names(now), names([]runner.Test{failing("same", "")}))
}
