package forge

import (
	"context"

	"autofixd/internal/forge/marker"
)

// DryRun returns a forge that reads real and sends every write to drafts.
// drafts must take a comment or a note on what it does not have, as the local forge does.
func DryRun(real, drafts Forge) Forge { return dryRun{Forge: drafts, real: real} }

type dryRun struct {
	Forge
	real Forge
}

func (d dryRun) ListOwn(ctx context.Context, formerAuthors []string) (Record, error) {
	return d.real.ListOwn(ctx, formerAuthors)
}

func (d dryRun) ListTheirs(ctx context.Context, wanted func(string) bool) ([]Theirs, error) {
	return d.real.ListTheirs(ctx, wanted)
}

func (d dryRun) CommentKeys(ctx context.Context, issue int) ([]marker.Key, error) {
	return d.real.CommentKeys(ctx, issue)
}
