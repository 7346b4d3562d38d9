package sentry

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"autofixd/internal/source"
	"autofixd/internal/source/crash"
)

const (
	spreadEvents = 10
	spreadTags   = 12
	tagValues    = 5
	maxFeedback  = 20
	// maxOptionalBytes bounds a reply that the fix can do without.
	maxOptionalBytes = 16 << 20
)

// inquiry gathers what surrounds one event. Each part writes only its own fields of found.
type inquiry struct {
	client  *Client
	project *project
	id      string
	event   *crash.Occurrence
	found   crash.Surroundings
}

// Surroundings reads what is known around an event of the error with a numeric id. Each part
// is asked for once, and all at the same time. One that fails or outlasts ctx is a gap.
func (c *Client) Surroundings(ctx context.Context, id, eventID string) (crash.Surroundings, []source.Gap) {
	q := &inquiry{client: c, id: id}
	if err := q.begin(ctx, eventID); err != nil {
		return q.found, []source.Gap{{Part: "what surrounds an event", Err: err}}
	}
	type part struct {
		name string
		read func(context.Context) error
	}
	parts := []part{
		{"an error's other events", q.readEvents}, {"the release that began it", q.readReleases},
		{"what users wrote", q.readFeedback},
	}
	// GlitchTip has no such routes, so there nobody could close these gaps.
	if !q.project.glitchTip {
		parts = append(parts,
			part{"the spread of its tags", q.readTags}, part{"its trace", q.readTrace}, part{"its trace's logs", q.readLogs})
	}
	gaps := make([]source.Gap, len(parts))
	var reads sync.WaitGroup
	for i, part := range parts {
		reads.Go(func() { gaps[i] = source.Gap{Part: part.name, Err: part.read(ctx)} })
	}
	reads.Wait()
	q.found.People = append(q.found.People, q.event.User)
	return q.found, slices.DeleteFunc(gaps, func(gap source.Gap) bool { return gap.Err == nil })
}

// begin reads the event again, since the caller's copy has lost its user to redaction.
func (q *inquiry) begin(ctx context.Context, eventID string) (err error) {
	if !idPattern.MatchString(q.id) {
		return badRef(q.id)
	}
	if q.project, err = q.client.locate(ctx); err != nil {
		return err
	}
	if q.project.glitchTip || !eventIDPattern.MatchString(eventID) {
		eventID = "latest"
	}
	one, err := optional[event](ctx, q.client, q.aboutError("events/"+eventID+"/", nil))
	q.event = one.occurrence()
	return err
}

func optional[T any](ctx context.Context, c *Client, request call) (T, error) {
	request.optional = true
	value, _, err := getJSON[T](ctx, c, request)
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	}
	return value, err
}

func (q *inquiry) aboutError(path string, query url.Values) call {
	return call{address: q.project.issueEndpoint(q.id, path), query: query, scope: scopeEvents}
}

func (q *inquiry) inEnvironment(query url.Values) url.Values {
	if environment := q.client.settings.Environment; environment != "" && !q.project.glitchTip {
		query.Set("environment", environment)
	}
	return query
}

func (q *inquiry) readEvents(ctx context.Context) error {
	query := url.Values{"full": {"true"}, "sample": {"true"}, "per_page": {strconv.Itoa(spreadEvents)}}
	events, err := optional[[]event](ctx, q.client, q.aboutError("events/", q.inEnvironment(query)))
	for _, one := range events[:min(len(events), spreadEvents)] {
		if one.recognised() {
			q.found.Events = append(q.found.Events, *one.occurrence())
		}
	}
	return err
}

// readTags asks for one after another, since Sentry limits how many calls of a route may be open.
func (q *inquiry) readTags(ctx context.Context) error {
	tags := slices.DeleteFunc(slices.Clone(q.event.Tags), func(tag crash.Pair) bool {
		return !crash.Telling(tag.Name) || !slugPattern.MatchString(tag.Name)
	})
	var missing error
	for _, tag := range tags[:min(len(tags), spreadTags)] {
		spread, err := optional[struct {
			TotalValues number
			TopValues   []struct {
				Value text
				Count number
			}
		}](ctx, q.client, q.aboutError("tags/"+tag.Name+"/", q.inEnvironment(url.Values{})))
		if errors.Is(err, source.ErrNotFound) {
			missing = err
			continue
		}
		if err != nil {
			return err
		}
		found := crash.TagSpread{Name: tag.Name, Total: int(spread.TotalValues)}
		for _, top := range spread.TopValues {
			found.Values = append(found.Values, crash.TagCount{Value: name(top.Value), Count: int(top.Count)})
		}
		slices.SortStableFunc(found.Values, func(a, b crash.TagCount) int { return cmp.Compare(b.Count, a.Count) })
		found.Values = found.Values[:min(len(found.Values), tagValues)]
		q.found.Tags = append(q.found.Tags, found)
	}
	if len(q.found.Tags) > 0 {
		return nil
	}
	return missing
}

func (q *inquiry) readReleases(ctx context.Context) error {
	detail, err := optional[struct{ FirstRelease release }](ctx, q.client, q.aboutError("", nil))
	first := detail.FirstRelease
	if err != nil || first.Version == "" {
		return err
	}
	q.found.FirstRelease = first.convert()
	// The list needs a scope that a token need not have, and git's tags can stand in for it.
	newestFirst, _ := optional[[]release](ctx, q.client, call{
		address: q.project.endpoint("releases/"), query: url.Values{"project": {q.project.id}}, scope: scopeProjects,
	})
	at := slices.IndexFunc(newestFirst, func(listed release) bool { return listed.Version == first.Version })
	if at >= 0 && at+1 < len(newestFirst) {
		q.found.LastGoodRelease = newestFirst[at+1].convert()
	}
	return nil
}

func (q *inquiry) readFeedback(ctx context.Context) error {
	reports, err := optional[[]struct{ Comments, Name, Email text }](ctx, q.client, q.aboutError("user-reports/", nil))
	for _, report := range reports[:min(len(reports), maxFeedback)] {
		q.found.Feedback = append(q.found.Feedback, value(report.Comments))
		q.found.People = append(q.found.People,
			[]crash.Pair{{Name: "name", Value: name(report.Name)}, {Name: "email", Value: name(report.Email)}})
	}
	return err
}
