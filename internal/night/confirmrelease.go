package night

import (
	"context"
	"slices"
	"strings"
	"time"

	"autofixd/internal/clip"
	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/summarize"
)

const (
	releaseLimit     = 200
	earlierDiffLimit = 12_000
)

// releaseHolds reports whether the release that sent an event holds a merged fix,
// and whether git can tell.
func (v *visit) releaseHolds(ctx context.Context, w *watch, event job.Sighting) (holds, known bool, err error) {
	merged, err := v.mergedAs(ctx, w)
	if err != nil {
		return false, false, err
	}
	release, err := v.mirror.Resolve(ctx, event.Revisions)
	if release == "" || err != nil {
		return false, false, err
	}
	if merged != "" {
		if holds, err := v.mirror.InHistory(merged, release); holds || err != nil {
			return holds, true, err
		}
	}
	// A release branch may have picked the fix.
	copies, err := v.mirror.Search(release, v.history.writtenAfter(w), w.isFix)
	return len(copies) > 0, len(copies) > 0 || merged != "", err
}

// mergedAs returns the commit that brought a fix to the base branch, or "". A squash
// or a rebase makes that another than we pushed, so the forge's word comes first.
func (v *visit) mergedAs(ctx context.Context, w *watch) (string, error) {
	if v.watching.base == "" {
		base, err := v.mirror.Fetch(ctx, v.project.Base)
		if err != nil {
			return "", err
		}
		v.watching.base = base.Commit
	}
	if commit := w.request.MergeCommit; commit != "" {
		if there, err := v.mirror.InHistory(commit, v.watching.base); there || err != nil {
			return commit, err
		}
	}
	ours, err := v.mirror.Search(v.watching.base, v.history.writtenAfter(w), w.isFix)
	if len(ours) == 0 {
		return "", err
	}
	return ours[0], nil
}

// isFix allows for the indent that `git merge --squash` gives the messages it quotes.
func (w *watch) isFix(message string) bool {
	return summarize.CommitFixes(strings.ReplaceAll(message, "\n    ", "\n"), w.keys[0])
}

// writtenAfter is a time before a fix's commits were written, and after those of
// any earlier fix for its error, whose messages are alike.
func (h *history) writtenAfter(w *watch) time.Time {
	after := w.request.Created.Add(-longestWindow)
	for _, earlier := range h.allMergeRequests {
		if earlier.Number < w.request.Number && slices.Contains(earlier.Keys, w.keys[0]) && earlier.Created.After(after) {
			after = earlier.Created
		}
	}
	return after
}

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
