package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/bugsink"
	"autofixd/internal/standin/gitea"
	"autofixd/internal/standin/github"
	"autofixd/internal/standin/loopback"
	"autofixd/internal/standin/model"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func webShop() map[string]string {
	return map[string]string{
		"basket.py": "def average(prices: list[int]) -> int:\n    return sum(prices) // len(prices)\n",
		"test_basket.py": "import unittest\nfrom basket import average\n\n\nclass Basket(unittest.TestCase):\n" +
			"    def test_two(self):\n        self.assertEqual(average([1, 3]), 2)\n",
		"serve.py": `import sys
import django, sentry_sdk
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpRequest, HttpResponse
from django.urls import path
from wsgiref.simple_server import make_server
from basket import average


def show(request: HttpRequest) -> HttpResponse:
    return HttpResponse(str(average([int(price) for price in request.GET.getlist("price")])))


sentry_sdk.init(environment="production", auto_session_tracking=False)
settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"], SECRET_KEY="for-tests")
urlpatterns = [path("average", show)]
make_server("127.0.0.1", int(sys.argv[1]), get_wsgi_application()).serve_forever()
`,
	}
}

// realWorld has a web application that has crashed, a real Bugsink that was told so, and a real Gitea.
type realWorld struct {
	*world
	tracker bugsink.Server
	forge   github.Team
}

func newRealWorld(t *testing.T) *realWorld {
	program := os.Getenv(gitea.Variable)
	if program == "" {
		testenv.Missing(t, gitea.Variable+" does not name a Gitea server; .ci/gitea installs one")
	}
	w := &realWorld{tracker: bugsink.Start(t), world: newConfinedWorld(t)}
	server := must.Get(gitea.Start(program))
	t.Cleanup(server.Stop)
	w.forge = must.Get(server.AddRepository())
	w.unset("SENTRY_AUTH_TOKEN")
	w.env = append(w.env, "GITEA_TOKEN="+w.forge.Bot.Token, "SENTRY_AUTH_TOKEN="+bugsink.Token)
	w.commit("main", webShop())
	must.Do(w.forge.Push(w.repo))
	w.crash(w.deploy("old"), 1)
	return w
}

func (w *realWorld) configure(top string) {
	w.write("autofixd.yaml", fmt.Sprintf(`%s
confirm_after: 1s
projects:
  - name: shop
    sentry: {kind: bugsink, url: %q, project: shop, environment: production, note: true}
    repo: %s
    forge: gitea
    test: python3 -m unittest
`, top, w.tracker.URL, w.forge.Repo))
}

// deploy starts what the forge has on main, and returns the address of its one page.
func (w *realWorld) deploy(folder string) string {
	gitOutput(w.dir, "clone", w.forge.Clone(), folder)
	port := loopback.FreePort()
	app := exec.Command(w.tracker.Python, "serve.py", fmt.Sprint(port))
	app.Dir = w.path(folder)
	app.Env = []string{"SENTRY_DSN=" + w.tracker.DSN(1), "SENTRY_RELEASE=" + strings.TrimSpace(gitOutput(app.Dir, "rev-parse", "HEAD"))}
	page := loopback.Local(port) + "/average"
	loopback.Serve(w.t, app, page+"?price=1")
	return page
}

func visit(page string) string {
	reply, err := http.Get(page)
	must.Do(err)
	defer reply.Body.Close()
	return fmt.Sprint(reply.StatusCode, " ", string(must.Get(io.ReadAll(reply.Body))))
}

// crash returns once the SDK has sent the event.
func (w *realWorld) crash(page string, events int) {
	expect.Text(w.t, visit(page), "500 ")
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		if strings.Contains(w.tracker.Do(http.MethodGet, "/issues/?project=1"), fmt.Sprintf(`"digested_event_count":%d,`, events)) {
			return
		}
		if time.Now().After(deadline) {
			w.t.Fatal("Bugsink has not got the event")
		}
	}
}

func TestANightWhereAllButTheModelIsReal(t *testing.T) {
	t.Parallel()
	w := newRealWorld(t)
	w.configure(fmt.Sprintf("model: {url: %q}", w.modelURL+"/v1"))
	expect.Text(t, findings(w.exec("doctor").wantCode(exitOK)), "shop has 1 unresolved error in production", "maps to basket.py:2")
	w.setScript(script{fix: rounds(
		model.WriteFile("test_empty.py", "import unittest\nfrom basket import average\n\n\nclass Empty(unittest.TestCase):\n"+
			"    def test_none(self):\n        self.assertEqual(average([]), 0)\n").And(
			model.EditFile("basket.py", "len(prices)", "max(len(prices), 1)")))})
	old := w.deploy("still-old")

	attempt := wantOutcomes(t, w.run(), "SHOP-1 ready").Attempts[0]
	expect.Text(t, w.requests("")[0].Task, "ZeroDivisionError", "basket.py:2", "prices = []")
	expect.Text(t, must.Get(w.forge.See("/pulls/2")).Body, "**Ready: proven.**", "Fixes SHOP-1", w.tracker.URL+"/issues/issue/")
	expect.Text(t, w.tracker.Do(http.MethodGet, "/issue-history/?issue=SHOP-1"), attempt.MergeRequestURL)

	// Gitea works out a while later that a new pull request can be merged.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(200 * time.Millisecond) {
		_, err := w.forge.Owner.Do(http.MethodPost, w.forge.In("/pulls/2/merge"), `{"Do":"merge"}`)
		if err == nil || time.Now().After(deadline) {
			expect.NoError(t, err)
			break
		}
	}
	expect.Equal(t, "the fixed application", visit(w.deploy("new")), "200 0")
	w.crash(old, 2) // a server that has not been updated says nothing against the fix
	time.Sleep(2 * time.Second)
	w.loseData()
	expect.Text(t, w.run("--follow-up").Summary, "Gone     Return the right word")
	expect.Text(t, fmt.Sprint(must.Get(w.forge.Comments(1))), goneNote)
}

func TestInitFindsTheProjectOnARealBugsink(t *testing.T) {
	t.Parallel()
	tracker, w := bugsink.Start(t), newcomer(t, "https://gitlab.com/acme/shop.git", webShop())
	w.unset("SENTRY_AUTH_TOKEN")
	w.unset("SENTRY_URL")
	w.env = append(w.env, "SENTRY_AUTH_TOKEN="+bugsink.Token, "SENTRY_DSN="+tracker.DSN(2))
	from := w.initialised("--bugsink").Sentry
	expect.Equal(t, "the source", []string{string(from.Kind), from.URL, from.Project}, []string{"bugsink", tracker.URL, "other"})
}
