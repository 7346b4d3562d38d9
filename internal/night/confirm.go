package night

import (
	"context"
	"errors"
	"slices"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/sentry"
	"autofixd/internal/vcs"
)

// watchLimit is how much longer than confirm_after a merged fix is asked about.
// After that, only its error's place in a night's list brings another look.
const watchLimit = 60 * 24 * time.Hour

// watch is a merged fix, with the errors that have had no later one.
type watch struct {
	request forge.MergeRequest
	issue   forge.Issue
	keys    []job.Key
	fate    job.Fate
}

// confirm records which merge requests were merged or declined, and asks Sentry
// about the merged fixes that have no answer yet.
func (v *visit) confirm(ctx context.Context) {
	killed, err := v.Store.Killed(ctx)
	v.troubleWatching(ctx, err)
	for _, request := range v.history.allMergeRequests {
		if job.ForOtherProject(request.Keys, v.project.Name) {
			continue
		}
		v.troubleWatching(ctx, v.recordFate(ctx, request))
		w := v.history.watchOf(request)
		if w == nil {
			continue
		}
		if slices.Contains(killed, w.fate.ToldIn) {
			v.troubleWatching(ctx, v.tell(ctx, w))
		}
		answered := w.fate.Has(job.Gone) || w.fate.Has(job.CameBack) || w.fate.Has(job.Deleted)
		if !answered && v.Now().Sub(w.fate.Merged) < v.project.ConfirmAfter+watchLimit {
			v.look(ctx, w)
		}
	}
}

// confirmListed looks again at a merged fix whose error a night has listed. That
// notices a return at any time, and costs nothing while the error is quiet.
func (v *visit) confirmListed(ctx context.Context, listed job.Error) {
	w := v.history.watchOf(v.history.mergeRequests[listed.Key])
	if w == nil || !listed.LastSeen.After(w.fate.Merged) {
		return
	}
	if _, known := w.fate.Recurrence(listed.Key); !known && (w.issue.Open || !w.fate.Has(job.CameBack)) {
		v.look(ctx, w)
	}
}

func (v *visit) recordFate(ctx context.Context, request forge.MergeRequest) error {
	fate := v.history.fates[request.URL]
	declined, merged := request.State == forge.Closed && !request.Withdrawn(), request.State == forge.Merged
	if fate.Declined == declined && fate.Merged.IsZero() != merged {
		return nil
	}
	fate = job.Fate{URL: request.URL, Declined: declined}
	if merged {
		if fate.Merged = request.Merged; fate.Merged.IsZero() {
			fate.Merged = v.Now()
		}
	}
	return v.saveFate(ctx, fate)
}

func (v *visit) saveFate(ctx context.Context, fate job.Fate) error {
	v.history.fates[fate.URL] = fate
	return v.out.saveFate(ctx, v.project.Name, fate)
}

// watchOf returns nil unless the request is merged, is some error's last, and has its issue.
func (h *history) watchOf(request forge.MergeRequest) *watch {
	w := &watch{request: request, fate: h.fates[request.URL]}
	if request.State != forge.Merged || w.fate.Merged.IsZero() {
		return nil
	}
	for _, key := range request.Keys {
		if issue, filed := h.issues[key]; filed && key.SentryID() != "" && h.mergeRequests[key].URL == request.URL {
			if w.keys = append(w.keys, key); len(w.keys) == 1 {
				w.issue = issue
			}
		}
	}
	if len(w.keys) == 0 {
		return nil
	}
	return w
}

// look examines a merged fix once in a visit, and none once trouble has piled up.
func (v *visit) look(ctx context.Context, w *watch) {
	if v.watching.troubles >= unreadableLimit || ctx.Err() != nil || slices.Contains(v.watching.looked, w.request.URL) {
		return
	}
	v.watching.looked = append(v.watching.looked, w.request.URL)
	job.Recordf(ctx, job.EventStep, "Asking Sentry about the merged %s", w.request.Branch)
	// Errors of a Sentry that the project no longer uses cannot be asked about.
	if err := v.examine(ctx, w); !errors.Is(err, sentry.ErrOtherProject) {
		v.troubleWatching(ctx, err)
	}
}

// watching is what a visit remembers between its looks at merged fixes.
type watching struct {
	looked   []string
	troubles int
	// base is the base branch's tip. It and releases are read when first needed.
	base     string
	releases *vcs.Releases
}

// troubleWatching puts a failure in the summary, where it fails nothing.
func (v *visit) troubleWatching(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		v.watching.troubles++
		v.summary.Unwatched = err
		job.Recordf(ctx, job.EventWarning, "cannot follow a merged fix: %v", err)
	}
}

// sightings is what Sentry has had of a fix's errors since its merge.
type sightings struct {
	// back has an event for each error that a release with the fix has sent.
	back []job.Sighting
	// recent means an event within confirm_after, and unknown has those of them whose release cannot be told.
	recent  bool
	unknown []job.Sighting
	// deleted means that Sentry no longer has one of the errors.
	deleted bool
}

func (v *visit) examine(ctx context.Context, w *watch) error {
	if err := v.recallNotes(ctx, w); err != nil {
		return err
	}
	var seen sightings
	for _, key := range w.keys {
		if err := v.addSightings(ctx, w, key, &seen); err != nil {
			return err
		}
	}
	writer, fix, gone := v.project.Writer, w.request.URL, w.fate.Has(job.Gone)
	switch {
	case len(seen.back) > 0:
		w.fate.Back = append(seen.back, slices.DeleteFunc(w.fate.Back, func(old job.Sighting) bool {
			return slices.ContainsFunc(seen.back, func(event job.Sighting) bool { return event.Key == old.Key })
		})...)
		return v.reopen(ctx, w)
	case w.fate.Has(job.CameBack):
		return nil
	case len(seen.unknown) > 0 && gone:
		return v.note(ctx, w, job.UnknownReturn, writer.UnknownReturn(fix, seen.unknown[0]))
	case len(seen.unknown) > 0:
		return v.note(ctx, w, job.UnknownRelease, writer.UnknownRelease(fix, seen.unknown[0]))
	case gone || seen.recent || v.Now().Sub(w.fate.Merged) < v.project.ConfirmAfter:
		return nil
	case seen.deleted:
		// This waits as long as Gone would, since an error also vanishes for a moment while Sentry merges it.
		return v.note(ctx, w, job.Deleted, writer.Deleted(fix))
	}
	return v.note(ctx, w, job.Gone, writer.Gone(fix, v.project.Sentry.Environment(), v.project.ConfirmAfter))
}

func (v *visit) addSightings(ctx context.Context, w *watch, key job.Key, seen *sightings) error {
	events, err := v.project.Sentry.Sightings(ctx, key, w.fate.Merged)
	if errors.Is(err, sentry.ErrDeleted) {
		seen.deleted = true
		return nil
	}
	for _, event := range events {
		recent := v.Now().Sub(event.Time) < v.project.ConfirmAfter
		if seen.recent = seen.recent || recent; event.Elsewhere {
			continue
		}
		holds, known, err := v.releaseHolds(ctx, w, event)
		if err != nil {
			return err
		}
		event.Release = v.Scrubber.Middle(event.Release, releaseLimit)
		if holds {
			seen.back = append(seen.back, event)
			break
		}
		if !known && recent {
			seen.unknown = append(seen.unknown, event)
		}
	}
	return err
}
