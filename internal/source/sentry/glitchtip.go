package sentry

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
)

// glitchTipErrors makes up for what GlitchTip's search lacks. It negates no
// term, so autofixd's own reports are listed apart. Its counts are for all time.
func (c *Client) glitchTipErrors(ctx context.Context, project *project, window job.Window) (source.Listing, error) {
	own, err := c.seenSince(ctx, project, window, source.ReporterTag+":"+source.ReporterName)
	if err != nil {
		return source.Listing{}, err
	}
	listing, err := c.seenSince(ctx, project, window, c.settings.Query)
	listing.Errors = slices.DeleteFunc(listing.Errors, func(found job.TrackedError) bool {
		return slices.ContainsFunc(own.Errors, func(report job.TrackedError) bool { return report.Key == found.Key })
	})
	slices.SortStableFunc(listing.Errors, func(a, b job.TrackedError) int { return b.Events - a.Events })
	return listing, err
}

// seenSince reads back to the window's start. GlitchTip's own start and end
// apply to an error's first event, and would hide every old error that goes on.
func (c *Client) seenSince(
	ctx context.Context, project *project, window job.Window, terms string,
) (source.Listing, error) {
	request := latestFirst(project)
	request.query.Set("query", strings.TrimSpace("is:unresolved "+terms))
	if c.settings.Environment != "" {
		request.query.Set("environment", c.settings.Environment)
	}
	var listing source.Listing
	seen, older := map[marker.Key]bool{}, false
	unread, err := eachPage(ctx, c, request, func(page []issue) bool {
		for _, one := range page {
			switch found, valid := one.inWindow(project, window); {
			case !valid:
				progress.Recordf(ctx, progress.Warning, noID)
			case found.LastSeen.Before(window.Start):
				older = true
			case found.FirstSeen.Before(window.End) && !seen[found.Key]:
				seen[found.Key] = true
				listing.Errors = append(listing.Errors, found)
			}
		}
		return !older && len(listing.Errors) < MaxErrors
	})
	listing.Truncated = unread && !older || len(listing.Errors) > MaxErrors
	listing.Errors = listing.Errors[:min(len(listing.Errors), MaxErrors)]
	return listing, err
}

// searchShortID goes through the project's issues, since GlitchTip has no route for a short id.
func (c *Client) searchShortID(ctx context.Context, project *project, id string) (found issue, err error) {
	_, err = eachPage(ctx, c, latestFirst(project), func(page []issue) bool {
		at := slices.IndexFunc(page, func(one issue) bool { return strings.EqualFold(string(one.ShortID), id) })
		if at >= 0 {
			found = page[at]
		}
		return at < 0
	})
	if err == nil && found.ShortID == "" {
		err = source.ErrNotFound
	}
	return found, err
}

func latestFirst(project *project) call {
	return call{address: project.endpoint("issues/"), scope: scopeEvents,
		query: url.Values{"project": {project.id}, "sort": {"-last_seen"}, "limit": {"100"}}}
}
