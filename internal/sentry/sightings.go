package sentry

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
)

// releasesRead bounds the requests for an error that many releases send.
const releasesRead = 8

var (
	eventIDPattern = regexp.MustCompile(`^[0-9a-f]{32}$`)
	// A hash stands alone in a version, or behind the g that `git describe` writes.
	hashPart = regexp.MustCompile(`(?:^|[^0-9a-z])g?([0-9a-f]{7,40})\b`)
)

// sighted is the little of an event that says when it came, and from where.
type sighted struct {
	EventID     text
	DateCreated moment
	Tags        pairs
	Release     release
}

type release struct {
	Version, Ref text
	LastCommit   struct{ ID text }
}

func (r *release) UnmarshalJSON(data []byte) error {
	type fields release
	if json.Unmarshal(data, (*string)(&r.Version)) != nil {
		_ = json.Unmarshal(data, (*fields)(r))
	}
	return nil
}

func (s sighted) tag(name string) string {
	if i := slices.IndexFunc(s.Tags, func(tag job.Pair) bool { return tag.Name == name }); i >= 0 {
		return s.Tags[i].Value
	}
	return ""
}

func (s sighted) version() string { return name(cmp.Or(string(s.Release.Version), s.tag("release"))) }

// revisions lists what git may know the release by. A version is free text.
func (s sighted) revisions() []string {
	version := s.version()
	names := []string{name(s.Release.LastCommit.ID), name(s.Release.Ref), version}
	for _, match := range hashPart.FindAllStringSubmatch(strings.ToLower(version), -1) {
		names = append(names, match[1])
	}
	bare := version[strings.LastIndex(version, "@")+1:]
	unbuilt, _, _ := strings.Cut(bare, "+")
	names = append(names, bare, "v"+bare, unbuilt, "v"+unbuilt)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" || name == "v" })
}

// Sightings returns an error's events after a time and in the configured
// environment, whatever its status: the newest from each release among the
// latest hundred, newest first. For a quiet error that takes one request.
func (c *Client) Sightings(ctx context.Context, key job.Key, after time.Time) ([]job.Sighting, error) {
	project, err := c.locate(ctx)
	if err != nil {
		return nil, err
	}
	id := key.SentryID()
	if project.key(id) != key {
		return nil, ErrOtherProject
	}
	events, err := c.eventsAfter(ctx, project, id, after)
	var sightings []job.Sighting
	for _, event := range events {
		sightings = append(sightings, job.Sighting{
			Key: key, URL: project.page(id), Time: event.DateCreated.Time, Release: event.version(), Revisions: event.revisions(),
		})
	}
	return sightings, err
}

func (c *Client) eventsAfter(ctx context.Context, project *project, id string, after time.Time) ([]sighted, error) {
	environment := c.settings.Environment
	events := func(path string) call {
		request := call{address: project.issueEndpoint(id, "events/"+path), scope: scopeEvents}
		if environment != "" && !project.glitchTip {
			request.query = url.Values{"environment": {environment}}
		}
		return request
	}
	latest, _, err := getJSON[sighted](ctx, c, events("latest/"))
	switch {
	case errors.Is(err, ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case latest.DateCreated.IsZero():
		return nil, c.notTheAPI(nil)
	case !latest.DateCreated.After(after):
		return nil, nil
	case project.glitchTip && environment != "" && latest.tag("environment") != environment:
		// It may hide an event that counts, but its release says nothing of ours.
		return []sighted{{DateCreated: latest.DateCreated}}, nil
	case project.glitchTip:
		return []sighted{latest}, nil
	}
	// While an older release is still about, its events can hide a newer one's.
	page, _, err := getJSON[[]sighted](ctx, c, events(""))
	if err != nil {
		return nil, err
	}
	found := []sighted{latest}
	for _, listed := range page {
		known := slices.ContainsFunc(found, func(event sighted) bool { return event.version() == listed.version() })
		if known || len(found) == releasesRead || !listed.DateCreated.After(after) || matching(eventIDPattern, listed.EventID) == "" {
			continue
		}
		// Only an event by itself names its release's commit.
		whole, _, err := getJSON[sighted](ctx, c, events(string(listed.EventID)+"/"))
		if err != nil {
			return nil, err
		}
		found = append(found, whole)
	}
	return found, nil
}
