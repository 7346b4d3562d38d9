package sentry

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Issue is an error to serve. Add fills in what is left empty.
type Issue struct {
	// ID and ShortID count up, from 1001 and from PROJECT-1.
	ID, ShortID string
	// These come from Event, or else are "error" and "production".
	Title, Culprit, Level, Environment string
	// Category is "error" unless set.
	Category string
	// Events, at least one, and Users are reported for any window that the issue's life touches.
	Events, Users int
	// LastSeen is a minute ago by the server's clock, however old Event is, and
	// FirstSeen an hour before that.
	FirstSeen, LastSeen time.Time
	// Assignee names the person who has it.
	Assignee string
	// Rising makes the issue escalating.
	Rising bool
	// Usual is the count of each earlier day of its life: Events, or a tenth of that if Rising.
	Usual int
	// Event is in the API's shape or an SDK's. Without one the issue's events have expired.
	Event json.RawMessage
	// LastCommit and Ref are what the team has told Sentry of the release of an SDK's Event.
	LastCommit, Ref string
	// Spans and Logs, oldest first, are those of the trace that Event names.
	Spans    []Span
	Logs     []string
	Feedback []Feedback
}

type project struct {
	id, slug string
	issues   int
}

type record struct {
	Issue
	project  *project
	resolved bool
	// event is in the API's shape, or nil.
	event object
	tags  map[string]string
	// earlier is the issue as it was before it last happened.
	earlier *record
}

// AddProject adds a project with no issues, unless it is there.
func (s *Server) AddProject(slug string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.ensureProject(slug)
}

func (s *Server) ensureProject(slug string) *project {
	for _, known := range s.projects {
		if known.slug == slug {
			return known
		}
	}
	added := &project{id: strconv.Itoa(len(s.projects) + 41), slug: slug}
	s.projects = append(s.projects, added)
	return added
}

// Add adds an unresolved issue, and its project if that is new, and returns it
// filled in. An issue with a known ID replaces the old one, as when it happens
// again. Add panics if Event is not a JSON object.
func (s *Server) Add(projectSlug string, issue Issue) Issue {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	added := &record{Issue: issue, project: s.ensureProject(projectSlug)}
	for next := 1001 + s.added; added.ID == ""; next++ {
		if s.byID[strconv.Itoa(next)] == nil {
			added.ID = strconv.Itoa(next)
		}
	}
	old := s.byID[added.ID]
	if old != nil {
		added.ShortID, added.FirstSeen = cmp.Or(added.ShortID, old.ShortID), cmp.Or(added.FirstSeen, old.FirstSeen)
	} else {
		added.project.issues++
		s.added++
	}
	added.fillIn(s.now())
	s.environments[added.Environment] = true
	if old != nil {
		added.earlier = new(*old)
		*old = *added
	} else {
		s.byID[added.ID] = added
		s.issues = append(s.issues, added)
	}
	return added.Issue
}

func (r *record) fillIn(now time.Time) {
	r.ShortID = cmp.Or(r.ShortID, strings.ToUpper(r.project.slug)+"-"+base32(r.project.issues))
	r.LastSeen = cmp.Or(r.LastSeen, now.Add(-time.Minute)).UTC()
	r.FirstSeen = cmp.Or(r.FirstSeen, r.LastSeen.Add(-time.Hour)).UTC()
	r.Events = max(r.Events, 1)
	if r.Rising {
		r.Usual = cmp.Or(r.Usual, r.Events/10)
	} else {
		r.Usual = cmp.Or(r.Usual, r.Events)
	}
	if r.Event != nil {
		r.event = apiEvent(r.Event, r.LastSeen)
	}
	if release := asObject(r.event["release"]); r.LastCommit != "" {
		release["lastCommit"] = object{"id": r.LastCommit}
	}
	if release := asObject(r.event["release"]); r.Ref != "" {
		release["ref"] = r.Ref
	}
	r.tags = map[string]string{}
	for _, tag := range r.event.objects("tags") {
		r.tags[tag.text("key")] = tag.text("value")
	}
	r.Title = cmp.Or(r.Title, r.event.text("title"), "<unknown>")
	r.Culprit = cmp.Or(r.Culprit, r.event.text("culprit"))
	r.Category = cmp.Or(r.Category, "error")
	r.Level = cmp.Or(r.Level, r.tags["level"], "error")
	r.Environment = cmp.Or(r.Environment, r.tags["environment"], "production")
	r.tags["level"], r.tags["environment"] = r.Level, r.Environment
}

// base32 writes a short id's counter, in Crockford's alphabet.
func base32(n int) string {
	digit := string("0123456789ABCDEFGHJKMNPQRSTVWXYZ"[n%32])
	if n < 32 {
		return digit
	}
	return base32(n/32) + digit
}

// Resolve marks the issue with a numeric id resolved. It panics if there is none.
func (s *Server) Resolve(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byID[id] == nil {
		panic(fmt.Sprintf("the Sentry stand-in has no issue %q", id))
	}
	s.byID[id].resolved = true
}

// Delete removes an issue and its events.
func (s *Server) Delete(id string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.remove(id)
}

// Merge removes an issue, and has its id lead to another, as Sentry does. Its events are not moved.
func (s *Server) Merge(id, into string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.remove(id)
	s.byID[id] = s.byID[into]
}

func (s *Server) remove(id string) {
	s.issues = slices.DeleteFunc(s.issues, func(issue *record) bool { return issue.ID == id })
	delete(s.byID, id)
}

// RenameProject changes a project's slug, and with it its issues' short ids.
func (s *Server) RenameProject(from, to string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	renamed := s.ensureProject(from)
	renamed.slug = to
	for _, issue := range s.issues {
		if issue.project == renamed {
			issue.ShortID = strings.ToUpper(to) + "-" + issue.ShortID[strings.LastIndex(issue.ShortID, "-")+1:]
		}
	}
}
