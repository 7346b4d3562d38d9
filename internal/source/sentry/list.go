package sentry

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
)

// MaxErrors is the most errors that a Listing holds.
const MaxErrors = 20_000

const noID = "Sentry lists an issue without a numeric id; it is left out"

// Errors lists the unresolved errors that happened in window, without their events.
func (c *Client) Errors(ctx context.Context, window job.Window) (source.Listing, error) {
	project, err := c.locate(ctx)
	if err != nil {
		return source.Listing{}, err
	}
	if project.glitchTip {
		return c.glitchTipErrors(ctx, project, window)
	}
	var listing source.Listing
	seen := map[marker.Key]bool{}
	request := call{address: project.endpoint("issues/"), query: c.listQuery(project, window), scope: scopeEvents}
	unread, err := eachPage(ctx, c, request, func(page []issue) bool {
		for _, one := range page {
			switch found, valid := one.inWindow(project, window); {
			case !valid:
				progress.Recordf(ctx, progress.Warning, noID)
			case !one.isError() || seen[found.Key]:
			case len(listing.Errors) == MaxErrors:
				listing.Truncated = true
			default:
				seen[found.Key] = true
				listing.Errors = append(listing.Errors, found)
			}
		}
		return len(listing.Errors) < MaxErrors
	})
	if errors.Is(err, source.ErrNotFound) && c.settings.Environment != "" {
		return source.Listing{}, c.unknownEnvironment(project)
	}
	if err != nil {
		return source.Listing{}, err
	}
	listing.Truncated = listing.Truncated || unread
	return listing, nil
}

func (c *Client) unknownEnvironment(project *project) error {
	return &job.Problem{Kind: job.Refused,
		Cause: fmt.Sprintf("the Sentry organisation %s has never seen the environment %q", project.org,
			c.settings.Environment),
		Remedy: "Set sentry.environment to the name that your events carry, in the same case, or remove it."}
}

// listQuery has no issue.category term: a server from before categories would
// take it for a tag, and list nothing without a word.
func (c *Client) listQuery(project *project, window job.Window) url.Values {
	query := url.Values{
		"project": {project.id},
		"query": {
			strings.TrimSpace("is:unresolved !" + source.ReporterTag + ":" + source.ReporterName + " " +
				c.settings.Query),
		},
		// Fixed ends keep the order still between pages.
		"start":            {window.Start.UTC().Format(time.RFC3339)},
		"end":              {window.End.UTC().Format(time.RFC3339)},
		"sort":             {"freq"},
		"limit":            {"100"},
		"groupStatsPeriod": {statsPeriod},
	}
	if c.settings.Environment != "" {
		query.Set("environment", c.settings.Environment)
	}
	return query
}
