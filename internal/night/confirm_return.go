package night

import (
	"context"
	"slices"

	"autofixd/internal/clip"
	"autofixd/internal/forge"
	"autofixd/internal/job"
)

const earlierDiffLimit = 12_000

// returned reports whether an error has come back after its last fix and is owed
// another attempt. Closing its issue says that it is not.
func (h *history) returned(key job.Key) bool {
	request := h.mergeRequests[key]
	fate := h.fates[request.URL]
	_, back := fate.Recurrence(key)
	return back && request.State == forge.Merged && h.issues[key].Open && !slices.Contains(fate.Retried, key) &&
		!slices.ContainsFunc(h.casesByKey[key], func(c *job.Case) bool { return c.Stage == job.StagePublished && c.Opened.After(fate.Merged) })
}

// earlierFix is what the next attempt is told of an error that has returned, and nil for any other.
func (v *visit) earlierFix(ctx context.Context, key job.Key) *job.EarlierFix {
	w := v.history.watchOf(v.history.mergeRequests[key])
	if w == nil || !v.history.returned(key) {
		return nil
	}
	event, _ := w.fate.Recurrence(key)
	earlier := &job.EarlierFix{MergeRequestURL: w.request.URL, Merged: w.fate.Merged, Release: event.Release, Seen: event.Time}
	commit, err := v.mergedAs(ctx, w)
	if commit != "" && err == nil {
		earlier.Diff, err = v.mirror.Introduced(ctx, commit, w.isFix)
		earlier.Diff = clip.Middle(v.Scrubber.Hide(earlier.Diff), earlierDiffLimit)
	}
	v.troubleWatching(ctx, err)
	return earlier
}

// eventToFix reads an error's latest event. For one that has returned it reads the event
// that got past the fix, since the latest may be from a release without it.
func (v *visit) eventToFix(ctx context.Context, listed job.Error) (*job.Occurrence, error) {
	if v.history.returned(listed.Key) {
		event, _ := v.history.fates[v.history.mergeRequests[listed.Key].URL].Recurrence(listed.Key)
		return v.project.Sentry.Sighted(ctx, event)
	}
	return v.project.Sentry.Latest(ctx, listed.ID)
}
