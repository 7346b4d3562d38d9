package sentry

import (
	"maps"
	"net/http"
	"slices"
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

// listEvents names a release only in the tags, as Sentry does.
func (s *Server) listEvents(w http.ResponseWriter, r *http.Request) {
	listed := []object{}
	for _, event := range s.events(r) {
		if len(listed) < maxPageSize {
			listed = append(listed, event.pick("eventID", "dateCreated", "title", "tags"))
		}
	}
	answer(w, http.StatusOK, listed)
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
