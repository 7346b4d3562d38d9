package ledger

import (
	"context"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/job"
)

// Fate returns what became of the merge request at an address.
func (l *Ledger) Fate(url string) job.Fate { return l.fates[url] }

// SaveFate records what has been found since a merge.
func (l *Ledger) SaveFate(ctx context.Context, fate job.Fate) error {
	l.fates[fate.URL] = fate
	return l.writer.SaveFate(ctx, l.settings.Project, fate)
}

// RecordEnd records that a merge request was merged or declined, or is open again.
func (l *Ledger) RecordEnd(ctx context.Context, request forge.MergeRequest) error {
	known := l.fates[request.URL]
	declined, merged := request.State == forge.Closed && !request.Withdrawn(), request.State == forge.Merged
	if known.Declined == declined && known.Merged.IsZero() != merged {
		return nil
	}
	fate := job.Fate{URL: request.URL, Declined: declined}
	if merged {
		fate.Merged = request.Merged
	}
	if merged && fate.Merged.IsZero() {
		fate.Merged = l.settings.Now()
	}
	return l.SaveFate(ctx, fate)
}

// FindingUntold reports whether a killed run was to tell of the last finding.
func (l *Ledger) FindingUntold(fate job.Fate) bool { return slices.Contains(l.killedRuns, fate.ToldIn) }

// FindingTold records that this run tells of the last finding.
func (l *Ledger) FindingTold(ctx context.Context, fate *job.Fate) error {
	fate.ToldIn = l.settings.Run
	return l.SaveFate(ctx, *fate)
}
