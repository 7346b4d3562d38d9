// Package github stands in for one repository on a GitHub Enterprise server: the
// part of the API that autofixd and a team's people use, and git over HTTP.
//
// It refuses what GitHub refuses, and also any parameter that it does not
// implement, which GitHub would ignore. To inject faults, wrap the handler.
package github

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"autofixd/internal/standin/gitlab"
)

const (
	repoPath = Owner + "/shop"
	repoID   = 4200
	apiRoot  = "/api/v3"
	gitToken = "token-of-the-git-server"
)

// Server is an http.Handler. All of its methods are safe for concurrent use.
type Server struct {
	// git is GitLab's stand-in, since the protocol is the same.
	git    *gitlab.Server
	routes *http.ServeMux

	mu      sync.Mutex
	options Options
	repo    repositoryJSON
	posts   []*postJSON
	// comments are by the number of their post.
	comments map[int][]commentJSON
	labels   []string
	rules    []ruleJSON
	lastID   int64
	following
}

// Options are the settings of the repository and of the bot's token, which by
// default is fine-grained and has every right that autofixd needs.
type Options struct {
	// Scopes make the token a classic one.
	Scopes []string
	// Lacks is the one of "contents", "issues" and "pulls" that the token may only read.
	Lacks   string
	Expires time.Time
	// Hidden are those of "actions", "checks" and "statuses" that it may not read.
	Hidden []string
	// App makes the token an installation's, as a workflow has.
	App                 bool
	Protected, NoDrafts bool
}

// New returns a server that keeps its repository, private and empty, in dir.
func New(dir string) (*Server, error) {
	s := &Server{git: gitlab.New(dir, gitToken), routes: http.NewServeMux(), comments: map[int][]commentJSON{}}
	s.repo = repositoryJSON{ID: repoID, Owner: account(Owner), DefaultBranch: "main", Private: true, HasIssues: true}
	s.routeAPI()
	s.routeFollowing()
	s.routes.HandleFunc("/", s.serveGit)
	_, err := s.git.AddProject(repoPath)
	return s, err
}

// Team returns the people of a server that is served at address.
func (s *Server) Team(address string) Team {
	person := func(name string) Person { return Person{address + apiRoot, tokenPrefix + name} }
	return Team{
		address + "/" + repoPath + ".git", repoPath, person(Owner), person(Bot), person(Colleague), person(Stranger),
	}
}

// Set replaces the options.
func (s *Server) Set(options Options) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options = options
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.routes.ServeHTTP(w, r) }

func (s *Server) serveGit(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, token, _ := r.BasicAuth(); mayWrite(holder(token)) {
		access := gitlab.Access{Role: gitlab.Developer, Scopes: []string{"api"}}
		if holder(token) == Owner {
			access.Role = gitlab.Maintainer // who alone may push to main
		}
		s.git.SetAccess(access)
		r = r.Clone(r.Context())
		r.SetBasicAuth("git", gitToken)
	}
	s.git.ServeHTTP(w, r)
}

const tokenPrefix = "a-token-for-tests-held-by-"

func people() []string { return []string{Owner, Bot, Colleague, Stranger} }

// holder is empty for an unknown token.
func holder(token string) string {
	if name, ok := strings.CutPrefix(token, tokenPrefix); ok && slices.Contains(people(), name) {
		return name
	}
	return ""
}

func mayWrite(name string) bool { return name == Owner || name == Bot || name == Colleague }

// request is an API request, who sent it, and the post that its path names.
type request struct {
	*http.Request
	by   string
	post *postJSON
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func answer[T any](status int, value T) reply {
	body, _ := json.Marshal(value)
	return reply{status, http.Header{}, body}
}

func refuse(status int, message string, details ...detailJSON) reply {
	return answer(status, refusalJSON{message, details})
}

func invalid(detail detailJSON) reply {
	return refuse(http.StatusUnprocessableEntity, "Validation Failed", detail)
}

func notFound() reply { return refuse(http.StatusNotFound, "Not Found") }

// route serves a pattern. right is what the bot's token needs in order to write there.
func (s *Server) route(pattern, right string, handle func(request) reply) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		by := holder(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		if by == Bot && s.options.Scopes != nil {
			w.Header().Set("X-OAuth-Scopes", strings.Join(s.options.Scopes, ", "))
		}
		if by == Bot && !s.options.Expires.IsZero() {
			w.Header().Set("GitHub-Authentication-Token-Expiration",
				s.options.Expires.UTC().Format("2006-01-02 15:04:05 MST"))
		}
		result := s.admit(request{Request: r, by: by}, right, handle)
		maps.Copy(w.Header(), result.header)
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(result.status)
		_, _ = w.Write(result.body)
	})
}

func (s *Server) admit(r request, right string, handle func(request) reply) reply {
	writes, inRepo := r.Method != http.MethodGet && right != "graphql", strings.Contains(r.Pattern, "/repos/")
	switch {
	case r.UserAgent() == "":
		return refuse(http.StatusForbidden, "Request forbidden by administrative rules.")
	case r.by == "":
		return refuse(http.StatusUnauthorized, "Bad credentials")
	case r.by == Bot && s.options.App && !inRepo:
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	case inRepo && s.repo.Private && !mayWrite(r.by):
		return notFound()
	case writes && r.by != Owner && right == forPeople:
		return refuse(http.StatusForbidden, "this stand-in lets only the owner edit, close or merge")
	case writes && r.by == Bot && s.options.Lacks == right:
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
	case writes && s.repo.Archived:
		return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
	}
	if number := r.PathValue("number"); number != "" {
		r.post = s.numbered(number)
		if r.post == nil || strings.Contains(r.Pattern, "/pulls/") && r.post.Head == nil {
			return notFound()
		}
	}
	return handle(r)
}
