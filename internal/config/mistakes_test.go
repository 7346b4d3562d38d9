package config

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"autofixd/internal/job"
)

// leak is in every secret of these tests, and must be in no message.
const leak = "q7Rk2Zp9Lm4"

var goSpeak = regexp.MustCompile(`config\.[A-Z]|unmarshal|strconv|!!|%!|\[\]string|yaml: line`)

func refused(t rapid.TB, err error, want ...string) {
	t.Helper()
	problem, ok := errors.AsType[*job.Problem](err)
	if !ok || problem.Kind != job.Misconfigured || problem.Remedy == "" {
		t.Errorf("got %v, want a Misconfigured problem with a remedy that says %q", err, want)
		return
	}
	for _, part := range want {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not say %q", err, part)
		}
	}
	if strings.Contains(err.Error(), leak) || goSpeak.MatchString(err.Error()) {
		t.Errorf("%q shows a secret or Go's own words", err)
	}
}

func TestMistakes(t *testing.T) {
	top := func(line string) string { return minimal + line + "\n" }
	project := func(line string) string { return minimal + "    " + line + "\n" }
	for _, c := range []struct{ text, cause, remedy string }{
		{"", ":1: projects is missing or empty", "- name: shop"},
		{"just words", ":1: this entry must be keys with values", "key: value"},
		{top("shedule: x"), ":5: shedule is not a known key", "Did you mean schedule?"},
		{top("limits:\n  Turns: 3"), ":6: limits.Turns is not", "Did you mean turns?"},
		{top("turns: 3"), ":5: turns is not", "under limits"},
		{top("test: make"), ":5: test is not", "indentation"},
		{project("tests: make"), ":5: tests is not", "Did you mean test?"},
		{project("schedule: x"), ":5: schedule is not", "top level"},
		{project("zebra: x"), ":5: zebra is not", "name, sentry, repo"},
		{project("repo: again"), ":5: repo is already set on line 4", "Keep one"},
		{project("signals: {a: b, a: c}"), "signals.a is already set", "Keep one"},
		{minimal + strings.ReplaceAll(minimal[len("projects:\n"):], "name: shop", "name: Shop"), `:5: name "Shop" is taken by the project on line 2`, "own name"},
		{strings.Replace(minimal, "name: shop", "name: ../shop", 1), ":2: name is", "letters"},
		{strings.Replace(minimal, "org: acme, ", "", 1), ":3: sentry.org is missing", "needs name"},
		{strings.Replace(minimal, "acme,", "Acme Inc,", 1), ":3: sentry.org is not a slug", "short name"},
		{withRepo(""), ":4: repo is missing", "needs name"},
		{minimal + "  -\n", "projects has an empty item", "remove it"},
		{top("limits: 3"), ":5: limits must be keys with values, not a single value", "key: value"},
		{project("test: [a, b]"), ":5: test must be a single value, not a list", "quotes"},
		{project("env: [A=b]"), ":5: env must be keys with values, not a list", "key: value"},
		{project("env: {A-B: c}"), "env.A-B is not a name", "underscores"},
		{project("signals: {logs: }"), "signals.logs has no command", "remove it"},
		{project("services: [{name: db, run: x}]"), ":5: services needs name, run and ready", "foreground"},
		{project("services: [&s {name: db, run: x, ready: y}, *s]"), `names "db" twice`, "own name"},
		{top("limits: {turns: many}"), `limits.turns is "many"`, "digits"},
		{top("limits: {turns: 0}"), "1 or more", "digits"},
		{top("limits: {repairs: -1}"), "0 or more", "digits"},
		{top("limits: {fix_timeout: 60}"), `"60", which has no unit`, "10m"},
		{top("keep_runs: 3 weeks"), "not a length of time", "90d"},
		{top("keep_runs: 0d"), "above zero", "90d"},
		{top("limits: {usd_per_fix: 0}"), "above zero", "none for no cap"},
		{top("limits: {usd_per_fix: -1}"), "above zero", "none for no cap"},
		{top("limits: {usd_per_day: .inf}"), "above zero", "none for no cap"},
		{top("limits:\n  usd_per_day: 2,50"), `"2,50"`, "2.50"},
		{project("limits: {usd_per_day: 1}"), ":5: limits.usd_per_day is for all projects", "top level"},
		{project("limits: {run_timeout: 1h}"), "limits.run_timeout is for all projects", "top level"},
		{top("model: {fix: {prices: {input: 1}}}"), "model.fix.prices needs both", "million"},
		{top("model: {url: api.x.ai}"), "model.url is not a web address", "https://"},
		{top("follow_up: hourly"), ":5: follow_up cannot be used", "30 2 * * *"},
		{top("confirm_after: 0d"), "above zero", "90d"},
		{top("schedule: 0 25 * * *"), ":5: schedule cannot be used", "30 2 * * *"},
		{top("schedule: */5 * * * *"), ":5: YAML does not allow a bare value to start with *", "quotes"},
		{top("schedule: @daily"), ":5: YAML does not allow", "quotes"},
		{top("timezone: Berlin"), `:5: timezone is "Berlin"`, "Europe/Berlin"},
		{top("work_dir: data/work"), ":5: work_dir puts one", "separate"},
		{top("data_dir: work"), ":5: data_dir puts one", "separate"},
		{top("work_dir: .\ndata_dir: /srv/data"), "work_dir holds the config", "safe to delete"},
		{top(`data_dir: ""`), "data_dir is empty", "remove it"},
		{top("sandbox: {mode: off}"), `sandbox.mode cannot be "off"`, "auto or none"},
		{project("dir: a/../.."), "not a path inside the repository", "services/api"},
		{project("path_map: {/app: /src}"), "not a path inside the repository", "root"},
		{project("protected:\n      - a\n      - \"[b\""), `:7: protected is "[b"`, "closed"},
		{project("junit: ../report.xml"), "not a glob", "no .."},
		{project(`author: {email: "Bot <b@example.com>"}`), "author.email", "no < or >"},
		{project("forge: bitbucket"), "forge cannot be", "gitlab or github or gitea or local"},
		{project("reviewers: [acme/team]"), "not a user name", "not a team"},
		{project(`labels: ["a,b"]`), "not a label", "no comma"},
		{project("approval: always"), "always", "unlisted"},
		{project("agent: my-agent '--acp"), "not an agent or one command line", "builtin"},
		{withRepo("https://bitbucket.org/acme/shop"), ":4: repo is on Bitbucket", "forge: local"},
		{withRepo("/srv/shop\n    forge: gitlab"), ":5: forge is gitlab, but repo is a path", "HTTPS"},
		{withRepo("git@gitlab.com:acme/sub/shop.git"), "SSH", "https://gitlab.com/acme/sub/shop.git"},
		{withRepo("ssh://git@git.example.com:2222/acme/shop.git"), "SSH", "https://git.example.com/acme/shop.git"},
		{withRepo("gitlab.com/acme/shop"), "not a web address", "https://"},
		{withRepo("https://gitlab.com/"), "no repository", "clones"},
		{withRepo("file://shop.git"), "no absolute path", "three slashes"},
		{withRepo("https://oauth2:" + leak + "@gitlab.com/a/b"), ":4: repo holds a user name, password", ".env"},
		{withRepo("oauth2:" + leak + "@gitlab.com/a/b"), "not a web address", "https://"},
		{withRepo("https://gitlab.com/a/b?private_token=" + leak), "starts with ?", "Remove"},
		{project("token: " + leak), ":5: token is not a known key", ".env"},
		{project("token_env: " + leak), ":5: token_env is not the name of a variable", ".env"},
		{project("base: glpat-" + leak + leak), ":5: this line holds a GitLab token", ".env"},
		{minimal + "\ttest: make\n", ":5: this line is indented with a tab", "spaces"},
		{minimal + "\u00a0\u00a0\u00a0\u00a0test: make\n", ":5: this line has a no-break space", "again"},
		{"timezone:\u00a0UTC\n" + minimal, ":1: this line has a no-break space", "again"},
		{"```yaml\n" + minimal + "```\n", ":1: this line is a Markdown fence", "Remove"},
		{project("test: echo a: b"), ":5: this is not valid YAML", "quotes"},
		{project("lint: ! grep TODO"), ":5: YAML drops a !", "quotes"},
		{project("test: “make test”"), ":5: this line has curly quotes", "straight"},
		{project("test: echo f\xfcr"), ":5: this line is not UTF-8", "Save"},
		{top("---\ntimezone: UTC"), ":5: a second YAML document", "Remove"},
		{"p\x00r\x00", "not UTF-8 text", "UTF-8"},
		{strings.Repeat("#", maxFileSize+1), "over the limit of 256 KiB", "text file"},
	} {
		path := write(t, t.TempDir(), "autofixd.yaml", c.text)
		_, err := Load(path, nil)
		t.Log(err)
		refused(t, err, path, c.cause, c.remedy)
	}
}

