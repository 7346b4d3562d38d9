package attempt

import (
	"context"
	"strings"

	"autofixd/internal/job"
)

// lay puts the branch's change into the fixer's copy. If staging does not give
// it back whole, a revision would silently drop the rest.
func lay(ctx context.Context, revision *job.Revision, in Copy) error {
	if err := in.Apply(ctx, revision.Laid); err != nil || revision.Tree == "" {
		return err
	}
	change, err := in.Stage(ctx)
	if err == nil && !revision.Leaves(change) {
		return &job.Problem{
			Cause:  "the branch holds files that a fix cannot, such as ignored or generated ones",
			Remedy: "Take them out, or finish the merge request by hand."}
	}
	return err
}

// lostInRedoing keeps back a redo that takes part of the fix off the branch, as one
// that is cut short would. Only a proof shows that the part is no longer needed.
func lostInRedoing(revision *job.Revision, change job.Change, verdict job.Verdict) []job.Reason {
	lost := revision.NotRedone(change)
	if len(lost) == 0 || verdict.Proven || !verdict.Publishes() {
		return nil
	}
	return []job.Reason{
		{
			Code: job.EmptyDiff, Repairable: true,
			Text: "The change was not made again in " + strings.Join(lost, ", ") + ".",
		},
	}
}
