// Package inhand finds the errors that a person is already seeing to.
package inhand

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/text/clip"
	"autofixd/internal/vcs"
)

const (
	nameLimit = 80
	// reverts is what git writes before the hash.
	reverts = "This reverts commit "
)

// Forge has people's merge requests.
type Forge interface {
	ListTheirs(ctx context.Context, wanted func(text string) bool) ([]forge.Theirs, error)
}

// Tracker is where the errors come from.
type Tracker interface {
	Sightings(ctx context.Context, key marker.Key, after time.Time) ([]job.Sighting, error)
}

// Git is the mirror.
type Git interface {
	Search(tip string, after time.Time, matches func(message string) bool) ([]string, error)
	Find(ctx context.Context, commit, branch string) (*vcs.StoredCommit, error)
	Releases(ctx context.Context) (*vcs.Releases, error)
	InHistory(commit, tip string) (bool, error)
}

// Finder works for one project.
type Finder struct {
	Forge        Forge
	Tracker      Tracker
	Git          Git
	SkipAssigned bool
	// Patience is how long a person's fix is believed while events of an unknown release go on.
	Patience time.Duration
	Now      func() time.Time
}

// Split returns the errors that are free, in their order, and says who has each of the others.
func (f Finder) Split(
	ctx context.Context, all []job.TrackedError, base job.Base,
) (free []job.TrackedError, taken []job.InHand, _ error) {
	namesAny := func(named names) bool { return slices.ContainsFunc(all, named.has) }
	theirs, err := f.Forge.ListTheirs(ctx, func(text string) bool { return namesAny(namedIn(text)) })
	if err != nil {
		return nil, nil, err
	}
	fixes, err := f.fixesOn(ctx, base, func(message string) bool {
		return !marker.IsOurs(message) && namesAny(fixedBy(message)) || strings.Contains(message, reverts)
	})
	if err != nil {
		return nil, nil, err
	}
	for _, failure := range all {
		hand, err := f.whoHas(ctx, failure, theirs, fixes)
		switch {
		case err != nil:
			return nil, nil, err
		case hand.Why == "":
			free = append(free, failure)
		default:
			hand.Key, hand.Name, hand.Title = failure.Key, failure.ShortID, failure.Title
			taken = append(taken, hand)
		}
	}
	return free, taken, nil
}

// fix is a person's commit on the base.
type fix struct {
	*vcs.StoredCommit
	hash string
}

// fixesOn has the newest first.
func (f Finder) fixesOn(ctx context.Context, base job.Base, matches func(string) bool) (fixes []fix, _ error) {
	hashes, err := f.Git.Search(base.Commit, f.Now().Add(-job.LongestWindow), matches)
	for _, hash := range hashes {
		commit, err := f.Git.Find(ctx, hash, base.Branch)
		if commit == nil {
			return nil, err
		}
		fixes = append(fixes, fix{commit, hash})
	}
	return fixes, err
}

func (f Finder) whoHas(
	ctx context.Context, failure job.TrackedError, theirs []forge.Theirs, fixes []fix,
) (job.InHand, error) {
	for _, request := range theirs {
		if namedIn(request.Text).has(failure) {
			why := clip.Line(request.Author, nameLimit) + " has a merge request open for it"
			return job.InHand{Why: why, URL: request.URL}, nil
		}
	}
	if at := slices.IndexFunc(fixes, func(one fix) bool { return fixedBy(one.Message).has(failure) }); at >= 0 {
		latest := fixes[at]
		failed, err := f.failed(ctx, latest, fixes[:at], failure.Key)
		if err != nil || !failed {
			why := fmt.Sprintf("%s fixed it in %.12s, and no release with that commit has sent it",
				clip.Line(latest.Author, nameLimit), latest.hash)
			return job.InHand{Why: why}, err
		}
	}
	if f.SkipAssigned && failure.Assignee != "" {
		return job.InHand{Why: "it is assigned to " + clip.Line(failure.Assignee, nameLimit)}, nil
	}
	return job.InHand{}, nil
}

// failed reports whether a fix was taken back, or the error has got past it.
func (f Finder) failed(ctx context.Context, commit fix, later []fix, key marker.Key) (bool, error) {
	undone := slices.ContainsFunc(later, func(one fix) bool {
		return strings.Contains(one.Message, reverts+commit.hash)
	})
	if undone || strings.HasPrefix(strings.ToLower(commit.Message), "revert") {
		return true, nil
	}
	events, err := f.Tracker.Sightings(ctx, key, commit.Time)
	if errors.Is(err, source.ErrDeleted) {
		return false, nil
	}
	if len(events) == 0 || err != nil {
		return false, err
	}
	releases, err := f.Git.Releases(ctx)
	if err != nil {
		return false, err
	}
	for _, event := range events {
		release, err := releases.Resolve(ctx, event.Revisions)
		holds := release == "" && event.Time.Sub(commit.Time) > f.Patience
		if err == nil && release != "" {
			holds, err = f.Git.InHistory(commit.hash, release)
		}
		if err != nil || holds && !event.Elsewhere {
			return true, err
		}
	}
	return false, nil
}
