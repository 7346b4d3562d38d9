package night

import (
	"context"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/state"
)

// tendNotes links each open merge request from its errors in Sentry. It goes by
// the forge's record, so a note that a kill or an outage held up is left by the
// next run. No trouble with a note fails a run.
func (v *visit) tendNotes(ctx context.Context) {
	for _, request := range v.history.allMergeRequests {
		if !v.project.NoteInSentry || request.State != forge.Opened || ctx.Err() != nil {
			continue
		}
		if err := v.leaveNotes(ctx, request); err != nil {
			job.Recordf(ctx, job.EventWarning, "cannot link %s from Sentry: %v", request.URL, err)
			if job.KindOf(err) == job.Passing {
				return
			}
		}
	}
}

// leaveNotes marks its success, so that a note that a person deletes stays deleted.
func (v *visit) leaveNotes(ctx context.Context, request forge.MergeRequest) error {
	mark := state.Mark("note/" + v.project.Name + "/" + request.URL)
	if left, err := v.Store.Mark(ctx, mark); err != nil || !left.IsZero() {
		return err
	}
	for _, key := range request.Keys {
		if err := v.out.note(ctx, key, "autofixd proposed a fix for this error: "+request.URL); err != nil {
			return err
		}
	}
	return v.out.setMark(ctx, mark, v.Now())
}
