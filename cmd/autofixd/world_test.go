package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"autofixd/internal/sandbox"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/must"
	"autofixd/internal/workspace"
)

const (
	sentryToken = "sntryu_test-token-for-sentry"
	gitlabToken = "test-token-for-the-forge"
	modelKey    = "test-key-for-the-model"
	shopPath    = "acme/web/shop"
)

// The sample project is shell scripts, which need no toolchain and run at once.
const runTests = `status=0
{
  echo '<testsuite>'
  for test in tests/*_test.sh; do
    if output=$(sh "$test" 2>&1); then
      echo "<testcase name='$test' file='$test'/>"
    else
      status=1
      echo "<testcase name='$test' file='$test'><failure>$output</failure></testcase>"
    fi
  done
  echo '</testsuite>'
} > report.xml
exit $status
`

func maintainer() gitlab.Person {
	return gitlab.Person{Username: "maintainer", Role: gitlab.Maintainer}
}

// world is a team's outside services, its repository and its config.
type world struct {
	t      testing.TB
	dir    string
	sentry *sentry.Server
	gitlab *gitlab.Server
	model  *model.Server
	// repo is the bare repository behind gitlabURL.
	repo, sentryURL, gitlabURL, modelURL string
	env                                  []string
	// apart gives each command a process of its own, for what belongs to a process: its folder,
	// HOME, PATH and proxy. confined runs the project's commands in the real sandbox. Both cost
	// time, so they hold only where a test asks, or when all tests are run in full.
	apart, confined bool
	// binary is the program that a process of its own runs.
	binary string

	mu        sync.Mutex
	script    script
	intercept interceptor
}

// interceptor stands in front of every service. It calls next to let a request through.
type interceptor func(w http.ResponseWriter, r *http.Request, next http.Handler)

func newWorld(t testing.TB) *world {
	t.Helper()
	w := &world{
		t: t, dir: t.TempDir(), apart: testenv.All(), confined: testenv.All(), binary: os.Getenv(binaryVariable),
	}
	w.sentry, w.gitlab = sentry.New("acme", sentryToken), gitlab.New(t.TempDir(), gitlabToken)
	t.Cleanup(func() { _ = workspace.Remove(w.path("work")) })
	w.model = model.New(modelKey, func(request model.Request) model.Reply {
		w.mu.Lock()
		current := w.script
		w.mu.Unlock()
		return current.reply(request)
	})
	w.sentryURL, w.gitlabURL, w.modelURL = w.serve(w.sentry), w.serve(w.gitlab), w.serve(w.model)
	// A short PATH, since a root daemon searches every toolchain on it in each run.
	w.env = []string{"PATH=" + filepath.Dir(must.Get(exec.LookPath("git"))) + ":/usr/bin:/bin", "HOME=" + w.dir,
		"SENTRY_AUTH_TOKEN=" + sentryToken, "GITLAB_TOKEN=" + gitlabToken, "XAI_API_KEY=" + modelKey}
	w.sentry.AddProject("shop")
	w.repo = must.Get(w.gitlab.AddProject(shopPath))
	w.commit("main", map[string]string{
		"run-tests.sh":         runTests,
		"lint.sh":              "for file in lib/*.sh; do sh -n $file || exit 1; done\n",
		"lib/greet.sh":         "greet() { echo hello; }\n",
		"tests/greet_test.sh":  ". lib/greet.sh\n[ \"$(greet)\" = hello ]\n",
		"AGENTS.md":            "Keep every function on one line.\n",
		"skills/shop/SKILL.md": "---\nname: shop\ndescription: How the shop works.\n---\nRead lib/.\n",
	})
	w.configure("", "")
	return w
}

// newConfinedWorld is for a test of what the sandbox does.
func newConfinedWorld(t testing.TB) *world {
	t.Helper()
	return newWorld(t).confine()
}

// confine holds for each config that is written from now on.
func (w *world) confine() *world {
	w.t.Helper()
	if _, err := sandbox.Probe(w.t.Context(), sandbox.ModeAuto); err != nil {
		testenv.Missing(w.t, err.Error())
	}
	w.apart, w.confined = true, true
	w.configure("", "")
	return w
}

func (w *world) sandboxKey() string {
	if w.confined {
		return "sandbox: {mode: auto}"
	}
	return "sandbox: {mode: none}"
}