func TestNoConfig(t *testing.T) {
	dir := t.TempDir()
	_, err := Load(filepath.Join(dir, "autofixd.yaml"), nil)
	refused(t, err, "no config at "+dir, strings.TrimSpace(minimal))
	_, err = Load(dir, nil)
	refused(t, err, "is a directory")
}

func TestFoldersNestedThroughALink(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(dir+"/work", 0o700), os.Symlink("work", dir+"/link")); err != nil {
		t.Fatal(err)
	}
	_, err := Load(write(t, dir, "autofixd.yaml", minimal+"data_dir: link/data\n"), nil)
	refused(t, err, "inside the other")
}

func TestAnyEditLoadsOrIsExplained(t *testing.T) {
	path := filepath.Join(t.TempDir(), "autofixd.yaml")
	pieces := []string{"", "\n", "  ", "\t", ": ", "- ", "[", "]", "{", "}", "&a ", "*a ", "<<: ", "~", `"`, "#", "? ", "|", "---\n", "\u2028", "é"}
	rapid.Check(t, func(t *rapid.T) {
		text := everyKey
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			end := min(at+rapid.IntRange(0, 20).Draw(t, "cut"), len(text))
			text = text[:at] + rapid.SampledFrom(pieces).Draw(t, "piece") + text[end:]
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path, nil); err != nil {
			refused(t, err, path)
		}
	})
}
