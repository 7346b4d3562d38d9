// Package sentry is a stand-in for the part of Sentry's web API that reads
// issues and takes notes, and for GlitchTip's. It refuses what the real
// servers refuse.
package sentry

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// OrgID is the numeric id of the stand-in's one organisation.
const OrgID = "4500"

const inOrg = "/api/0/organizations/{org}/"

// Server is an http.Handler, and safe for concurrent use.
type Server struct {
	org, token string
	routes     *http.ServeMux

	mutex        sync.Mutex
	now          func() time.Time
	scopes       []string
	requests     int
	projects     []*project
	issues       []*record
	added        int
	byID         map[string]*record
	environments map[string]bool
	notes        map[string][]note
	releases     []string
}

// New returns a server with one organisation and no project. Its one token has
// the scopes org:read and event:read.
func New(org, token string) *Server {
	s := newServer(org, token, "org:read", "event:read")
	s.route("", "org:read", s.showOrganization)
	s.route("projects/", "org:read", s.listProjects)
	s.route("issues/", "event:read", s.listIssues)
	s.route("issues/{id}/", "event:read", s.showIssue)
	s.route("issues/{id}/events/latest/", "event:read", s.showLatestEvent)
	s.route("issues/{id}/events/", "event:read", s.listEvents)
	s.route("issues/{id}/events/{event}/", "event:read", s.showEvent)
	s.route("shortids/{id}/", "event:read", s.showShortID)
	s.route("issues/{id}/notes/", "event:read", s.listNotes)
	s.handle("POST "+inOrg+"issues/{id}/notes/", "event:write", s.postNote)
	s.routeSurroundings()
	return s
}

func newServer(org, token string, scopes ...string) *Server {
	return &Server{
		org: org, token: token, routes: http.NewServeMux(), now: time.Now, scopes: scopes,
		byID: map[string]*record{}, environments: map[string]bool{"production": true}, notes: map[string][]note{},
	}
}

// SetClock replaces the real time.
func (s *Server) SetClock(now func() time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.now = now
}

// SetScopes replaces the token's scopes.
func (s *Server) SetScopes(scopes ...string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.scopes = scopes
}

// Requests counts the requests so far, refused ones too.
func (s *Server) Requests() int {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.requests
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	switch {
	case !strings.HasPrefix(r.URL.Path, "/api/0/"):
		// Every other path belongs to the web interface.
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write([]byte("<!DOCTYPE html>\n<title>Sentry stand-in</title>\n<p>This stand-in for Sentry has an " +
			"API and no pages.</p>\n"))
	case !strings.HasSuffix(r.URL.Path, "/"):
		refuse(w, http.StatusNotFound, "Route not found, did you forget a trailing slash?")
	default:
		s.routes.ServeHTTP(w, r)
	}
}

func (s *Server) route(path, scope string, serve http.HandlerFunc) {
	s.handle("GET "+inOrg+path, scope, serve)
}

func (s *Server) handle(pattern, scope string, serve http.HandlerFunc) {
	s.routes.HandleFunc(pattern+"{$}", func(w http.ResponseWriter, r *http.Request) {
		token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch org := r.PathValue("org"); {
		case !bearer:
			refuse(w, http.StatusUnauthorized, "Authentication credentials were not provided.")
		case token != s.token:
			refuse(w, http.StatusUnauthorized, "Invalid token")
		case strings.HasPrefix(token, "sntrys_") || !slices.Contains(s.scopes, scope):
			forbid(w)
		case org != "" && org != s.org && org != OrgID:
			notFound(w)
		default:
			serve(w, r)
		}
	})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, status int, detail string) {
	answer(w, status, object{"detail": detail})
}

func forbid(w http.ResponseWriter) {
	refuse(w, http.StatusForbidden, "You do not have permission to perform this action.")
}

func notFound(w http.ResponseWriter) {
	refuse(w, http.StatusNotFound, "The requested resource does not exist")
}

// origin is the address under which the request reached the server.
func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}
