package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"autofixd/internal/job"
)

// minimal ends inside its project, so a test can append keys of either level.
const minimal = `projects:
  - name: shop
    sentry: {org: acme, project: shop}
    repo: https://gitlab.com/acme/shop.git
`

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadIn(t *testing.T, dir, text string, environ ...string) *Config {
	t.Helper()
	config, err := Load(write(t, dir, "autofixd.yaml", text), environ)
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func load(t *testing.T, text string) *Config {
	t.Helper()
	return loadIn(t, t.TempDir(), text)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func withRepo(repo string) string {
	return strings.Replace(minimal, "https://gitlab.com/acme/shop.git", repo, 1)
}

func utf16(t *testing.T, order unicode.Endianness, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

const everyKey = `
schedule: 30 2 * * 1-5
timezone: Europe/Berlin
data_dir: /srv/data/
work_dir: ~/work
prompts_dir: prompts
keep_runs: 1d12h
limits: {run_timeout: 2h, usd_per_day: none}
projects:
  - name: shop
    sentry: {url: "https://DE.sentry.io/", org: acme, project: 4711, environment: prod, query: "level:fatal", token_env: SHOP_SENTRY}
    repo: https://git.example.com/tools/acme/shop
    forge: gitlab
    forge_url: https://git.example.com/tools/
    forge_dir: out
    token_env: SHOP_GITLAB
    base: 1.10
    dir: ./services/api/
    setup: npm ci
    build: npm run generate
    lint: "! grep -r TODO src"
    test: |
      make db
      npm test
    path_map: {/app/: src/, "webpack://": ""}
    test_files: [./checks/]
    junit: "reports/*.xml"
    env: {Z: 007, A: true, EMPTY: }
    services: [{name: redis, run: redis-server, ready: redis-cli ping}]
    signals: {logs: tail log, deployment: cat status}
    protected: [db/**]
    unprotected: Makefile
    ci: skip
    approval: never
    agent: builtin
    author: {name: Fix Bot, email: bot@example.com}
    sandbox: {mode: none, read: [tools]}
    limits:
      {fixes_per_run: 1, open_merge_requests: 2, turns: 3, repairs: 0, changed_files: 5, changed_lines: 6, compact_at: 70_000,
       fix_timeout: 8m, command_timeout: 9s, check_timeout: 1h 10m, model_timeout: 11m, usd_per_fix: $0.75}
`

func TestEveryKeyArrives(t *testing.T) {
	dir := t.TempDir()
	config := loadIn(t, dir, everyKey, "HOME=/home/ops")
	equal(t, []string{config.Schedule, config.Location.String(), config.DataDir, config.WorkDir, config.PromptsDir, config.KeepRuns.String()},
		[]string{"30 2 * * 1-5", "Europe/Berlin", "/srv/data", "/home/ops/work", dir + "/prompts", "36h0m0s"})
	project, err := config.Project("shop")
	if err != nil {
		t.Fatal(err)
	}
	fix := Model{Name: "grok-4.7", URL: "https://api.x.ai/v1", Effort: "medium", KeyEnv: "XAI_API_KEY", Dialect: "xai"}
	triage := Model{Name: "grok-4.3", URL: "https://api.x.ai/v1", KeyEnv: "XAI_API_KEY", Dialect: "xai"}
	equal(t, project, Project{
		Name:   "shop",
		Sentry: Sentry{URL: "https://de.sentry.io", Org: "acme", Project: "4711", Environment: "prod", Query: "level:fatal", Kind: TrackerSentry, TokenEnv: "SHOP_SENTRY"},
		Repo:   "https://git.example.com/tools/acme/shop.git", Forge: ForgeGitLab, ForgeURL: "https://git.example.com/tools",
		ForgeDir: dir + "/out", TokenEnv: "SHOP_GITLAB", Base: "1.10", Dir: "services/api",
		Setup: "npm ci", Build: "npm run generate", Lint: "! grep -r TODO src", Test: "make db\nnpm test",
		PathMap:   map[string]string{"/app/": "src/", "webpack://": ""},
		TestFiles: []string{"checks/**"}, JUnit: []string{"reports/*.xml"}, Env: []string{"Z=007", "A=true", "EMPTY="},
		Services:  []job.Service{{Name: "redis", Run: "redis-server", Ready: "redis-cli ping"}},
		Signals:   []Signal{{"logs", "tail log"}, {"deployment", "cat status"}},
		Protected: []string{"db/**"}, Unprotected: []string{"Makefile"}, SkipCI: true,
		Author: Author{Name: "Fix Bot", Email: "bot@example.com"}, CommitStyle: "auto", BranchPrefix: "autofix/", Issues: true,
		Models:  Models{Fix: fix, Review: fix, Triage: triage, Summary: triage},
		Sandbox: Sandbox{Mode: "none", Read: []string{dir + "/tools"}},
		Limits: Limits{
			CacheGB:     5,
			FixesPerRun: 1, OpenMergeRequests: 2, Turns: 3, ChangedFiles: 5, ChangedLines: 6, CompactAt: 70000,
			FixTimeout: 8 * time.Minute, CommandTimeout: 9 * time.Second, CheckTimeout: 70 * time.Minute,
			ModelTimeout: 11 * time.Minute, RunTimeout: 2 * time.Hour, USDPerFix: job.Dollars(0.75),
		},
	})
	equal(t, project.Commands(), job.Commands{Dir: "services/api", Setup: "npm ci", Build: "npm run generate", Lint: project.Lint, Test: project.Test})
	_, err = config.Project("blog")
	refused(t, err, `no project named "blog"`, "one of: shop")
}

func TestProjectsOverrideKeyByKey(t *testing.T) {
	config := load(t, `
x-common: &common
  sentry: {org: acme, project: shop}
  repo: https://gitlab.com/acme/shop.git
  test: make test
projects:
  - <<: *common
    name: dearer
    test: make check
    limits: {turns: 9}
    model: {fix: {prices: {output: 30}}, review: {effort: high}, triage: {effort: low}}
  - <<: [*common]
    name: other
    model: {url: "http://localhost:1/v1", fix: small, review: {name: judge, dialect: xai, key_env: none}, summary: {name: tiny, key_env: TINY_KEY}}
    sandbox: {read: []}
  - {<<: *common, name: plain}
limits: {turns: 7, repairs: 1}
sandbox: {read: /opt/go}
model:
  key_env: KEY
  fix: {name: big, url: "https://big.example/v1", effort: "", prices: {input: 2, output: 10}}
`)
	dearer, other, plain := config.Projects[0], config.Projects[1], config.Projects[2]
	equal(t, []int{dearer.Limits.Turns, dearer.Limits.Repairs, plain.Limits.Turns, config.Limits.Turns}, []int{9, 1, 7, 7})
	equal(t, []string{dearer.Test, other.Test}, []string{"make check", "make test"})
	equal(t, [][]string{other.Sandbox.Read, plain.Sandbox.Read}, [][]string{nil, {"/opt/go"}})
	equal(t, plain.Models.Fix, Model{Name: "big", URL: "https://big.example/v1", KeyEnv: "KEY", Dialect: "plain", Prices: &Prices{2, 2, 10}})
	equal(t, dearer.Models.Review, Model{Name: "big", URL: "https://big.example/v1", Effort: "high", KeyEnv: "KEY", Dialect: "plain", Prices: &Prices{2, 2, 30}})
	equal(t, dearer.Models.Summary.Effort, "low")
	equal(t, other.Models, Models{
		Fix:     Model{Name: "small", URL: "https://big.example/v1", KeyEnv: "KEY", Dialect: "plain"},
		Review:  Model{Name: "judge", URL: "http://localhost:1/v1", Effort: "medium", Dialect: "xai"},
		Triage:  Model{Name: "grok-4.3", URL: "http://localhost:1/v1", KeyEnv: "KEY", Dialect: "xai"},
		Summary: Model{Name: "tiny", URL: "http://localhost:1/v1", KeyEnv: "TINY_KEY", Dialect: "plain"},
	})
}

func TestRepoDecidesTheForge(t *testing.T) {
	dir := t.TempDir()
	const gitLab = "https://gitlab.com/acme/shop.git gitlab GITLAB_TOKEN"
	for repo, want := range map[string]string{
		"https://gitlab.com/acme/shop":                     gitLab,
		"HTTPS://GitLab.com/acme/shop.git/":                gitLab,
		"https://gitlab.com/acme/shop/-/tree/main":         gitLab,
		"http://127.0.0.1:8080/a/b/c":                      "http://127.0.0.1:8080/a/b/c.git gitlab GITLAB_TOKEN",
		"https://github.com/acme/shop\n    forge: local":   "https://github.com/acme/shop local ",
		"https://github.com/acme/shop":                     "https://github.com/acme/shop.git github GITHUB_TOKEN",
		"https://codeberg.org/acme/shop.git":               "https://codeberg.org/acme/shop.git gitea GITEA_TOKEN",
		"https://gitea.com/acme/shop":                      "https://gitea.com/acme/shop.git gitea GITEA_TOKEN",
		"https://git.example.com/a/b\n    forge: github":   "https://git.example.com/a/b.git github GITHUB_TOKEN",
		"remotes/shop.git/":                                dir + "/remotes/shop.git local ",
		"shop.git":                                         dir + "/shop.git local ",
		"/srv/a@b/shop":                                    "/srv/a@b/shop local ",
		"file:///srv/my%20shop.git\n    token_env: TOKEN2": "/srv/my shop.git local TOKEN2",
	} {
		project := loadIn(t, dir, withRepo(repo)).Projects[0]
		equal(t, project.Repo+" "+string(project.Forge)+" "+project.TokenEnv, want)
		equal(t, project.ForgeDir, dir+"/data/forge/shop")
	}
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	dir := t.TempDir()
	want := loadIn(t, dir, everyKey).Projects
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(everyKey, "\n", "\r"),
		"byte-order mark":   "\uFEFF" + everyKey,
		"UTF-16LE":          utf16(t, unicode.LittleEndian, everyKey),
		"UTF-16BE":          utf16(t, unicode.BigEndian, everyKey),
		"document markers":  "---" + everyKey + "---\n",
		"tabs after colons": strings.ReplaceAll(everyKey, "setup: ", "setup:\t"),
		"empty blocks":      everyKey + "model:\nsandbox:\n",
		"utc in lower case": strings.Replace(everyKey, "Europe/Berlin", "utc", 1),
		"Latin-1 comment":   "# f\xfcr den Shop" + everyKey,
		"anchor that loops": everyKey + "model: &m {<<: *m}\n",
	} {
		t.Run(name, func(t *testing.T) { equal(t, loadIn(t, dir, text).Projects, want) })
	}
}

func TestPathsStartAtTheConfig(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "autofixd.yaml", minimal)
	t.Chdir(filepath.Dir(dir))
	config, err := Load(filepath.Join(filepath.Base(dir), "autofixd.yaml"), nil)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, config.PrivatePaths(), []string{dir + "/autofixd.yaml", dir + "/.env", dir + "/data", dir + "/work"})
}
