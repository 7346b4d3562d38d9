package bugsink

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/sentry"
)

const (
	// releasesRead bounds the requests for an error that many releases send.
	releasesRead = 8
	// spread is how many other events the fixer is given.
	spread = 10
)

// listedEvent has Bugsink's own id and clock, and not the SDK's.
type listedEvent struct {
	ID   string
	Time time.Time `json:"ingested_at"`
}

// events returns the latest of an error's that match a search, newest first.
func (c *Client) events(ctx context.Context, id, search string) ([]listedEvent, error) {
	listed, err := get[page[listedEvent]](ctx, c, "/events/", url.Values{"issue": {id}, "q": {search}})
	if errors.Is(err, source.ErrNotFound) {
		return nil, nil
	}
	return slices.DeleteFunc(listed.Results, func(one listedEvent) bool { return !uuid.MatchString(one.ID) }), err
}

// event returns nil for one that Bugsink has made room for another with.
func (c *Client) event(ctx context.Context, id string) (*crash.Occurrence, error) {
	whole, err := get[struct{ Data json.RawMessage }](ctx, c, "/events/"+id+"/", nil)
	if errors.Is(err, source.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// What a stranger has sent is no fault of the settings.
	event, _ := sentry.ParseEvent(whole.Data)
	return event, nil
}

// Latest fetches an error's newest event, from the configured environment if it has one there. It may be nil.
func (c *Client) Latest(ctx context.Context, id string) (*crash.Occurrence, error) {
	for _, search := range slices.Compact([]string{term("environment", c.settings.Environment), ""}) {
		listed, err := c.events(ctx, id, search)
		if err != nil {
			return nil, err
		}
		if len(listed) > 0 {
			return c.event(ctx, listed[0].ID)
		}
	}
	return nil, nil
}

// Sighted fetches the event of a sighting, or its error's latest if that one is gone.
func (c *Client) Sighted(ctx context.Context, sighting job.Sighting) (*crash.Occurrence, error) {
	if uuid.MatchString(sighting.EventID) {
		if event, err := c.event(ctx, sighting.EventID); event != nil || err != nil {
			return event, err
		}
	}
	return c.Latest(ctx, sighting.Key.ErrorID())
}

// Sightings returns an error's events after a time and in the configured environment, whatever
// its status: the latest, and the newest from each of its latest releases, newest first.
func (c *Client) Sightings(ctx context.Context, key marker.Key, after time.Time) (found []job.Sighting, _ error) {
	id := key.ErrorID()
	if c.key(id) != key {
		return nil, source.ErrOtherProject
	}
	one, err := c.issue(ctx, id)
	if errors.Is(err, source.ErrNotFound) {
		return nil, source.ErrDeleted
	}
	if err != nil || !one.LastSeen.After(after) {
		return nil, err
	}
	// The last search is for any release, and so adds only an event that has none.
	for _, version := range append(one.Releases[max(len(one.Releases)-releasesRead, 0):], "") {
		listed, err := c.events(ctx, id, term("environment", c.settings.Environment)+term("release", version))
		if err != nil {
			return nil, err
		}
		if len(listed) == 0 || !listed[0].Time.After(after) {
			continue
		}
		if found, err = c.addSighting(ctx, found, key, listed[0]); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(found, func(a, b job.Sighting) int { return b.Time.Compare(a.Time) })
	return found, nil
}

func (c *Client) addSighting(
	ctx context.Context, found []job.Sighting, key marker.Key, listed listedEvent,
) ([]job.Sighting, error) {
	if slices.ContainsFunc(found, func(known job.Sighting) bool { return known.EventID == listed.ID }) {
		return found, nil
	}
	event, err := c.event(ctx, listed.ID)
	version := cmp.Or(event, &crash.Occurrence{}).Release
	return append(found, job.Sighting{
		Key: key, URL: c.pageOf(key.ErrorID()), Time: listed.Time, EventID: listed.ID,
		Release: version, Revisions: source.Revisions(version),
	}), err
}

// Surroundings has a spread of the error's events, and its first release. Bugsink keeps no traces, logs or feedback.
func (c *Client) Surroundings(ctx context.Context, id, _ string) (around crash.Surroundings, gaps []source.Gap) {
	one, err := c.issue(ctx, id)
	if err != nil {
		gaps = append(gaps, source.Gap{Part: "the release that began it", Err: err})
	} else if len(one.Releases) > 0 {
		around.FirstRelease = source.NewRelease(one.Releases[0])
	}
	listed, err := c.events(ctx, id, term("environment", c.settings.Environment))
	for at := 0; at < len(listed) && err == nil; at += 1 + (len(listed)-1)/spread {
		var event *crash.Occurrence
		if event, err = c.event(ctx, listed[at].ID); event != nil {
			around.Events = append(around.Events, *event)
		}
	}
	if err != nil {
		gaps = append(gaps, source.Gap{Part: "its other events", Err: err})
	}
	return around, gaps
}
