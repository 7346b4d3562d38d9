package sentry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/text/clip"
)

// event is Sentry's JSON for an occurrence, in either shape. The web API puts
// the parts in Entries; an SDK and the "JSON" download put them at the top.
type event struct {
	APIID                  text `json:"eventID"`
	RawID                  text `json:"event_id"`
	Title, Platform        text
	Release                named
	DateCreated, Timestamp moment
	Tags, User             pairs
	Entries                []entry
	APIExtra               pairs `json:"context"`
	RawExtra               pairs `json:"extra"`
	Contexts               pairs

	Exception         values[exception]
	Threads           values[thread]
	Stacktrace        stacktrace
	Breadcrumbs       values[breadcrumb]
	Request           *request
	Logentry, Message named
	// The API has these among the tags.
	Environment, Level, Transaction text
}

type entry struct {
	Type string
	Data json.RawMessage
}

type breadcrumb struct {
	Timestamp                      moment
	Type, Category, Level, Message text
	Data                           pairs
}

type request struct {
	Method, URL, Data text
	APIQuery          query `json:"query"`
	RawQuery          query `json:"query_string"`
	Headers           pairs
}

// query is a query string, which may arrive taken apart into pairs.
type query string

func (q *query) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(q)) == nil {
		return nil
	}
	var parameters pairs
	_ = json.Unmarshal(data, &parameters)
	encoded := make([]string, len(parameters))
	for i, parameter := range parameters {
		encoded[i] = url.QueryEscape(parameter.Name) + "=" + url.QueryEscape(parameter.Value)
	}
	*q = query(strings.Join(encoded, "&"))
	return nil
}

// ParseEvent reads an event as the web API gives it, as an SDK sends it, bare or in an envelope,
// or as the "JSON" link on its page downloads it. An oversized event is cut down.
func ParseEvent(data []byte) (*crash.Occurrence, error) {
	var parsed event
	data = unwrap(bytes.TrimPrefix(data, []byte("\uFEFF")))
	err := decode(data, &parsed)
	if err == nil && parsed.recognised() {
		return parsed.occurrence(), nil
	}
	why := "it has no event id, exception or message"
	if isEnvelope(data) {
		why = "it is an envelope that holds no event"
	} else if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		why = fmt.Sprintf("it is not JSON: %v at byte %d", syntax, syntax.Offset)
	}
	return nil, &job.Problem{Kind: job.Misconfigured, Err: err,
		Cause:  "this is not a Sentry event (" + why + ")",
		Remedy: `Save one event with the "JSON" link on its page in Sentry.`}
}

func (e *event) recognised() bool {
	return e.APIID != "" || e.RawID != "" || e.Entries != nil ||
		len(e.Exception)+len(e.Threads)+len(e.Stacktrace.Frames) > 0 || e.Logentry != "" || e.Message != ""
}

// liftEntries moves the API's entries to where the raw shape has them.
func (e *event) liftEntries() {
	if e.Entries != nil {
		// Older servers fill it with words for their search index.
		e.Message = ""
	}
	parts := map[string]any{
		"exception": &e.Exception, "threads": &e.Threads, "stacktrace": &e.Stacktrace,
		"breadcrumbs": &e.Breadcrumbs, "request": &e.Request, "message": &e.Logentry,
	}
	for _, entry := range e.Entries {
		if part, known := parts[entry.Type]; known {
			_ = json.Unmarshal(entry.Data, part)
		}
	}
}

