package confirm

import (
	"context"
	"errors"
	"slices"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source"
)

// sightings is what the tracker has had of a fix's errors since its merge.
type sightings struct {
	// back has an event for each error that a release with the fix has sent.
	back []job.Sighting
	// recent means an event within confirm_after, and unknown has those of them whose release cannot be told.
	recent  bool
	unknown []job.Sighting
	// deleted means that the tracker no longer has one of the errors.
	deleted bool
}

// finding returns what there is to say of a fix, or "". waited means that confirm_after has passed since its merge.
func (s sightings) finding(resolution job.Resolution, waited bool) job.Finding {
	switch {
	case len(s.back) > 0:
		return job.CameBack
	case resolution.Has(job.CameBack):
		return ""
	case len(s.unknown) > 0 && resolution.Has(job.Gone):
		return job.UnknownReturn
	case len(s.unknown) > 0:
		return job.UnknownRelease
	case resolution.Has(job.Gone) || s.recent || !waited:
		return ""
	case s.deleted:
		// This waits as long as Gone would, since an error also vanishes for a moment while Sentry merges it.
		return job.Deleted
	}
	return job.Gone
}

func (c *Confirmer) examine(ctx context.Context, fix *mergedFix) error {
	if err := c.readComments(ctx, fix); err != nil {
		return err
	}
	var seen sightings
	for _, key := range fix.keys {
		if err := c.addSightings(ctx, fix, key, &seen); err != nil {
			return err
		}
	}
	url := fix.request.URL
	switch finding := seen.finding(fix.resolution, c.Now().Sub(fix.resolution.Merged) >= c.After); finding {
	case job.CameBack:
		others := slices.DeleteFunc(fix.resolution.Back, func(old job.Sighting) bool {
			return slices.ContainsFunc(seen.back, func(event job.Sighting) bool { return event.Key == old.Key })
		})
		fix.resolution.Back = append(seen.back, others...)
		return c.reopen(ctx, fix)
	case job.UnknownReturn:
		return c.comment(ctx, fix, finding, c.Writer.UnknownReturn(url, seen.unknown[0]))
	case job.UnknownRelease:
		return c.comment(ctx, fix, finding, c.Writer.UnknownRelease(url, seen.unknown[0]))
	case job.Deleted:
		return c.comment(ctx, fix, finding, c.Writer.Deleted(url))
	case job.Gone:
		return c.comment(ctx, fix, finding, c.Writer.Gone(url, c.Tracker.Environment(), c.After))
	}
	if !fix.resolution.Has(job.Gone) && !fix.resolution.Has(job.CameBack) {
		c.watched = append(c.watched, url)
	}
	return nil
}

func (c *Confirmer) addSightings(ctx context.Context, fix *mergedFix, key marker.Key, seen *sightings) error {
	events, err := c.Tracker.Sightings(ctx, key, fix.resolution.Merged)
	if errors.Is(err, source.ErrDeleted) {
		seen.deleted = true
		return nil
	}
	for _, event := range events {
		recent := c.Now().Sub(event.Time) < c.After
		seen.recent = seen.recent || recent
		if event.Elsewhere {
			continue
		}
		holds, known, err := c.releaseHolds(ctx, fix, event)
		if err != nil {
			return err
		}
		event.Release = c.Scrubber.Middle(event.Release, releaseLimit)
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
