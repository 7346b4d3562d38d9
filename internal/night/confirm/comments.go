package confirm

import (
	"context"
	"slices"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// token marks the comment on a finding.
func (f *mergedFix) token(finding job.Finding) marker.Key {
	return marker.Finding(f.request.Number, string(finding))
}

// readComments reads what the issue says already, since the data folder may have been lost.
func (c *Confirmer) readComments(ctx context.Context, fix *mergedFix) error {
	if fix.resolution.Recalled {
		return nil
	}
	keys, err := c.said(ctx, fix)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if fix.resolution.Has(job.CameBack) && key.ErrorID() != "" {
			fix.resolution.Retried = append(fix.resolution.Retried, key)
		}
		for _, finding := range []job.Finding{
			job.Gone, job.CameBack, job.UnknownRelease, job.UnknownReturn, job.Deleted,
		} {
			if key == fix.token(finding) {
				fix.resolution.Findings = append(fix.resolution.Findings, finding)
			}
		}
	}
	fix.resolution.Recalled = true
	return c.Ledger.SaveResolution(ctx, fix.resolution)
}

// reopen writes its comment last. One that is found thus proves that the issue was
// reopened, and that whoever has closed it since meant to.
func (c *Confirmer) reopen(ctx context.Context, fix *mergedFix) error {
	if fix.resolution.Has(job.CameBack) {
		return c.Ledger.SaveResolution(ctx, fix.resolution)
	}
	// A run may have been killed before it could save that.
	keys, err := c.said(ctx, fix)
	if err != nil {
		return err
	}
	if fix.filed() && !fix.issue.Open && !slices.Contains(keys, fix.token(job.CameBack)) {
		progress.Recordf(ctx, progress.Step, "Reopening the issue")
		if err := c.Forge.Reopen(ctx, fix.issue.Number); err != nil {
			return err
		}
		c.Ledger.IssueReopened(fix.issue.Number)
	}
	return c.comment(ctx, fix, job.CameBack, c.Writer.CameBack(fix.request.URL, fix.resolution.Back, fix.filed()))
}

// comment says a finding once on the issue, and once in a summary.
func (c *Confirmer) comment(ctx context.Context, fix *mergedFix, finding job.Finding, body string) error {
	if fix.resolution.Has(finding) {
		return nil
	}
	if err := c.say(ctx, fix, fix.token(finding), body); err != nil {
		return err
	}
	fix.resolution.Findings = append(fix.resolution.Findings, finding)
	return c.tell(ctx, fix)
}

// tell adds the last finding to the results.
func (c *Confirmer) tell(ctx context.Context, fix *mergedFix) error {
	c.found = append(c.found, job.Confirmation{
		Finding: fix.resolution.Findings[len(fix.resolution.Findings)-1],
		Title:   fix.request.Title, MergeRequestURL: fix.request.URL, IssueURL: fix.issue.URL,
	})
	return c.Ledger.FindingTold(ctx, &fix.resolution)
}