func (e *event) occurrence() *crash.Occurrence {
	e.liftEntries()
	occurrence := &crash.Occurrence{
		ID:       name(cmp.Or(e.APIID, e.RawID)),
		Platform: name(e.Platform),
		Release:  name(e.Release),
		Time:     cmp.Or(e.DateCreated, e.Timestamp).Time,
		Message:  prose(cmp.Or(e.Logentry, e.Message)),
		Tags:     boundedPairs(e.tags(), maxTags),
		User:     boundedPairs(e.user(), maxPairs),
		Extra:    boundedPairs(slices.Concat(e.APIExtra, e.RawExtra), maxPairs),
	}
	e.addContexts(occurrence)
	for _, tag := range occurrence.Tags {
		if tag.Name == "release" { // the only place where GlitchTip has it
			occurrence.Release = cmp.Or(occurrence.Release, name(tag.Value))
		}
	}
	e.addStacks(occurrence)
	occurrence.Title = cmp.Or(clip.Line(string(e.Title), maxTitle), clip.Line(title(occurrence), maxTitle))
	for _, crumb := range e.Breadcrumbs[max(len(e.Breadcrumbs)-maxBreadcrumbs, 0):] {
		occurrence.Breadcrumbs = append(occurrence.Breadcrumbs, crash.Breadcrumb{
			Time: crumb.Timestamp.Time, Category: name(cmp.Or(crumb.Category, crumb.Type)), Level: name(crumb.Level),
			Message: value(crumb.Message), Data: boundedPairs(crumb.Data, maxBreadcrumbPairs),
		})
	}
	if r := e.Request; r != nil {
		occurrence.Request = &crash.Request{
			Method: name(r.Method), URL: value(r.URL), Query: value(cmp.Or(r.APIQuery, r.RawQuery)),
			Headers: boundedPairs(r.Headers, maxPairs), Body: prose(r.Data),
		}
	}
	return occurrence
}

// addContexts keeps the trace's id apart, and none of its other ids, which tell a reader nothing.
func (e *event) addContexts(occurrence *crash.Occurrence) {
	var all pairs
	for _, context := range e.Contexts {
		var fields pairs
		_ = json.Unmarshal([]byte(context.Value), &fields)
		if len(fields) == 0 && context.Value != "{}" {
			all = append(all, context)
		}
		for _, field := range fields[:min(len(fields), maxPairs)] {
			ofSentry := field.Name == "type" && (field.Value == context.Name || field.Value == "default")
			switch {
			case context.Name == "trace" && field.Name == "trace_id":
				occurrence.TraceID = matching(eventIDPattern, text(field.Value))
			case context.Name != "trace" && !ofSentry && field.Value != "":
				all.add(text(context.Name+"."+field.Name), text(field.Value))
			}
		}
	}
	occurrence.Contexts = boundedPairs(all, maxTags)
}

// title is the one that Sentry would give an SDK's event.
func title(occurrence *crash.Occurrence) string {
	whole := occurrence.Message
	if count := len(occurrence.Exceptions); count > 0 {
		outermost := occurrence.Exceptions[count-1]
		whole = strings.Trim(outermost.Type+": "+outermost.Value, ": ")
	}
	first, _, _ := strings.Cut(strings.TrimSpace(whole), "\n")
	return cmp.Or(first, "<unlabeled event>")
}

func (e *event) tags() pairs {
	var lifted pairs
	for _, field := range [][2]text{
		{"environment", e.Environment}, {"level", e.Level}, {"transaction", e.Transaction},
	} {
		if field[1] != "" && !slices.ContainsFunc(e.Tags, func(tag crash.Pair) bool {
			return text(tag.Name) == field[0]
		}) {
			lifted.add(field[0], field[1])
		}
	}
	return append(lifted, e.Tags...)
}

// user lists the values that identify a person. A flag or a country would
// have redaction replace common words.
func (e *event) user() pairs {
	var user pairs
	for _, field := range e.User {
		fields := pairs{field}
		if field.Name == "data" {
			fields = nil
			_ = json.Unmarshal([]byte(field.Value), &fields)
		}
		user = append(user, fields...)
	}
	return slices.DeleteFunc(user, func(field crash.Pair) bool {
		return field.Name == "geo" ||
			slices.Contains([]string{"", "true", "false", "{}", "[]", "{{auto}}", "[Filtered]"}, field.Value)
	})
}