func (w *world) loseData() { must.Do(os.RemoveAll(w.path("data"))) }

// useToolchains is for a project that needs more than a shell.
func (w *world) useToolchains() { w.apart, w.env = true, append(w.env, "PATH="+os.Getenv("PATH")) }

func (w *world) serve(handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.mu.Lock()
		intercept := w.intercept
		w.mu.Unlock()
		if intercept == nil {
			handler.ServeHTTP(rw, r)
		} else {
			intercept(rw, r, handler)
		}
	}))
	w.t.Cleanup(server.Close)
	return server.URL
}

func (w *world) setScript(s script) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.script = s
}

func (w *world) setInterceptor(i interceptor) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.intercept = i
}

// configure writes the config with more top-level keys, and more for the project.
func (w *world) configure(top, project string) {
	w.write("autofixd.yaml", fmt.Sprintf("model: {url: %q}\n%s\nprojects:\n%s", w.modelURL+"/v1", top, w.project("shop", project)))
}

// project is an entry of the config's projects. Its keys replace the usual ones.
func (w *world) project(name, keys string) string {
	lines := strings.Split(strings.TrimSpace(keys), "\n")
	for _, usual := range []string{
		fmt.Sprintf("sentry: {url: %q, org: acme, project: %s}", w.sentryURL, name),
		fmt.Sprintf("repo: %s/%s.git", w.gitlabURL, shopPath),
		"lint: sh lint.sh", "test: sh run-tests.sh", "junit: report.xml", w.sandboxKey(),
	} {
		if key, _, _ := strings.Cut(usual, ":"); !strings.Contains("\n"+keys, "\n"+key+":") {
			lines = append(lines, usual)
		}
	}
	return "  - name: " + name + "\n    " + strings.Join(lines, "\n    ") + "\n"
}

func (w *world) path(elem ...string) string {
	return filepath.Join(append([]string{w.dir}, elem...)...)
}

func (w *world) write(name, content string) {
	must.Do(os.WriteFile(w.path(name), []byte(content), 0o600))
}

func (w *world) commit(branch string, files map[string]string) string {
	return must.Get(w.gitlab.Commit(shopPath, branch, maintainer(), files))
}

// addBug puts a wrong function into the repository and its error into Sentry.
func (w *world) addBug(name string, issue sentry.Issue) sentry.Issue {
	w.commit("main", map[string]string{"lib/" + name + ".sh": name + "() { echo wrong; }\n"})
	if issue.Event == nil {
		issue.Event = bugEvent(name, "")
	}
	return w.sentry.Add("shop", issue)
}

// bugEvent is the event of a bug, with more words in its message.
func bugEvent(name, more string) json.RawMessage {
	return fmt.Appendf(nil, `{"event_id":"%032x","platform":"other","level":"error","exception":{"values":[{"type":"WrongAnswer","value":%s,
		"stacktrace":{"frames":[{"filename":"/srv/app/lib/%[3]s.sh","function":%[3]q,"lineno":1,"in_app":true,"context_line":"%[3]s() { echo wrong; }"}]}}]}}`,
		len(name), must.Get(json.Marshal(name+" is wrong"+more)), name)
}

// opened counts what autofixd has put on the forge.
type opened struct{ issues, branches, mergeRequests int }

func (w *world) opened() opened {
	found := opened{issues: len(w.gitlab.Issues(shopPath)), mergeRequests: len(w.gitlab.MergeRequests(shopPath))}
	for name := range must.Get(w.gitlab.Branches(shopPath)) {
		if strings.HasPrefix(name, "autofix/") {
			found.branches++
		}
	}
	return found
}

func (w *world) wantOpened(want opened) {
	w.t.Helper()
	if got := w.opened(); got != want {
		w.t.Fatalf("the forge has %+v, want %+v", got, want)
	}
}

// requests returns the model's requests for one schema, or the fixer's for "".
func (w *world) requests(schema string) []model.Request {
	var found []model.Request
	for _, request := range w.model.Requests() {
		if request.SchemaName == schema {
			found = append(found, request)
		}
	}
	return found
}

func (w *world) unset(variable string) {
	w.env = slices.DeleteFunc(w.env, func(entry string) bool { return strings.HasPrefix(entry, variable+"=") })
}
