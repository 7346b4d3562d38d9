package fixer

import (
	"context"
	"fmt"

	"autofixd/internal/job"
)

// admit returns the command to run for line, or else what to tell the model.
// It may wait for a person.
func (s shellTool) admit(ctx context.Context, line string) (command job.Command, refused string) {
	if refused = refusal(line); refused != "" || !s.askFirst {
		return job.Command{Line: line}, refused
	}
	command, unlisted := s.allowlist.Check(line)
	if unlisted == nil {
		return command, ""
	}
	// The person should see the edits that this turn has made so far.
	s.diffs.Show(ctx)
	outcome := "a person denied it. Do not try it in another form; go on without it"
	switch job.Ask(ctx, line) {
	case job.Approved:
		return job.Command{Line: line}, ""
	case job.Unattended:
		outcome = "nobody is there to ask. Go on with the commands that run at once"
	case job.Stopped:
		outcome = "the run was stopped while it waited"
	}
	return job.Command{}, fmt.Sprintf("Not run: this needs approval because %v, and %s.", unlisted, outcome)
}
