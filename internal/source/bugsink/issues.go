package bugsink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/text/clip"
)

const (
	// organisation fills that place in a key, since Bugsink has none.
	organisation = "bugsink"
	maxTitle     = 300
)

// Ids end up in branch names, markers and Markdown, so they are checked even though they come from the server.
var (
	uuid       = regexp.MustCompile(`^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	friendlyID = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,99}-[0-9]{1,13}$`)
)

// issue is Bugsink's JSON for what autofixd calls an error.
type issue struct {
	ID          string
	FriendlyID  string `json:"friendly_id"`
	Project     int
	FirstSeen   time.Time `json:"first_seen"`
	LastSeen    time.Time `json:"last_seen"`
	Events      int       `json:"digested_event_count"`
	Type        string    `json:"calculated_type"`
	Value       string    `json:"calculated_value"`
	Transaction string
	Resolved    bool `json:"is_resolved"`
	Muted       bool `json:"is_muted"`
	// Releases have sent it, the earliest first.
	Releases []string `json:"events_at"`
}

func (c *Client) key(id string) marker.Key { return marker.Error(c.host, organisation, id) }

func (c *Client) pageOf(id string) string { return c.root + "/issues/issue/" + id + "/event/last/" }

func (c *Client) asError(one issue) job.TrackedError {
	return job.TrackedError{
		Key: c.key(one.ID), ID: one.ID, ShortID: cmp.Or(friendlyID.FindString(one.FriendlyID), one.ID),
		Title:   clip.Line(strings.TrimSuffix(one.Type+": "+one.Value, ": "), maxTitle),
		Culprit: clip.Line(one.Transaction, maxTitle), Level: job.LevelError, Permalink: c.pageOf(one.ID),
		Events: one.Events, CountsAllTime: true, FirstSeen: one.FirstSeen, LastSeen: one.LastSeen,
	}
}

// Projects lists those that the token sees. It needs no Project in the settings.
func (c *Client) Projects(ctx context.Context) (all []source.Named, err error) {
	type project struct {
		ID   int
		Slug string
	}
	_, err = each(ctx, c, "/projects/", url.Values{}, func(one project) bool {
		all = append(all, source.Named{ID: strconv.Itoa(one.ID), Slug: one.Slug})
		return true
	})
	if errors.Is(err, source.ErrNotFound) {
		return nil, c.notTheAPI()
	}
	return all, err
}

// locate asks the server once for the configured project.
func (c *Client) locate(ctx context.Context) (source.Named, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.project.ID != "" {
		return c.project, nil
	}
	all, err := c.Projects(ctx)
	if err != nil {
		return source.Named{}, err
	}
	var slugs []string
	for _, one := range all {
		if one.ID == c.settings.Project || strings.EqualFold(one.Slug, c.settings.Project) {
			c.project = one
			return one, nil
		}
		slugs = append(slugs, one.Slug)
	}
	remedy := "The token sees no project there: give it access to one."
	if len(slugs) > 0 {
		remedy = fmt.Sprintf("Set sentry.project to one of: %s.", clip.Line(strings.Join(slugs, ", "), maxQuoted))
	}
	return source.Named{}, &job.Problem{Kind: job.Refused, Remedy: remedy,
		Cause: fmt.Sprintf("Bugsink at %s has no project %q", c.root, c.settings.Project)}
}

// term searches for a tag's value, and is empty without one.
func term(tag, value string) string {
	if value == "" {
		return ""
	}
	return tag + `:"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(value) + `" `
}

// Errors lists the open errors that happened in window, without their events. Their counts are for all time.
func (c *Client) Errors(ctx context.Context, window job.Window) (listing source.Listing, _ error) {
	project, err := c.locate(ctx)
	if err != nil {
		return listing, err
	}
	query := url.Values{
		"project": {project.ID}, "state": {"open"}, "sort": {"last_seen"}, "order": {"desc"},
		"q": {term("environment", c.settings.Environment) + c.settings.Query},
	}
	seen := map[string]bool{}
	listing.Truncated, err = each(ctx, c, "/issues/", query, func(one issue) bool {
		if one.LastSeen.Before(window.Start) {
			return false
		}
		if uuid.MatchString(one.ID) && !one.Resolved && !one.Muted && !seen[one.ID] {
			found := c.asError(one)
			seen[one.ID], found.New = true, !one.FirstSeen.Before(window.Start)
			listing.Errors = append(listing.Errors, found)
		}
		return true
	})
	if err == nil && c.settings.Environment != "" {
		listing.Errors, err = c.seenInEnvironment(ctx, listing.Errors, window.Start)
	}
	slices.SortStableFunc(listing.Errors, func(a, b job.TrackedError) int { return b.Events - a.Events })
	return listing, err
}

// seenInEnvironment asks about each error, since a search finds all that were ever seen there.
func (c *Client) seenInEnvironment(
	ctx context.Context, all []job.TrackedError, since time.Time,
) (seen []job.TrackedError, _ error) {
	for _, one := range all {
		events, err := c.events(ctx, one.ID, term("environment", c.settings.Environment))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(events, func(event listedEvent) bool { return !event.Time.Before(since) }) {
			seen = append(seen, one)
		}
	}
	return seen, nil
}

// Error fetches one error, whatever its status, without its event.
func (c *Client) Error(ctx context.Context, ref source.Ref) (job.TrackedError, error) {
	if ref.Host != "" && ref.Host != c.host {
		return job.TrackedError{}, source.OtherProject(ref, "is on the server "+ref.Host, c.host)
	}
	project, err := c.locate(ctx)
	if err != nil {
		return job.TrackedError{}, err
	}
	one, err := c.issue(ctx, ref.ID)
	switch {
	case errors.Is(err, source.ErrNotFound):
		return job.TrackedError{}, &job.Problem{Err: source.ErrNotFound,
			Cause:  fmt.Sprintf("Bugsink has no issue %s", ref),
			Remedy: "Check the id; `autofixd errors` lists the current ones."}
	case err != nil:
		return job.TrackedError{}, err
	case strconv.Itoa(one.Project) != project.ID:
		return job.TrackedError{}, source.OtherProject(ref, fmt.Sprint("belongs to the project ", one.Project), project.Slug)
	}
	return c.asError(one), nil
}

func (c *Client) issue(ctx context.Context, id string) (issue, error) {
	id = strings.ToLower(id)
	if !uuid.MatchString(id) && !friendlyID.MatchString(id) {
		return issue{}, source.ErrNotFound
	}
	one, err := get[issue](ctx, c, "/issues/"+id+"/", nil)
	if err == nil && !uuid.MatchString(one.ID) {
		err = c.notTheAPI()
	}
	return one, err
}
