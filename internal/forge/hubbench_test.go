package forge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/hub"
	"autofixd/internal/standin/gitea"
	"autofixd/internal/standin/github"
	"autofixd/internal/system/remote"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

// realGitea is started by the first test that needs it.
var realGitea struct {
	start  sync.Once
	server *gitea.Server
	err    error
}

func TestMain(m *testing.M) {
	code := m.Run()
	if realGitea.server != nil {
		realGitea.server.Stop()
	}
	os.Exit(code)
}

// hubBench is a repository on GitHub's stand-in or on a real Gitea.
type hubBench struct {
	github.Team
	t        *testing.T
	settings *forge.Settings
	open     func(forge.Settings) (*hub.Forge, error)
	// standin is nil on Gitea.
	standin *github.Server
	// front stands between autofixd and the API once it is set.
	front atomic.Pointer[interceptor]
}

type interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

func onGitHub(t *testing.T) *hubBench {
	server, err := github.New(t.TempDir())
	expect.NoError(t, err)
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	return (&hubBench{Team: server.Team(web.URL), t: t, open: hub.NewGitHub, standin: server}).prepare()
}

func onGitea(t *testing.T) *hubBench {
	program := os.Getenv(gitea.Variable)
	if program == "" {
		testenv.Missing(t, gitea.Variable+" does not name a Gitea server; .ci/gitea installs one")
	}
	realGitea.start.Do(func() { realGitea.server, realGitea.err = gitea.Start(program) })
	expect.NoError(t, realGitea.err)
	team, err := realGitea.server.AddRepository()
	expect.NoError(t, err)
	return (&hubBench{Team: team, t: t, open: hub.NewGitea}).prepare()
}

func onEachHub(t *testing.T, test func(*testing.T, *hubBench)) {
	t.Run("github", func(t *testing.T) { test(t, onGitHub(t)) })
	t.Run("gitea", func(t *testing.T) { test(t, onGitea(t)) })
}

func (h *hubBench) prepare() *hubBench {
	_, branches := gitlabWithBranches(h.t)
	expect.NoError(h.t, h.Push(branches))
	api, err := url.Parse(h.Bot.Root)
	expect.NoError(h.t, err)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: api.Scheme, Host: api.Host})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host = api.Host; h.front.Load() == nil {
			proxy.ServeHTTP(w, r)
		} else {
			(*h.front.Load())(w, r, proxy)
		}
	}))
	h.t.Cleanup(front.Close)
	h.settings = &forge.Settings{Repo: h.Repo, APIURL: front.URL, Retry: remote.Policy{Tries: 3, FirstPause: time.Millisecond, LongestPause: 10 * time.Millisecond}}
	h.actAs(h.Bot)
	return h
}

func (h *hubBench) actAs(person github.Person) {
	h.settings.Token = redact.NewSecret("SHOP_TOKEN", person.Token)
}

func (h *hubBench) intercept(front interceptor) { h.front.Store(&front) }

func (h *hubBench) connect() forge.Forge {
	client, err := h.open(*h.settings)
	expect.NoError(h.t, err)
	return client
}

func (h *hubBench) do(person github.Person, method, path, form string) []byte {
	h.t.Helper()
	reply, err := person.Do(method, h.In(path), form)
	expect.NoError(h.t, err)
	return reply
}

func (h *hubBench) see(kind string, number int) github.Seen {
	seen, err := h.See(fmt.Sprintf("/%s/%d", kind, number))
	expect.NoError(h.t, err)
	return seen
}

func (h *hubBench) notes(number int) (bodies []string) {
	comments, err := h.Comments(number)
	expect.NoError(h.t, err)
	for _, comment := range comments {
		bodies = append(bodies, comment.Body)
	}
	return bodies
}

func (h *hubBench) labels(number int) (names []string) {
	for _, label := range h.see("issues", number).Labels {
		names = append(names, label.Name)
	}
	return names
}

func (h *hubBench) relabel(number int, labels ...string) {
	for _, name := range labels {
		if h.standin == nil && name != forge.Label {
			h.do(h.Owner, http.MethodPost, "/labels", fmt.Sprintf(`{"name":%q,"color":"#ff0000"}`, name))
		}
	}
	h.do(h.Owner, http.MethodPut, fmt.Sprintf("/issues/%d/labels", number), `{"labels":`+strings.ReplaceAll(fmt.Sprintf("%q", labels), `" "`, `","`)+"}")
}

func (h *hubBench) close(number int) {
	h.do(h.Owner, http.MethodPatch, fmt.Sprint("/issues/", number), `{"state":"closed"}`)
}

// merge waits, since Gitea first looks for conflicts in the background.
func (h *hubBench) merge(number int) {
	method := http.MethodPut
	if h.standin == nil {
		method = http.MethodPost
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(300 * time.Millisecond) {
		_, err := h.Owner.Do(method, h.In(fmt.Sprintf("/pulls/%d/merge", number)), `{"Do":"merge","delete_branch_after_merge":true}`)
		if err == nil || time.Now().After(deadline) {
			expect.NoError(h.t, err)
			return
		}
	}
}

func (h *hubBench) bench() bench {
	b := bench{
		connect: h.connect, settings: h.settings, closeIssue: h.close, notes: h.notes, labels: h.labels, issueLabels: h.labels, relabel: h.relabel,
		comments: func(issue int) int { return len(h.notes(issue)) },
		settle: func(number int, state forge.State) {
			if state == forge.Merged {
				h.merge(number)
			} else {
				h.close(number)
			}
		},
		makePublic: func() { h.do(h.Owner, http.MethodPatch, "", `{"private":false}`) },
		paste: func(number int, body string) {
			h.do(h.Stranger, http.MethodPost, "/issues", fmt.Sprintf(`{"title":"Mine","body":%q}`, body))
			h.do(h.Stranger, http.MethodPost, fmt.Sprintf("/issues/%d/comments", number), fmt.Sprintf(`{"body":%q}`, body))
		},
		sharesNumbers: true,
	}
	if h.standin == nil {
		b.draftPrefix = "WIP: "
	}
	return b
}
