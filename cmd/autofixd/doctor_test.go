package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/github"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/state"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// findings is doctor's output with one space in place of each gap.
func findings(e ending) string { return strings.Join(strings.Fields(e.stdout), " ") }

// answering has the services answer a GET of path, which the stand-ins lack.
func answering(path, body string) interceptor {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet || r.URL.Path != path {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(body))
	}
}

func onlyReads(t *testing.T) interceptor {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/git-upload-pack") {
			t.Errorf("doctor sent %s %s", r.Method, r.URL.Path)
		}
		next.ServeHTTP(w, r)
	}
}

func TestDoctorJudgesAGitHubTokenByReading(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t), must.Get(github.New(t.TempDir()))
	team := server.Team(w.serve(server))
	must.Do(team.Push(w.repo))
	w.env = append(w.env, "GITHUB_TOKEN="+team.Bot.Token)
	w.configure("", "repo: "+team.Repo+"\nforge: github\nlint: ''\ntest: ''")
	w.setInterceptor(onlyReads(t))
	server.Set(github.Options{Expires: time.Now().AddDate(0, 0, 3)})
	expect.Text(t, findings(w.exec("doctor").wantCode(exitOK)), "GITHUB_TOKEN is bot on github: role write", "cannot be learnt by reading",
		"GITHUB_TOKEN expires on", "could merge", "warning test the project has no test command")
	server.Set(github.Options{Scopes: []string{"public_repo"}})
	expect.Text(t, findings(w.exec("doctor").wantCode(exitFailed)), "failure forge GITHUB_TOKEN lacks the scope repo → Add")
	w.setInterceptor(nil)
	must.Get(team.Owner.Do(http.MethodPatch, team.In(""), `{"archived":true}`))
	expect.Text(t, findings(w.exec("doctor").wantCode(exitFailed)), "failure forge the repository is archived → Unarchive")
}

func TestDoctorOnlyReadsAndLeavesARunAlone(t *testing.T) {
	t.Parallel()
	w := newConfinedWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("", "setup: echo installed\nsignals: {status: echo up}")
	store := must.Get(state.Open(t.Context(), w.path("data"), time.Now))
	defer store.Close()
	defer must.Get(store.Lock(t.Context()))()
	must.Do(os.MkdirAll(w.path("work/shop/current"), 0o755))
	w.write("work/shop/current/fix", "half done")
	w.setInterceptor(onlyReads(t))

	report := decode[doctorJSON](w.exec("doctor", "--json", "--project", "shop").wantCode(exitOK))
	var lines string
	for _, line := range report.Checks {
		lines += fmt.Sprintf("%s|%s|%s|%s\n", line.Project, line.Check, line.Status, line.Text)
	}
	expect.Equal(t, "ok", report.OK, true)
	expect.Text(t, lines, "|sandbox|ok|Landlock", "|model|ok|grok-4.7 costs $", "|schedule|ok|", "shop|sentry|ok|acme/shop has 1 unresolved error",
		"shop|signals|ok|", "shop|forge|ok|GITLAB_TOKEN is ", "shop|frames|ok|the latest event of SHOP-1 maps to lib/total.sh:1",
		"shop|setup|ok|`echo installed` passes in ", "shop|lint|ok|", "1 passed, 0 failed", "shop|leftovers|warning|the commands leave files that git does not ignore: report.xml")
	expect.Equal(t, "the run's file", readFile(w.path("work/shop/current/fix")), "half done")
	expect.Equal(t, "scratch folders", len(must.Get(os.ReadDir(w.path("work/.doctor")))), 0)
	expect.Text(t, w.exec("doctor", "--project", "shoe").wantCode(exitUsage).stderr, `no project named "shoe"`)
}

