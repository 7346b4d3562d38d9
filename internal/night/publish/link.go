package publish

import (
	"context"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// Tracker is where the errors come from.
type Tracker interface {
	Note(ctx context.Context, key marker.Key, words string) error
}

// LinkFrom links each open merge request from its errors. It goes by the forge's
// record, so a link that a kill or an outage held up is left by the next run. No
// trouble with one fails a run.
func (p Publisher) LinkFrom(ctx context.Context, tracker Tracker) {
	for _, request := range p.Ledger.AllMergeRequests() {
		if request.State != forge.Opened || ctx.Err() != nil {
			continue
		}
		if err := p.link(ctx, tracker, request); err != nil {
			progress.Recordf(ctx, progress.Warning, "cannot link %s from Sentry: %v", request.URL, err)
			if job.KindOf(err) == job.Transient {
				return
			}
		}
	}
}

// link records its success, so that a link that a person deletes stays deleted.
func (p Publisher) link(ctx context.Context, tracker Tracker, request forge.MergeRequest) error {
	chore := p.Ledger.Linking(request.URL)
	if done, err := p.Ledger.IsDone(ctx, chore); done || err != nil {
		return err
	}
	for _, key := range request.Keys {
		if err := tracker.Note(ctx, key, "autofixd proposed a fix for this error: "+request.URL); err != nil {
			return err
		}
	}
	return p.Ledger.Done(ctx, chore)
}
