package vcs

import (
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"autofixd/internal/system/remote"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

const token = "glpat-not-a-real-token"

// server is git's own HTTP backend in front of a project, asking for the token.
type server struct {
	url string
	// meddle, once stored, sees each request in the backend's place.
	meddle atomic.Pointer[meddler]
	pushes atomic.Int32
}

type meddler func(w http.ResponseWriter, r *http.Request, backend http.Handler)

// serve also points the project's mirror at the server.
func serve(t *testing.T, p *project) *server {
	t.Helper()
	program, err := exec.LookPath("git")
	expect.NoError(t, err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Root: "/shop.git", Stderr: io.Discard,
		Env: append(gitEnv(), "GIT_PROJECT_ROOT="+p.repo, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=bot")}
	s := &server{}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isPush(r) {
			s.pushes.Add(1)
		}
		switch user, password, _ := r.BasicAuth(); {
		case user == "" || password != token:
			http.Error(w, "Access denied for "+password, http.StatusUnauthorized)
		case strings.HasPrefix(r.URL.Path, "/shop/"):
			http.Redirect(w, r, strings.Replace(r.URL.RequestURI(), "/shop/", "/shop.git/", 1), http.StatusMovedPermanently)
		case !strings.HasPrefix(r.URL.Path, "/shop.git/"):
			http.NotFound(w, r)
		case s.meddle.Load() != nil:
			(*s.meddle.Load())(w, r, backend)
		default:
			backend.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(listener.Close)
	s.url = listener.URL + "/shop.git"
	p.open(withToken(s.url, token))
	return s
}

func withToken(url, value string) Remote {
	return Remote{URL: url, Token: redact.NewSecret("GITLAB_TOKEN", value), Retry: remote.Policy{Tries: 3}}
}

func isPush(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/git-receive-pack") }

func isDownload(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/git-upload-pack") }

func (s *server) always(meddle meddler) { s.meddle.Store(&meddle) }

// once meddles with the first request that matches.
func (s *server) once(matches func(*http.Request) bool, meddle meddler) {
	var done atomic.Bool
	s.always(func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		if matches(r) && !done.Swap(true) {
			meddle(w, r, backend)
		} else {
			backend.ServeHTTP(w, r)
		}
	})
}

func answer(status int) meddler {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { http.Error(w, "no", status) }
}

// overBoth runs a test against a remote that is a folder, and one over HTTP.
func overBoth(t *testing.T, first files, test func(t *testing.T, p *project)) {
	t.Parallel()
	t.Run("folder", func(t *testing.T) { test(t, newProject(t, t.TempDir(), first)) })
	t.Run("http", func(t *testing.T) {
		p := newProject(t, t.TempDir(), first)
		serve(t, p)
		p.fetch()
		test(t, p)
	})
}
