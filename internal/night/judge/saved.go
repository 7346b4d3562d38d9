package judge

import (
	"context"

	"autofixd/internal/job"
)

// keep saves a fix in the data folder, so that it is paid for once.
func (j *Judge) keep(ctx context.Context, c *job.Case, fix job.Fix) error {
	objects, err := j.Git.Export(fix.Change)
	if err != nil {
		return err
	}
	if err := j.Ledger.Fixed(ctx, c, fix, objects); err != nil {
		return err
	}
	return j.savePatch(c)
}

// Restore puts a saved fix back into the mirror, which may have been deleted since,
// and returns the tip that its base's branch has now.
func (j *Judge) Restore(ctx context.Context, c *job.Case) (tip string, _ error) {
	tip, err := j.Repo.TipAfter(ctx, c.Task.Base)
	if err != nil {
		return "", err
	}
	objects, err := j.Ledger.Objects(ctx, c)
	if err != nil {
		return "", err
	}
	if objects != nil {
		if err := j.Git.Import(objects); err != nil {
			return "", err
		}
	}
	return tip, j.savePatch(c)
}

func (j *Judge) savePatch(c *job.Case) (err error) {
	c.PatchPath = ""
	if !c.Fix.Change.Empty() {
		c.PatchPath, err = j.SavePatch(c.Task.Name, c.Fix.Change.Patch)
	}
	return err
}
