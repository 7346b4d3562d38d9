// Package gitlab stands in for a GitLab server: the part of the API that autofixd
// uses, and git over HTTP on bare repositories in a folder.
//
// It refuses what GitLab refuses, and also any parameter that it does not
// implement, which GitLab would ignore. To inject faults, wrap the handler. A
// user has one role in all projects.
package gitlab

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
)

const (
	defaultBranch = "main"
	groupID       = 7
	requestLimit  = 256 << 20
)

// Server is an http.Handler. All of its methods are safe for concurrent use.
type Server struct {
	dir    string
	routes *http.ServeMux

	mu        sync.Mutex
	now       func() time.Time
	token     string
	access    Access
	bot       *user
	users     []*user
	projects  []*project
	lastID    int64
	branchLag int
	hazards   []Hazard
}

// Access is what the token may do.
type Access struct {
	Role   Role
	Scopes []string
	// Expires is zero for a token that does not.
	Expires time.Time
	// FineGrained means that the token has no right to describe itself.
	FineGrained bool
}

// Features are the settings of a project.
type Features struct {
	Archived, IssuesOff, MergeRequestsOff, Public bool
}

// New returns a server that keeps its repositories in dir. The token belongs to a
// group's bot and has the Developer role and the scopes api and write_repository.
func New(dir, token string) *Server {
	s := &Server{dir: dir, now: time.Now, lastID: 1000, routes: http.NewServeMux()}
	s.RotateBot(token)
	s.routeAPI()
	s.routeFollowing()
	s.route("/", s.serveGit)
	return s
}

// AddProject makes an empty project, such as "acme/shop", whose default branch is
// main, and returns its bare repository. Once main exists it is protected.
func (s *Server) AddProject(path string) (bareRepoDir string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !strings.Contains(path, "/") || !filepath.IsLocal(path) {
		return "", fmt.Errorf("%q is not a project's path", path)
	}
	dir := filepath.Join(s.dir, filepath.FromSlash(path)+".git")
	_, err = git.PlainInitWithOptions(dir, &git.PlainInitOptions{
		Bare: true, InitOptions: git.InitOptions{DefaultBranch: plumbing.NewBranchReferenceName(defaultBranch)},
	})
	if err != nil {
		return "", fmt.Errorf("making %s: %w", dir, err)
	}
	s.projects = append(s.projects, &project{
		id: s.nextID(), path: path, dir: dir,
		history: history{}, lag: map[string]int{}, closes: map[string][]string{}, lfs: map[string]string{},
	})
	return dir, nil
}

// SetClock replaces the real time. now must not call the server.
func (s *Server) SetClock(now func() time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = now
}

// SetBranchLag makes a branch "not exist" for that many tries at a merge request
// after each push.
func (s *Server) SetBranchLag(tries int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.branchLag = tries
}

// SetAccess changes what the token may do.
func (s *Server) SetAccess(access Access) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.access, s.bot.role = access, access.Role
}

// SetFeatures changes a project's settings.
func (s *Server) SetFeatures(path string, features Features) error {
	return s.inProject(path, func(p *project) error { p.Features = features; return nil })
}

// Protect lets only a Maintainer create a branch or push to it.
func (s *Server) Protect(path, branch string) error {
	return s.inProject(path, func(p *project) error { p.protected = append(p.protected, branch); return nil })
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

type reply struct {
	status int
	header http.Header
	body   []byte
}

// route reads and writes outside the lock, so a slow client holds up no other.
func (s *Server) route(pattern string, handle func(*http.Request) reply) {
	locked := func(r *http.Request) (reply, time.Time) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return handle(r), s.now()
	}
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, requestLimit))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r = r.Clone(r.Context())
		r.Body = io.NopCloser(bytes.NewReader(body))
		answer, now := locked(r)
		maps.Copy(w.Header(), answer.header)
		w.Header().Set("Date", now.UTC().Format(http.TimeFormat))
		w.WriteHeader(answer.status)
		_, _ = w.Write(answer.body)
	})
}

func typed(status int, contentType string, body []byte) reply {
	return reply{status, http.Header{"Content-Type": {contentType}}, body}
}

func jsonReply[T any](status int, value T) reply {
	body, err := json.Marshal(value)
	if err != nil {
		return plain(http.StatusInternalServerError, err.Error())
	}
	return typed(status, "application/json", body)
}

func plain(status int, text string) reply { return typed(status, "text/plain", []byte(text)) }

func (s *Server) expired() bool {
	return !s.access.Expires.IsZero() && !s.now().Before(s.access.Expires)
}

func (s *Server) hasScope(anyOf ...string) bool {
	return slices.ContainsFunc(anyOf, func(scope string) bool { return slices.Contains(s.access.Scopes, scope) })
}

// nextID keeps ids apart from the numbers that issues are addressed by.
func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

func (s *Server) findProject(pathOrID string) *project {
	for _, p := range s.projects {
		if strings.EqualFold(p.path, pathOrID) || fmt.Sprint(p.id) == pathOrID {
			return p
		}
	}
	return nil
}

func (s *Server) inProject(path string, do func(*project) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.findProject(path)
	if p == nil {
		return fmt.Errorf("no project %s", path)
	}
	return do(p)
}
