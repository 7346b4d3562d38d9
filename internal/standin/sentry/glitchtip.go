package sentry

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NewGlitchTip returns a server that has only GlitchTip's routes, and answers
// as they do. Its one token has the scopes org:read, project:read and event:read.
func NewGlitchTip(org, token string) *Server {
	s := newServer(org, token, "org:read", "project:read", "event:read")
	for _, route := range []struct {
		pattern, scope string
		serve          http.HandlerFunc
	}{
		{"GET " + inOrg, "org:read", s.showGlitchTipOrganization},
		{"GET " + inOrg + "projects/", "project:read", s.listProjects},
		{"GET " + inOrg + "issues/", "event:read", s.listGlitchTipIssues},
		{"GET /api/0/issues/{id}/", "event:read", s.showGlitchTipIssue},
		{"GET /api/0/issues/{id}/events/latest/", "event:read", s.showGlitchTipEvent},
		{"GET /api/0/issues/{id}/comments/", "event:read", s.listNotes},
		{"POST /api/0/issues/{id}/comments/", "event:write", s.postComment},
	} {
		s.handle(route.pattern, route.scope, func(w http.ResponseWriter, r *http.Request) {
			route.serve(linkInBraces{w}, r)
		})
	}
	return s
}

// linkInBraces writes the Link header as Python prints a set of one string.
type linkInBraces struct{ http.ResponseWriter }

func (w linkInBraces) WriteHeader(status int) {
	if link := w.Header().Get("Link"); link != "" {
		w.Header().Set("Link", "{'"+link+"'}")
	}
	w.ResponseWriter.WriteHeader(status)
}

func unprocessable(w http.ResponseWriter, field string) {
	answer(w, http.StatusUnprocessableEntity, object{
		"detail": []object{{"loc": []string{field}, "msg": "Input is not valid"}},
	})
}

func (s *Server) showGlitchTipOrganization(w http.ResponseWriter, _ *http.Request) {
	answer(w, http.StatusOK, object{"id": OrgID, "slug": s.org, "name": s.org})
}

func (s *Server) listGlitchTipIssues(w http.ResponseWriter, r *http.Request) {
	parameters := r.URL.Query()
	key, descending := strings.CutPrefix(cmp.Or(parameters.Get("sort"), "-last_seen"), "-")
	sort, known := map[string]string{"last_seen": "date", "first_seen": "new", "count": "freq", "priority": "freq"}[key]
	if !known {
		unprocessable(w, "sort")
		return
	}
	projects, err := s.chosenProjects(parameters["project"])
	if err != nil {
		unprocessable(w, "project")
		return
	}
	start, end := instant(parameters.Get("start"), time.Time{}), instant(parameters.Get("end"), s.now().Add(day))
	found := slices.DeleteFunc(slices.Clone(s.issues), func(issue *record) bool {
		return issue.FirstSeen.Before(start) || issue.FirstSeen.After(end) ||
			!slices.Contains(projects, issue.project) ||
			!issue.isIn(parameters["environment"]) || !issue.matchesInGlitchTip(parameters.Get("query"))
	})
	order, _ := ordering(sort)
	if slices.SortStableFunc(found, order); !descending {
		slices.Reverse(found)
	}
	servePage(w, r, found, (*record).inGlitchTip)
}

// matchesInGlitchTip takes any key but is, has and level for a tag, a negated one too.
func (r *record) matchesInGlitchTip(query string) bool {
	for word := range strings.FieldsSeq(query) {
		key, value, keyed := strings.Cut(word, ":")
		if !keyed {
			key, value = "", word
		}
		if key == "issue.category" || !r.has(key, value) {
			return false
		}
	}
	return true
}

func (r *record) inGlitchTip() object {
	described := object{
		"id": r.ID, "shortId": r.ShortID, "title": r.Title, "culprit": r.Culprit, "level": r.Level, "type": "error",
		"status": "unresolved", "permalink": "Not implemented", "project": r.project.describe(),
		"stats": object{"24h": []int{}},
	}
	maps.Copy(described, r.lifetime())
	described["userCount"] = 0
	if r.resolved {
		described["status"] = "resolved"
	}
	return described
}

func (s *Server) showGlitchTipIssue(w http.ResponseWriter, r *http.Request) {
	if issue := s.byID[r.PathValue("id")]; issue == nil {
		notFound(w)
	} else {
		answer(w, http.StatusOK, issue.inGlitchTip())
	}
}

func (s *Server) showGlitchTipEvent(w http.ResponseWriter, r *http.Request) {
	issue := s.byID[r.PathValue("id")]
	if issue == nil || issue.event == nil {
		notFound(w)
		return
	}
	event := maps.Clone(issue.event)
	delete(event, "release")
	event["entries"] = slices.DeleteFunc(slices.Clone(entriesOf(event)), func(entry object) bool {
		return entry["type"] == "threads"
	})
	event["groupID"] = issue.ID
	event["projectID"], _ = strconv.Atoi(issue.project.id)
	answer(w, http.StatusOK, event)
}

func entriesOf(event object) []object {
	if converted, ok := event["entries"].([]object); ok {
		return converted
	}
	return event.objects("entries")
}

// postComment takes the same text any number of times.
func (s *Server) postComment(w http.ResponseWriter, r *http.Request) {
	switch id, text := r.PathValue("id"), asObject(jsonBody(r)["data"]).text("text"); {
	case text == "":
		unprocessable(w, "data")
	case s.byID[id] == nil:
		refuse(w, http.StatusBadRequest, "Issue does not exist")
	default:
		s.addNote(w, id, text)
	}
}
