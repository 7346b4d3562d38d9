package sentry

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/source/crash"
)

// releasesRead bounds the requests for an error that many releases send.
const releasesRead = 8

var eventIDPattern = regexp.MustCompile(`^[0-9a-f]{32}$`)

// sighted is the little of an event that says when it came, and from where.
type sighted struct {
	EventID     text
	DateCreated moment
	Tags        pairs
	Release     release
}

func (s sighted) tag(name string) string {
	if i := slices.IndexFunc(s.Tags, func(tag crash.Pair) bool { return tag.Name == name }); i >= 0 {
		return s.Tags[i].Value
	}
	return ""
}

// release falls back on the tag, which is all that a list or GlitchTip gives.
func (s sighted) release() release {
	s.Release.Version = cmp.Or(s.Release.Version, text(s.tag("release")))
	return s.Release
}

// Environment is the one whose events count, or empty for all.
func (c *Client) Environment() string { return c.settings.Environment }

// Sightings returns an error's events after a time and in the configured
// environment, whatever its status: the newest from each release among the
// latest hundred, newest first. For a quiet error that takes one request.
// After a merge in Sentry they are those of the surviving error.
func (c *Client) Sightings(ctx context.Context, key marker.Key, after time.Time) ([]job.Sighting, error) {
	project, err := c.locate(ctx)
	if err != nil {
		return nil, err
	}
	id := key.ErrorID()
	if project.key(id) != key {
		return nil, source.ErrOtherProject
	}
	events, err := c.eventsAfter(ctx, project, id, after)
	var sightings []job.Sighting
	for _, event := range events {
		sighting := job.Sighting{Key: key, URL: project.page(id), Time: event.DateCreated.Time}
		environment := c.settings.Environment
		if project.glitchTip && environment != "" && event.tag("environment") != environment {
			sighting.Elsewhere = true
		} else {
			sighting.Release, sighting.Revisions = name(event.release().Version), event.release().revisions()
		}
		if !project.glitchTip {
			sighting.EventID = matching(eventIDPattern, event.EventID)
		}
		sightings = append(sightings, sighting)
	}
	return sightings, err
}

func (c *Client) eventsAfter(ctx context.Context, project *project, id string, after time.Time) ([]sighted, error) {
	events := func(path string) call {
		request := call{address: project.issueEndpoint(id, "events/"+path), scope: scopeEvents}
		if c.settings.Environment != "" && !project.glitchTip {
			request.query = url.Values{"environment": {c.settings.Environment}}
		}
		return request
	}
	latest, _, err := getJSON[sighted](ctx, c, events("latest/"))
	switch {
	case errors.Is(err, source.ErrNotFound):
		return c.withoutEvent(ctx, project, id, after)
	case err != nil:
		return nil, err
	case latest.DateCreated.IsZero():
		return nil, c.notTheAPI(nil)
	case !latest.DateCreated.After(after):
		return nil, nil
	case project.glitchTip:
		return []sighted{latest}, nil
	}
	// While an older release is still about, its events can hide a newer one's.
	page, _, err := getJSON[[]sighted](ctx, c, events(""))
	if err != nil {
		return nil, err
	}
	found, versions := []sighted{latest}, []text{latest.release().Version}
	for _, listed := range page {
		version := listed.release().Version
		known := listed.EventID == latest.EventID || slices.Contains(versions, version)
		if known || len(found) == releasesRead || !listed.DateCreated.After(after) ||
			matching(eventIDPattern, listed.EventID) == "" {
			continue
		}
		// Only an event by itself names its release's commit.
		whole, _, err := getJSON[sighted](ctx, c, events(string(listed.EventID)+"/"))
		if errors.Is(err, source.ErrNotFound) {
			whole = listed
		} else if err != nil {
			return nil, err
		}
		found, versions = append(found, whole), append(versions, version)
	}
	return found, nil
}

// withoutEvent finds out why an error has no latest event. Sentry gives the same
// answer for a deleted error, an unknown environment and events that have expired.
func (c *Client) withoutEvent(ctx context.Context, project *project, id string, after time.Time) ([]sighted, error) {
	one, err := c.fetchIssue(ctx, project, id)
	switch {
	case errors.Is(err, source.ErrNotFound):
		return nil, source.ErrDeleted
	case err != nil:
		return nil, err
	case !one.LastSeen.After(after):
		return nil, nil
	case c.settings.Environment == "" || project.glitchTip:
		return []sighted{{DateCreated: one.LastSeen}}, nil
	}
	_, err = c.get(ctx, call{address: project.endpoint("issues/"), scope: scopeEvents,
		query: url.Values{"project": {project.id}, "environment": {c.settings.Environment}, "limit": {"1"}}})
	if errors.Is(err, source.ErrNotFound) {
		err = c.unknownEnvironment(project)
	}
	return nil, err
}
