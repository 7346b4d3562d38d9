package sentry

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"autofixd/internal/source/crash"
)

const (
	maxSpans, maxLogs, maxTraceErrors = 200, 100, 20
	maxSpanDepth                      = 20
	// traceWindow is how long before or after an event its trace is looked for.
	traceWindow = time.Hour
)

// span is one in a trace, or an error that lies in no span.
type span struct {
	Op, Description, Culprit text
	Project                  text `json:"project_slug"`
	IssueID                  text `json:"issue_id"`
	Duration                 float64
	Start                    moment `json:"start_timestamp"`
	Children, Errors         []span
}

// window is around the event, and ends as long after it as is given.
func (q *inquiry) window(after time.Duration) url.Values {
	return url.Values{
		"start": {q.event.Time.Add(-traceWindow).Format(time.RFC3339)},
		"end":   {q.event.Time.Add(after).Format(time.RFC3339)},
	}
}

func (q *inquiry) traced() bool { return q.event.TraceID != "" && !q.event.Time.IsZero() }

func (q *inquiry) readTrace(ctx context.Context) error {
	if !q.traced() {
		return nil
	}
	query := q.window(traceWindow)
	if eventIDPattern.MatchString(q.event.ID) {
		query.Set("errorId", q.event.ID)
	}
	roots, err := optional[[]span](ctx, q.client,
		call{address: q.project.endpoint("trace/" + q.event.TraceID + "/"), query: query, scope: scopeOrg})
	spans := q.flatten(nil, roots, 0)
	if at := slices.IndexFunc(spans, func(one crash.Span) bool { return one.Failed }); at >= 0 {
		// What the failing span had called by then is the likeliest cause.
		end := at + 1
		for end < len(spans) && spans[end].Depth > spans[at].Depth {
			end++
		}
		spans = spans[:end]
	}
	q.found.Spans = slices.Clone(spans[max(len(spans)-maxSpans, 0):])
	return err
}

// flatten appends the spans that began before the event, and notes the other errors among all.
func (q *inquiry) flatten(flat []crash.Span, spans []span, depth int) []crash.Span {
	slices.SortStableFunc(spans, func(a, b span) int { return a.Start.Compare(b.Start.Time) })
	for _, one := range spans {
		failed := false
		for _, failure := range append(slices.Clip(one.Errors), one) {
			failed = failed || string(failure.IssueID) == q.id
			q.noteError(failure)
		}
		// An event's time may have lost its fraction of a second.
		if one.IssueID == "" && (failed || !one.Start.After(q.event.Time.Add(time.Second))) {
			flat = append(flat, crash.Span{
				Depth: min(depth, maxSpanDepth), Project: name(one.Project), Op: name(one.Op),
				Description: value(one.Description), Milliseconds: one.Duration, Failed: failed,
			})
		}
		flat = q.flatten(flat, one.Children, depth+1)
	}
	return flat
}

func (q *inquiry) noteError(failure span) {
	if failure.IssueID == "" || string(failure.IssueID) == q.id || len(q.found.OtherErrors) == maxTraceErrors {
		return
	}
	line := fmt.Sprintf("[%s] %s", name(failure.Project), name(failure.Description))
	if failure.Culprit != "" {
		line += ", in " + name(failure.Culprit)
	}
	if !slices.Contains(q.found.OtherErrors, line) {
		q.found.OtherErrors = append(q.found.OtherErrors, line)
	}
}

func (q *inquiry) readLogs(ctx context.Context) error {
	if !q.traced() {
		return nil
	}
	query := q.window(time.Second)
	query["field"] = []string{"timestamp", "severity", "message"}
	query.Set("dataset", "logs")
	query.Set("query", "trace:"+q.event.TraceID)
	query.Set("sort", "-timestamp")
	query.Set("per_page", strconv.Itoa(maxLogs))
	table, err := optional[struct {
		Data []struct{ Severity, Message text }
	}](ctx, q.client, call{address: q.project.endpoint("events/"), query: query, scope: scopeOrg})
	for _, row := range slices.Backward(table.Data[:min(len(table.Data), maxLogs)]) {
		q.found.Logs = append(q.found.Logs, crash.Breadcrumb{Category: name(row.Severity), Message: value(row.Message)})
	}
	return err
}