// Each case breaks several things at once, since none may hide another.
func TestDoctorNamesEachTroubleAndItsRemedy(t *testing.T) {
	t.Parallel()
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 9\n"
	for name, test := range map[string]struct {
		top, project string
		spoil        func(*world)
		code         int
		want         []string
	}{
		"config":    {top: "shedule: x", code: exitUsage, want: []string{"failure config", "→ Did you mean schedule?"}},
		"no config": {code: exitUsage, spoil: func(w *world) { must.Do(os.Remove(w.path("autofixd.yaml"))) }, want: []string{"→ Run `autofixd init`"}},
		"no secrets": {top: "web: {listen: 8080}", project: "agent: no-such-agent --acp", code: exitUsage,
			spoil: func(w *world) {
				w.env = append(w.env[:2], "SLACK_WEBHOOK_URL=hooks", "AUTOFIXD_SENTRY_DSN=nonsense", "AUTOFIXD_WEB_TOKEN=short")
			},
			want: []string{"failure model XAI_API_KEY is not set → Set it in", "failure sentry SENTRY_AUTH_TOKEN is not set", "failure forge GITLAB_TOKEN is not set",
				"failure chat SLACK_WEBHOOK_URL is not the URL of a webhook", "failure monitor", "failure agent",
				"failure page AUTOFIXD_WEB_TOKEN is shorter than 24 characters → Set it", "warning repository not tried", "ok schedule"}},
		"wrong tokens": {code: exitFailed,
			spoil: func(w *world) {
				w.env = append(w.env[:2], "XAI_API_KEY=wrong-key-1", "SENTRY_AUTH_TOKEN=wrong-key-2", "GITLAB_TOKEN=wrong-key-3")
			},
			want: []string{"failure model the model API does not accept XAI_API_KEY", "failure sentry Sentry does not accept the token",
				"failure forge", "failure repository", "warning test not tried, since the repository check failed"}},
		"too few rights, and setup": {project: "setup: echo no registry; exit 3\nmodel: {fix: grok-99}", code: exitFailed,
			spoil: func(w *world) {
				w.sentry.SetScopes("org:read")
				w.gitlab.SetAccess(gitlab.Access{Role: gitlab.Reporter, Scopes: []string{"api"}})
			},
			want: []string{"lacks the scope event:read", "too low to push a branch → Give that account the Developer role", `lists no model "grok-99" → Under model in the config, name one of: grok`,
				"ok model grok-4.3", "warning frames not tried", "setup exited with code 3: no registry → Check that setup works in a fresh clone"}},
		"environment and build": {code: exitFailed,
			spoil: func(w *world) {
				w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: shop, environment: prod}\nbuild: exit 4", w.sentryURL))
			},
			want: []string{`never seen the environment "prod" → Set sentry.environment`, "failure build the build command `exit 4` cannot run", "since the build check failed"}},
		"note": {code: exitFailed,
			spoil: func(w *world) {
				w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: shop, note: true}\nbase: gone", w.sentryURL))
				w.setInterceptor(answering("/api/0/", `{"auth":{"scopes":["org:read","event:read"]}}`))
			},
			want: []string{"lacks the scope event:write, which sentry.note needs → Make", "failure repository", `"gone"`}},
		"project and test": {code: exitFailed,
			spoil: func(w *world) {
				w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: shoe}\ntest: no-such-runner", w.sentryURL))
			},
			want: []string{`no project "shoe" → Set sentry.project to one of: shop.`, "ok lint", "failure test the test command `no-such-runner` cannot run"}},
		"folders": {top: "data_dir: autofixd.yaml.d/data\nwork_dir: autofixd.yaml.d/work\nprompts_dir: nowhere", code: exitUsage,
			spoil: func(w *world) { w.write("autofixd.yaml.d", "a file") },
			want:  []string{"failure data cannot write in the data folder", "→ Set data_dir", "failure work cannot use the work folder", "failure prompts"}},
		"sandbox": {code: exitUsage,
			spoil: func(w *world) { w.confine().env = append(w.env, "TMPDIR="+w.path("nowhere")) },
			want:  []string{"failure sandbox", "→ Set TMPDIR", "ok repository", "since the sandbox check failed"}},
		"service": {project: "services: [{name: db, run: exit 5, ready: 'false'}]", code: exitFailed, want: []string{"failure services", "service db"}},
		"warnings": {project: "lint: echo untidy; echo >>lint.sh; exit 1\nsignals: {logs: exit 7}",
			spoil: func(w *world) {
				w.sentry.Add("shop", sentry.Issue{Event: bugEvent("elsewhere", "")})
				w.commit("main", map[string]string{".gitattributes": "*.png filter=lfs\n", "tests/logo.png": pointer,
					"tests/red_test.sh":        "exit 1\n",
					".github/workflows/ci.yml": "on: pull_request\njobs: {types: {steps: [{run: npx tsc}]}}\n"})
				w.gitlab.SetAccess(gitlab.Access{Role: gitlab.Maintainer, Scopes: []string{"api"}, Expires: time.Now().AddDate(0, 0, 3)})
				w.setInterceptor(answering("/api/0/", `{"auth":{"scopes":["org:read","event:read","project:admin"]}}`))
			},
			want: []string{"can do more than autofixd needs: project:admin", "warning forge GITLAB_TOKEN expires on", "GITLAB_TOKEN could merge", `warning signals the signal "logs" failed`,
				"lacks the Git LFS content of tests/logo.png: the LFS server", "maps to a file of the repository: /srv/app/lib/elsewhere.sh → Check",
				"so a fix would be a Draft: untidy", "(tests/red_test.sh) → A red test guards nothing",
				"the commands change tracked files: lint.sh",
				"the lint command rewrites lint.sh", "red there: `npx tsc` (.github/workflows/ci.yml"}},
		"glitchtip and a submodule": {
			spoil: func(w *world) {
				w.sentry = sentry.NewGlitchTip("acme", sentryToken)
				w.sentry.AddProject("shop")
				w.sentry.SetScopes("org:read", "project:read", "event:read")
				w.sentryURL = w.serve(w.sentry)
				w.configure("", fmt.Sprintf("sentry: {kind: glitchtip, url: %q, org: acme, project: shop}", w.sentryURL))
				w.setInterceptor(answering("/api/0/", `{"auth":{"scopes":["project:admin"]}}`))
				linkSubmodules(t, w.repo, submodule{"kit", "../private.git", strings.Repeat("1", 40)})
			},
			want: []string{"only org:read, project:read and event:read", "warning repository the copy lacks the submodule kit: there is no repository", "→ Check its address"}},
		"little to go on": {project: "test: 'true'\njunit: []\nsandbox: {mode: none}",
			spoil: func(w *world) { w.model.NoPriceList = true },
			want: []string{"has no list of models", "grok-4.7 has no known price", "warning sandbox Model-written commands can read", "warning sentry acme/shop has 0 unresolved errors",
				"no recent event has a stack trace", "only the exit code is read"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if w.configure(test.top, test.project); test.spoil != nil {
				test.spoil(w)
			}
			ended := w.exec("doctor").wantCode(test.code)
			expect.Text(t, findings(ended), test.want...)
			expect.NoText(t, ended.stdout+ended.stderr, "wrong-key-", sentryToken, gitlabToken, modelKey)
		})
	}
}

