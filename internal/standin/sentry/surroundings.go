package sentry

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Span is one step of an issue's trace.
type Span struct {
	Op, Description string
	// Errors are the numeric ids of the issues that happened in it.
	Errors   []string
	Children []Span
}

// Feedback is what a user wrote about an issue.
type Feedback struct{ Name, Email, Comments string }

func (s *Server) routeSurroundings() {
	s.route("issues/{id}/tags/{key}/", "event:read", s.showTag)
	s.route("issues/{id}/user-reports/", "event:read", s.listFeedback)
	s.route("trace/{trace}/", "org:read", s.showTrace)
	s.route("events/", "org:read", s.listLogs)
	s.route("releases/", "project:read", s.listReleases)
}

func (s *Server) showTag(w http.ResponseWriter, r *http.Request) {
	counts, total := map[string]int{}, 0
	for _, event := range s.events(r) {
		for _, tag := range event.objects("tags") {
			if tag.text("key") == r.PathValue("key") {
				counts[tag.text("value")]++
				total++
			}
		}
	}
	if total == 0 {
		notFound(w)
		return
	}
	var top []object
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		top = append(top, object{"value": value, "count": counts[value]})
	}
	answer(w, http.StatusOK, object{"totalValues": total, "uniqueValues": len(counts), "topValues": top})
}

func (s *Server) listFeedback(w http.ResponseWriter, r *http.Request) {
	issue := s.byID[r.PathValue("id")]
	if issue == nil {
		notFound(w)
		return
	}
	reports := []object{}
	for _, one := range issue.Feedback {
		reports = append(reports, object{"comments": one.Comments, "name": one.Name, "email": one.Email})
	}
	answer(w, http.StatusOK, reports)
}

// traced returns the issue whose latest event has that trace and lies in the request's window,
// and an empty one if there is none. It returns nil once it has refused the request.
func (s *Server) traced(w http.ResponseWriter, r *http.Request, trace string) *record {
	start, badStart := time.Parse(time.RFC3339, r.URL.Query().Get("start"))
	end, badEnd := time.Parse(time.RFC3339, r.URL.Query().Get("end"))
	if badStart != nil || badEnd != nil || !start.Before(end) || len(trace) != 32 {
		refuse(w, http.StatusBadRequest, "A trace needs its id, and a start before an end.")
		return nil
	}
	for _, issue := range s.issues {
		own := asObject(asObject(issue.event["contexts"])["trace"]).text("trace_id")
		if own == trace && !issue.LastSeen.Before(start) && issue.LastSeen.Before(end) {
			return issue
		}
	}
	return &record{}
}

func (s *Server) showTrace(w http.ResponseWriter, r *http.Request) {
	if issue := s.traced(w, r, r.PathValue("trace")); issue != nil {
		answer(w, http.StatusOK, s.describeSpans(issue, issue.Spans))
	}
}

func (s *Server) describeSpans(of *record, spans []Span) []object {
	described := []object{}
	for _, span := range spans {
		errors := []object{}
		for _, id := range span.Errors {
			issue := s.byID[id]
			errors = append(errors, object{
				"issue_id": json.Number(id), "short_id": issue.ShortID, "project_slug": issue.project.slug,
				"description": issue.Title, "culprit": issue.Culprit,
			})
		}
		described = append(described, object{
			"op": span.Op, "description": span.Description, "project_slug": of.project.slug, "duration": 12.5,
			"errors": errors, "children": s.describeSpans(of, span.Children),
		})
	}
	return described
}

// listLogs gives only the fields that are asked for.
func (s *Server) listLogs(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	size, fits := pageSize(query)
	if query.Get("dataset") != "logs" || !fits || !slices.Contains(query["field"], strings.TrimPrefix(query.Get("sort"), "-")) {
		refuse(w, http.StatusBadRequest, "Logs need their dataset, and a sort by one of the fields.")
		return
	}
	issue := s.traced(w, r, strings.TrimPrefix(query.Get("query"), "trace:"))
	if issue == nil {
		return
	}
	rows := []object{}
	for _, message := range issue.Logs {
		rows = append(rows, object{"timestamp": issue.LastSeen, "severity": "info", "message": message}.pick(query["field"]...))
	}
	if strings.HasPrefix(query.Get("sort"), "-") {
		slices.Reverse(rows)
	}
	answer(w, http.StatusOK, object{"data": rows[:min(len(rows), size)], "meta": object{}})
}

// SetReleases gives the organisation releases, the newest first.
func (s *Server) SetReleases(versions ...string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.releases = versions
}

func (s *Server) listReleases(w http.ResponseWriter, _ *http.Request) {
	listed := []object{}
	for _, version := range s.releases {
		listed = append(listed, object{"version": version, "ref": nil, "lastCommit": nil})
	}
	answer(w, http.StatusOK, listed)
}
