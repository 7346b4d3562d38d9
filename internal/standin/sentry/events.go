package sentry

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
)

// events returns all that an issue has had in the request's environments, newest first.
func (s *Server) events(r *http.Request) []object {
	var events []object
	for past := s.byID[r.PathValue("id")]; past != nil; past = past.earlier {
		if past.event != nil && past.isIn(r.URL.Query()["environment"]) {
			events = append(events, past.event)
		}
	}
	return events
}

func (s *Server) showLatestEvent(w http.ResponseWriter, r *http.Request) {
	switch issue, events := s.byID[r.PathValue("id")], s.events(r); {
	case issue == nil || !s.knowsAll(r.URL.Query()["environment"]):
		notFound(w)
	case issue.event == nil || len(events) == 0:
		refuse(w, http.StatusNotFound, "No matching event found.")
	default:
		event := maps.Clone(events[0])
		event["groupID"], event["projectID"] = issue.ID, issue.project.id
		answer(w, http.StatusOK, event)
	}
}

// listEvents names a release only in the tags, and gives stacks only when asked, as Sentry does.
func (s *Server) listEvents(w http.ResponseWriter, r *http.Request) {
	size, fits := pageSize(r.URL.Query())
	if !fits {
		refuse(w, http.StatusBadRequest, "Invalid per_page value. Must be between 1 and 100.")
		return
	}
	listed := []object{}
	for _, event := range s.events(r) {
		if r.URL.Query().Get("full") != "true" {
			event = event.pick("eventID", "dateCreated", "title", "tags")
		}
		listed = append(listed, event)
	}
	answer(w, http.StatusOK, listed[:min(len(listed), size)])
}

func pageSize(query url.Values) (size int, fits bool) {
	size, err := strconv.Atoi(cmp.Or(query.Get("per_page"), strconv.Itoa(maxPageSize)))
	return size, err == nil && size > 0 && size <= maxPageSize
}

func (s *Server) showEvent(w http.ResponseWriter, r *http.Request) {
	events := s.events(r)
	i := slices.IndexFunc(events, func(event object) bool { return event["eventID"] == r.PathValue("event") })
	if i >= 0 {
		answer(w, http.StatusOK, events[i])
	} else {
		notFound(w)
	}
}
