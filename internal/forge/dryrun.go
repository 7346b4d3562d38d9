package forge

import (
	"context"

	"autofixd/internal/job"
)

// DryRun returns a forge that surveys real and sends every write to drafts.
// drafts must take a comment or a note on what it does not have, as the local forge does.
func DryRun(real, drafts Forge) Forge { return dryRun{Forge: drafts, real: real} }

type dryRun struct {
	Forge
	real Forge
}

func (d dryRun) Survey(ctx context.Context, formerAuthors []string) (Record, error) {
	return d.real.Survey(ctx, formerAuthors)
}

func (d dryRun) CommentKeys(ctx context.Context, issue int) ([]job.Key, error) {
	return d.real.CommentKeys(ctx, issue)
}
