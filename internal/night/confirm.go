package night

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/sentry"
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

// token marks the note of a finding.
func (w *watch) token(finding job.Finding) job.Key {
	return job.Key(fmt.Sprintf("merged/%d/%s", w.request.Number, finding))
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
		if !w.fate.Has(job.Gone) && !w.fate.Has(job.CameBack) && v.Now().Sub(w.fate.Merged) < v.project.ConfirmAfter+watchLimit {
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
	// base is the base branch's tip, once it was needed.
	base string
}

// troubleWatching puts a failure in the summary, where it fails nothing.
func (v *visit) troubleWatching(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		v.watching.troubles++
		v.summary.Unwatched = err
		job.Recordf(ctx, job.EventWarning, "cannot follow a merged fix: %v", err)
	}
}

func (v *visit) examine(ctx context.Context, w *watch) error {
	if err := v.recallNotes(ctx, w); err != nil {
		return err
	}
	quietSince := w.fate.Merged
	var back, unknown []job.Sighting
	for _, key := range w.keys {
		events, err := v.project.Sentry.Sightings(ctx, key, w.fate.Merged)
		if err != nil {
			return err
		}
		for _, event := range events {
			if event.Time.After(quietSince) {
				quietSince = event.Time
			}
			holds, known, err := v.releaseHolds(ctx, w, event)
			if err != nil {
				return err
			}
			event.Release = v.Scrubber.Middle(event.Release, releaseLimit)
			if holds {
				back = append(back, event)
				break
			}
			if !known {
				unknown = append(unknown, event)
			}
		}
	}
	writer, fix := v.project.Writer, w.request.URL
	switch {
	case len(back) > 0:
		w.fate.Back = append(back, slices.DeleteFunc(w.fate.Back, func(old job.Sighting) bool {
			return slices.ContainsFunc(back, func(event job.Sighting) bool { return event.Key == old.Key })
		})...)
		return v.reopen(ctx, w)
	case w.fate.Has(job.CameBack):
		return nil
	case v.Now().Sub(quietSince) >= v.project.ConfirmAfter:
		return v.note(ctx, w, job.Gone, writer.Gone(fix, v.project.ConfirmAfter))
	case len(unknown) > 0:
		return v.note(ctx, w, job.UnknownRelease, writer.UnknownRelease(fix, unknown[0]))
	}
	return nil
}

// recallNotes reads what the issue says already, since the data folder may have been lost.
func (v *visit) recallNotes(ctx context.Context, w *watch) error {
	if w.fate.Recalled {
		return nil
	}
	keys, err := v.out.forge.CommentKeys(ctx, w.issue.Number)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if w.fate.Has(job.CameBack) && key.SentryID() != "" {
			w.fate.Retried = append(w.fate.Retried, key)
		}
		for _, finding := range []job.Finding{job.Gone, job.CameBack, job.UnknownRelease} {
			if key == w.token(finding) {
				w.fate.Findings = append(w.fate.Findings, finding)
			}
		}
	}
	w.fate.Recalled = true
	return v.saveFate(ctx, w.fate)
}

// reopen writes its note last. A note that is found thus proves that the issue was
// reopened, and that whoever has closed it since meant to.
func (v *visit) reopen(ctx context.Context, w *watch) error {
	if w.fate.Has(job.CameBack) {
		return v.saveFate(ctx, w.fate)
	}
	// A run may have been killed before it could save that.
	keys, err := v.out.forge.CommentKeys(ctx, w.issue.Number)
	if err != nil {
		return err
	}
	if !w.issue.Open && !slices.Contains(keys, w.token(job.CameBack)) {
		job.Recordf(ctx, job.EventStep, "Reopening the issue")
		if err := v.out.forge.Reopen(ctx, w.issue.Number); err != nil {
			return err
		}
		v.history.reopened(w.issue.Number)
	}
	return v.note(ctx, w, job.CameBack, v.project.Writer.CameBack(w.request.URL, w.fate.Back))
}

func (h *history) reopened(number int) {
	for key, issue := range h.issues {
		if issue.Number == number {
			issue.Open = true
			h.issues[key] = issue
		}
	}
}

// note says a finding once on the issue, and once in a summary.
func (v *visit) note(ctx context.Context, w *watch, finding job.Finding, body string) error {
	if w.fate.Has(finding) {
		return nil
	}
	if err := v.out.forge.Comment(ctx, w.issue.Number, w.token(finding), body); err != nil {
		return err
	}
	w.fate.Findings = append(w.fate.Findings, finding)
	return v.tell(ctx, w)
}

// tell adds the last finding to the summary.
func (v *visit) tell(ctx context.Context, w *watch) error {
	w.fate.ToldIn = v.record.ID
	v.summary.Aftermath = append(v.summary.Aftermath, job.Aftermath{
		Finding: w.fate.Findings[len(w.fate.Findings)-1], Title: w.request.Title, MergeRequestURL: w.request.URL, IssueURL: w.issue.URL,
	})
	return v.saveFate(ctx, w.fate)
}
