package sentry

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/source/crash"
)

// Error fetches one error, whatever its status, without its event. After a
// merge in Sentry it is the surviving error, under another id.
func (c *Client) Error(ctx context.Context, ref source.Ref) (job.TrackedError, error) {
	if server, ok := source.WebAddress(c.settings.URL); ok && ref.Host != "" && ref.Host != source.Host(server) {
		return job.TrackedError{}, source.OtherProject(ref, "is on the server "+ref.Host, source.Host(server))
	}
	project, err := c.locate(ctx)
	if err != nil {
		return job.TrackedError{}, err
	}
	if ref.Org != "" && ref.Org != project.org && ref.Org != project.orgID {
		return job.TrackedError{}, source.OtherProject(ref, "belongs to the organisation "+ref.Org, project.org)
	}
	one, err := c.fetchIssue(ctx, project, ref.ID)
	if errors.Is(err, source.ErrNotFound) {
		return job.TrackedError{}, &job.Problem{Err: source.ErrNotFound,
			Cause:  fmt.Sprintf("the Sentry organisation %s has no issue %s", project.org, ref),
			Remedy: "Check the id; `autofixd errors` lists the current ones."}
	}
	if err != nil {
		return job.TrackedError{}, err
	}
	found, valid := one.asError(project)
	if !valid {
		return job.TrackedError{}, c.notTheAPI(nil)
	}
	if string(one.Project.ID) != project.id {
		return job.TrackedError{}, source.OtherProject(ref, "belongs to the project "+matching(slugPattern, one.Project.Slug),
			project.slug)
	}
	return found, nil
}

func (c *Client) fetchIssue(ctx context.Context, project *project, id string) (issue, error) {
	if idPattern.MatchString(id) {
		one, _, err := getJSON[issue](ctx, c, call{address: project.issueEndpoint(id, ""), scope: scopeEvents})
		return one, err
	}
	if !shortIDPattern.MatchString(id) {
		return issue{}, badRef(id)
	}
	if project.glitchTip {
		return c.searchShortID(ctx, project, id)
	}
	answer, _, err := getJSON[struct{ Group issue }](ctx, c, call{
		address: project.endpoint("shortids/" + strings.ToUpper(id) + "/"), scope: scopeEvents,
	})
	return answer.Group, err
}

// Latest fetches the newest event of the error with a numeric id, from the
// configured environment if it has one there. It returns nil when Sentry has
// no event left.
func (c *Client) Latest(ctx context.Context, id string) (*crash.Occurrence, error) {
	if !idPattern.MatchString(id) {
		return nil, badRef(id)
	}
	project, err := c.locate(ctx)
	if err != nil {
		return nil, err
	}
	queries := []url.Values{nil}
	if c.settings.Environment != "" && !project.glitchTip {
		queries = []url.Values{{"environment": {c.settings.Environment}}, nil}
	}
	for _, query := range queries {
		latest, _, err := getJSON[event](ctx, c, call{
			address: project.issueEndpoint(id, "events/latest/"), query: query, scope: scopeEvents,
		})
		switch {
		case errors.Is(err, source.ErrNotFound):
			continue
		case err != nil:
			return nil, err
		case !latest.recognised():
			return nil, c.notTheAPI(nil)
		}
		return latest.occurrence(), nil
	}
	return nil, nil
}

// Sighted fetches the event of a sighting, or its error's latest if Sentry no longer gives that one.
func (c *Client) Sighted(ctx context.Context, sighting job.Sighting) (*crash.Occurrence, error) {
	project, err := c.locate(ctx)
	if err != nil {
		return nil, err
	}
	id := sighting.Key.ErrorID()
	if sighting.EventID != "" {
		one, _, err := getJSON[event](ctx, c, call{
			address: project.issueEndpoint(id, "events/"+sighting.EventID+"/"), scope: scopeEvents,
		})
		if err == nil && one.recognised() {
			return one.occurrence(), nil
		}
		if err != nil && !errors.Is(err, source.ErrNotFound) {
			return nil, err
		}
	}
	return c.Latest(ctx, id)
}
