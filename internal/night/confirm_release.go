package night

import (
	"context"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/summarize"
)

const (
	releaseLimit = 200
	// mergeSkew is how much later than a forge's time of a merge its commit may be dated.
	mergeSkew = time.Minute
)

// releaseHolds reports whether the release that sent an event holds a merged fix,
// and whether git can tell.
func (v *visit) releaseHolds(ctx context.Context, w *watch, event job.Sighting) (holds, known bool, err error) {
	if len(event.Revisions) == 0 {
		return false, false, nil
	}
	merged, err := v.mergedAs(ctx, w)
	if err != nil {
		return false, false, err
	}
	if v.watching.releases == nil {
		if v.watching.releases, err = v.mirror.Releases(ctx); err != nil {
			return false, false, err
		}
	}
	release, err := v.watching.releases.Resolve(ctx, event.Revisions)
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

// writtenAfter is a time before a fix's commits were written, and after those of any
// earlier fix for its error. Their messages are alike, revisions and squashes too.
func (h *history) writtenAfter(w *watch) time.Time {
	after := w.request.Created.Add(-longestWindow)
	for _, earlier := range h.allMergeRequests {
		if earlier.Number >= w.request.Number || !slices.Contains(earlier.Keys, w.keys[0]) {
			continue
		}
		finished := earlier.Created
		if merged := h.fates[earlier.URL].Merged; !merged.IsZero() && merged.Before(w.request.Created) {
			finished = merged.Add(mergeSkew)
		}
		if finished.After(after) {
			after = finished
		}
	}
	return after
}
