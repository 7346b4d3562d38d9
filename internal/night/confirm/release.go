package confirm

import (
	"context"
	"slices"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

const (
	releaseLimit     = 200
	earlierDiffLimit = 12_000
	// mergeSkew is how much later than a forge's time of a merge its commit may be dated.
	mergeSkew = time.Minute
)

// releaseHolds reports whether the release that sent an event holds a merged fix,
// and whether git can tell.
func (c *Confirmer) releaseHolds(ctx context.Context, fix *mergedFix, event job.Sighting) (holds, known bool, _ error) {
	if len(event.Revisions) == 0 {
		return false, false, nil
	}
	merged, err := c.mergedAs(ctx, fix)
	if err == nil && c.releases == nil {
		c.releases, err = c.Git.Releases(ctx)
	}
	if err != nil {
		return false, false, err
	}
	release, err := c.releases.Resolve(ctx, event.Revisions)
	if release == "" || err != nil {
		return false, false, err
	}
	if merged != "" {
		if holds, err := c.Git.InHistory(merged, release); holds || err != nil {
			return holds, true, err
		}
	}
	// A release branch may have picked the fix.
	copies, err := c.Git.Search(release, c.writtenAfter(fix), fix.isFix)
	return len(copies) > 0, len(copies) > 0 || merged != "", err
}

// mergedAs returns the commit that brought a fix to the base branch, or "". A squash
// or a rebase makes that another than we pushed, so the forge's word comes first.
func (c *Confirmer) mergedAs(ctx context.Context, fix *mergedFix) (string, error) {
	base, err := c.Repo.Base(ctx)
	if err != nil {
		return "", err
	}
	if commit := fix.request.MergeCommit; commit != "" {
		if there, err := c.Git.InHistory(commit, base.Commit); there || err != nil {
			return commit, err
		}
	}
	ours, err := c.Git.Search(base.Commit, c.writtenAfter(fix), fix.isFix)
	if len(ours) == 0 {
		return "", err
	}
	return ours[0], nil
}

// isFix allows for the indent that `git merge --squash` gives the messages it quotes.
func (f *mergedFix) isFix(message string) bool {
	return marker.Fixes(strings.ReplaceAll(message, "\n    ", "\n"), f.keys[0])
}

// writtenAfter is a time before a fix's commits were written, and after those of any
// earlier fix for its error. Their messages are alike, revisions and squashes too.
func (c *Confirmer) writtenAfter(fix *mergedFix) time.Time {
	after := fix.request.Created.Add(-job.LongestWindow)
	for _, earlier := range c.Ledger.AllMergeRequests() {
		if earlier.Number >= fix.request.Number || !slices.Contains(earlier.Keys, fix.keys[0]) {
			continue
		}
		finished := earlier.Created
		if merged := c.Ledger.Resolution(earlier.URL).Merged; !merged.IsZero() && merged.Before(fix.request.Created) {
			finished = merged.Add(mergeSkew)
		}
		if finished.After(after) {
			after = finished
		}
	}
	return after
}

// EarlierFix is what the next attempt is told of an error that has come back, and nil for any other.
func (c *Confirmer) EarlierFix(ctx context.Context, key marker.Key) *job.EarlierFix {
	fix, event := c.lastFixOf(key), c.Ledger.CameBack(key)
	if fix == nil || event == nil {
		return nil
	}
	earlier := &job.EarlierFix{
		MergeRequestURL: fix.request.URL, Merged: fix.resolution.Merged, Release: event.Release, Seen: event.Time,
	}
	commit, err := c.mergedAs(ctx, fix)
	if commit != "" && err == nil {
		earlier.Diff, err = c.Git.Introduced(ctx, commit, fix.isFix)
		earlier.Diff = clip.Middle(c.Scrubber.Hide(earlier.Diff), earlierDiffLimit)
	}
	c.trouble(ctx, err)
	return earlier
}
