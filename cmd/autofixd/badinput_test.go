package main

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

// closedAddress is that of a server which the test has shut.
func closedAddress() string {
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	return server.URL
}

func TestBadInputNamesItsCauseAndHandlesNothing(t *testing.T) {
	t.Parallel()
	unset := func(variable string) func(*world) { return func(w *world) { w.unset(variable) } }
	wrong := func(variable string) func(*world) {
		return func(w *world) {
			w.unset(variable)
			w.env = append(w.env, variable+"=not-the-right-one")
		}
	}
	top := func(keys string) func(*world) { return func(w *world) { w.configure(keys, "") } }
	unreachable := func(address func(*world) string) func(*world) {
		return func(w *world) {
			w.write("autofixd.yaml", strings.ReplaceAll(readFile(w.path("autofixd.yaml")), address(w), closedAddress()))
		}
	}
	type badInput struct {
		name  string
		spoil func(*world)
		args  []string
		code  int
		want  []string
	}
	cases := []badInput{
		{name: "no Sentry token", spoil: unset("SENTRY_AUTH_TOKEN"), code: exitUsage, want: []string{"SENTRY_AUTH_TOKEN", ".env"}},
		{name: "no GitLab token", spoil: unset("GITLAB_TOKEN"), code: exitUsage, want: []string{"GITLAB_TOKEN", ".env"}},
		{name: "no model key", spoil: unset("XAI_API_KEY"), code: exitUsage, want: []string{"XAI_API_KEY", ".env"}},
		{name: "a wrong Sentry token", spoil: wrong("SENTRY_AUTH_TOKEN"), code: exitFailed, want: []string{"SENTRY_AUTH_TOKEN"}},
		{name: "a wrong GitLab token", spoil: wrong("GITLAB_TOKEN"), code: exitFailed, want: []string{"GITLAB_TOKEN"}},
		{name: "a wrong model key", spoil: wrong("XAI_API_KEY"), code: exitFailed, want: []string{"XAI_API_KEY"}},
		{name: "an unknown key", spoil: top("shedule: x"), code: exitUsage, want: []string{"autofixd.yaml:2", "shedule", "schedule"}},
		{name: "a bad cron line", spoil: top("schedule: at midnight"), code: exitUsage, want: []string{"autofixd.yaml:2", "at midnight"}},
		{name: "an unknown base", spoil: func(w *world) { w.configure("", "base: trunk") }, code: exitFailed, want: []string{"trunk"}},
		{name: "Sentry is unreachable", spoil: unreachable(func(w *world) string { return w.sentryURL }), code: exitFailed, want: []string{"cannot reach Sentry", "sentry.url"}},
		{name: "GitLab is unreachable", spoil: unreachable(func(w *world) string { return w.gitlabURL }), code: exitFailed, want: []string{"cannot reach GitLab"}},
		{name: "the model is unreachable", spoil: unreachable(func(w *world) string { return w.modelURL }), code: exitFailed, want: []string{"cannot reach the model", "model.url"}},
		{name: "no credit for triage", spoil: func(w *world) { w.setScript(script{triage: always(model.OutOfCredit())}) }, code: exitFailed, want: []string{"credit"}},
		{name: "no credit in mid-fix", spoil: func(w *world) { w.setScript(script{fix: model.Sequence(writeTest("total"), model.OutOfCredit())}) }, code: exitFailed, want: []string{"credit"}},
		{name: "no config", args: []string{"--config", "missing.yaml"}, code: exitUsage, want: []string{"missing.yaml"}},
		{name: "an unknown flag", args: []string{"--dryrun"}, code: exitUsage, want: []string{"--dryrun", "autofixd run --help"}},
		{name: "an unknown project", args: []string{"--project", "shp"}, code: exitUsage, want: []string{"shp", "shop"}},
		{name: "an empty id", args: []string{"--issue", ""}, code: exitUsage, want: []string{"short id"}},
		{name: "an unknown id", args: []string{"--issue", "SHOP-ZZ"}, code: exitFailed, want: []string{"SHOP-ZZ"}},
		{name: "force alone", args: []string{"--force"}, code: exitUsage, want: []string{"--issue"}},
	}
	// The night that shows that the error is still to be fixed is the costly part, so several cases share one.
	for group := range slices.Chunk(cases, testenv.Size(10, 1)) {
		t.Run(group[0].name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.addBug("total", sentry.Issue{})
			env := slices.Clone(w.env)
			for _, c := range group {
				t.Log(c.name)
				if c.spoil != nil {
					c.spoil(w)
				}

				result := w.exec(append([]string{"run"}, c.args...)...).wantCode(c.code)

				_, message, _ := strings.Cut(result.stderr, "autofixd: ")
				expect.Text(t, message, c.want...)
				expect.NoText(t, message, "autofixd: ")
				expect.NoText(t, result.stdout+result.stderr, "not-the-right-one", "goroutine")
				w.wantOpened(opened{})

				w.env = slices.Clone(env)
				w.configure("", "")
				w.setScript(script{})
			}
			wantOutcomes(t, w.run(), "SHOP-1 ready")
		})
	}
}

func TestFilesAsPeopleSaveThemWork(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	w.write("autofixd.yaml", windows(strings.ReplaceAll(readFile(w.path("autofixd.yaml")), "shop.git", "shop/")))
	w.write(".env", windows("SENTRY_AUTH_TOKEN=\""+sentryToken+"\"\nexport XAI_API_KEY='"+modelKey+"'\nGITLAB_TOKEN_FILE=token.txt\n"))
	w.write("token.txt", gitlabToken+"\r\n")
	w.env = w.env[:2]
	wantOutcomes(t, w.run(), "SHOP-1 ready")
}
