package ledger

import (
	"context"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/job"
)

// Resolution returns what became of the merge request at an address.
func (l *Ledger) Resolution(url string) job.Resolution { return l.resolutions[url] }

// SaveResolution records what has been found since a merge.
func (l *Ledger) SaveResolution(ctx context.Context, resolution job.Resolution) error {
	l.resolutions[resolution.URL] = resolution
	return l.writer.SaveResolution(ctx, l.settings.Project, resolution)
}

// RecordForge saves how the merge requests stand, so that people are shown it between runs and after a kill.
func (l *Ledger) RecordForge(ctx context.Context) error {
	for _, request := range l.OwnMergeRequests() {
		if err := l.recordEnd(ctx, request); err != nil {
			return err
		}
		if err := l.recordDismissal(ctx, request); err != nil {
			return err
		}
	}
	return l.writer.SaveWaiting(ctx, l.settings.Project, l.Waiting())
}

func (l *Ledger) recordDismissal(ctx context.Context, request forge.MergeRequest) error {
	known := l.resolutions[request.URL]
	if len(known.Back) == 0 {
		return nil
	}
	issue, filed := l.issues[known.Back[0].Key]
	if known.Dismissed == (filed && !issue.Open) {
		return nil
	}
	known.Dismissed = !known.Dismissed
	return l.SaveResolution(ctx, known)
}

// recordEnd records that a merge request was merged or declined, or is open again.
func (l *Ledger) recordEnd(ctx context.Context, request forge.MergeRequest) error {
	known := l.resolutions[request.URL]
	declined, merged := request.State == forge.Closed && !request.Withdrawn(), request.State == forge.Merged
	if known.Declined == declined && known.Merged.IsZero() != merged {
		return nil
	}
	resolution := job.Resolution{
		URL: request.URL, Declined: declined, Lessons: known.Lessons, Number: known.Number, Title: known.Title,
	}
	if merged {
		resolution.Merged = request.Merged
	}
	if merged && resolution.Merged.IsZero() {
		resolution.Merged = l.settings.Now()
	}
	return l.SaveResolution(ctx, resolution)
}

// FindingUntold reports whether a killed run was to tell of the last finding.
func (l *Ledger) FindingUntold(resolution job.Resolution) bool {
	return slices.Contains(l.killedRuns, resolution.ToldIn)
}

// FindingTold records that this run tells of the last finding.
func (l *Ledger) FindingTold(ctx context.Context, resolution *job.Resolution) error {
	resolution.ToldIn = l.settings.Run
	return l.SaveResolution(ctx, *resolution)
}