func TestDoctorTriesChatWithoutPosting(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /hooks/good", func(rw http.ResponseWriter, _ *http.Request) { _, _ = rw.Write([]byte(`{}`)) })
	routes.HandleFunc("GET /channels/30", func(rw http.ResponseWriter, _ *http.Request) {
		_, _ = rw.Write([]byte(`{"id":"30","type":0,"guild_id":"2","name":"alerts"}`))
	})
	routes.HandleFunc("POST /", func(http.ResponseWriter, *http.Request) { t.Error("doctor posted") })
	routes.HandleFunc("GET /", http.NotFound)
	server := httptest.NewServer(routes)
	defer server.Close()
	for _, test := range []struct {
		hook, bot string
		want      []string
	}{
		{"good", "guild: 2, channel: 30", []string{"ok chat Discord knows the webhook", "the Discord bot can see #alerts", "Slack's webhooks cannot be tried without posting"}},
		{"gone", "guild: 2, channel: 31", []string{"failure chat Discord refused a look at DISCORD_WEBHOOK_URL (404", "→ Make a new webhook", "a look at channel 31", "invite the bot"}},
		{"good", "guild: 3, channel: 30", []string{"failure chat channel 30 is not in the server 3 → Set chat.discord.guild"}},
	} {
		w.env = append(w.env[:2], "DISCORD_TOKEN="+botToken, "DISCORD_WEBHOOK_URL="+server.URL+"/hooks/"+test.hook, "SLACK_WEBHOOK_URL="+server.URL+"/slack")
		w.configure(fmt.Sprintf("chat: {discord: {url: %q, %s}}", server.URL, test.bot), "")
		expect.Text(t, findings(w.exec("doctor")), test.want...)
	}
}

func TestANightUsesWhatDoctorSetUp(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.confined = false
	w.configure("", "setup: echo x >> "+w.path("setups"))
	w.exec("doctor")
	w.exec("doctor")
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Equal(t, "setups", readFile(w.path("setups")), "x\nx\n")
}
