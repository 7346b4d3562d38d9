package main

import (
	"archive/zip"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"autofixd/internal/config"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/workspace"
)

// newcomer is a world whose folder is a checkout of files, with no config. They
// have the stand-ins' addresses as a team that hosts its own services would.
func newcomer(t *testing.T, remote string, files map[string]string) *world {
	w := newWorld(t)
	w.apart = true
	// A link, as in the image.
	cache := t.TempDir()
	must.Do(os.Symlink(cache, w.path(".cache")))
	t.Cleanup(func() { _ = workspace.Remove(cache) })
	w.dir, w.env = t.TempDir(), append(w.env, "SENTRY_URL="+w.sentryURL)
	w.setInterceptor(answering("/api/0/organizations/", `[{"id":"`+sentry.OrgID+`","slug":"acme"}]`))
	gitOutput(w.dir, "init", "--quiet")
	if remote != "" {
		gitOutput(w.dir, "remote", "add", "origin", remote)
	}
	for name, content := range files {
		must.Do(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
		w.write(name, content)
	}
	gitOutput(w.dir, "add", "--all")
	return w
}

func (w *world) initialised(args ...string) config.Project {
	w.t.Helper()
	w.exec(append([]string{"init"}, args...)...).wantCode(exitOK)
	return must.Get(config.Load(w.path("autofixd.yaml"), w.env)).Projects[0]
}

func TestFromInitToAProvenFix(t *testing.T) {
	t.Parallel()
	for name, project := range map[string]struct {
		program, source, testFile, test string
		files                           map[string]string
	}{
		"go": {program: "go", source: "total.go", testFile: "total_test.go",
			test:  "package shop\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != \"right\" {\n\t\tt.Fatal(\"WrongAnswer: total is wrong\")\n\t}\n}\n",
			files: map[string]string{"go.mod": "module shop\n\ngo 1.22\n", "total.go": "package shop\n\nfunc Total() string { return \"wrong\" }\n", "old_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestOld(*testing.T) { Total() }\n"}},
		"node": {program: "npm", source: "total.js", testFile: "total.test.js",
			test: "require('node:test')('total', () => require('node:assert').equal(require('./total')(), 'right', 'WrongAnswer: total is wrong'))\n",
			files: map[string]string{"package.json": `{"name":"shop","scripts":{"test":"node --test"}}`, ".npmrc": "offline=true\naudit=false\nupdate-notifier=false\n",
				"package-lock.json": `{"name":"shop","lockfileVersion":3,"packages":{"":{"name":"shop"}}}`,
				"total.js":          "module.exports = () => 'wrong'\n", "old.test.js": "require('node:test')('old', () => { require('./total')() })\n"}},
		"python": {program: "python3", source: "total.py", testFile: "test_total.py",
			test:  "from total import total\n\ndef test_total():\n    assert total() == 'right', 'WrongAnswer: total is wrong'\n",
			files: map[string]string{".gitignore": ".venv/\n", "total.py": "def total(): return 'wrong'\n", "test_old.py": "from total import total\n\ndef test_old():\n    assert total()\n"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, project.program)
			testenv.Slow(t, "it runs a real toolchain")
			path := os.Getenv("PATH")
			if name == "python" {
				path = vendorPytest(t, project.files) + ":" + path
			}
			w := newcomer(t, "", project.files)
			w.env = append(w.env, "PATH="+path)
			must.Get(w.gitlab.AddProject("acme/shop"))
			must.Get(w.gitlab.Commit("acme/shop", "main", maintainer(), project.files))
			gitOutput(w.dir, "remote", "add", "origin", w.gitlabURL+"/acme/shop.git")
			w.sentry.Add("shop", sentry.Issue{Event: fmt.Appendf(nil, `{"event_id":"%032x","level":"error","exception":{"values":[{"type":"WrongAnswer",
				"value":"total is wrong","stacktrace":{"frames":[{"filename":"/app/%s","lineno":1,"in_app":true}]}}]}}`, 1, project.source)})
			w.setScript(script{fix: rounds(model.WriteFile(project.testFile, project.test).And(model.EditFile(project.source, "wrong", "right")))})

			w.exec("init", "--model-url", w.modelURL+"/v1").wantCode(exitOK)
			examined := w.exec("doctor").wantCode(exitOK)
			expect.Text(t, findings(examined), "ok setup", "ok frames", "1 passed, 0 failed", "ok leftovers")
			expect.Equal(t, "proven", wantOutcomes(t, w.run("--dry-run"), "SHOP-1 ready").Attempts[0].Proven, true)
			expect.Equal(t, "what git would add", gitOutput(w.dir, "ls-files", "--others", "--exclude-standard"), "autofixd.yaml\n")
		})
	}
}

// vendorPytest lets pip do without a registry: it gives the project a wheel that
// leads to the runners' pytest. It returns the folder of that pytest's Python.
func vendorPytest(t *testing.T, files map[string]string) string {
	runners := os.Getenv("AUTOFIXD_TEST_RUNNERS")
	if runners == "" {
		testenv.Missing(t, "AUTOFIXD_TEST_RUNNERS is not set; see .ci/runners")
	}
	bin := filepath.Join(runners, "venv", "bin")
	site := must.Get(exec.Command(filepath.Join(bin, "python3"), "-c", "import pathlib, pytest; print(pathlib.Path(pytest.__file__).parents[1])").Output())
	var wheel strings.Builder
	archive := zip.NewWriter(&wheel)
	for name, content := range map[string]string{
		"runners.pth":                 string(site),
		"pytest-7.dist-info/METADATA": "Metadata-Version: 2.1\nName: pytest\nVersion: 7\n",
		"pytest-7.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"pytest-7.dist-info/RECORD":   "",
	} {
		must.Get(io.WriteString(must.Get(archive.Create(name)), content))
	}
	must.Do(archive.Close())
	files["wheels/pytest-7-py3-none-any.whl"], files["requirements.txt"] = wheel.String(), "--no-index\n--find-links wheels\n"
	return bin
}

func TestInitTellsTheForge(t *testing.T) {
	t.Parallel()
	for remote, want := range map[string]string{
		"git@github.com:acme/shop.git":        "github GITHUB_TOKEN",
		"git@git.example.test:acme/shop.git":  "gitea GITEA_TOKEN",
		"git@gitlab.example.test:acme/shop":   "gitlab GITLAB_TOKEN",
		"git@bitbucket.example.test:acme/api": "local GIT_TOKEN",
		"../shop.git":                         "local ",
	} {
		w := newcomer(t, remote, map[string]string{".forgejo/workflows/ci.yml": ""})
		project := w.initialised()
		expect.Equal(t, remote, string(project.Forge)+" "+project.TokenEnv, want)
		expect.Text(t, readFile(w.path(".env")), project.TokenEnv+"=\n")
	}
}

func TestInitWritesOnceAndNoSecret(t *testing.T) {
	t.Parallel()
	w := newcomer(t, "https://me:pass@word-1@gitlab.example.test/acme/shop.git", nil)
	w.unset("GITLAB_TOKEN")
	const test = "echo 'a: b' # c\nmake \"test\""
	started := w.exec("init", "--test", test, "--glitchtip").wantCode(exitOK)
	written := readFile(w.path("autofixd.yaml"))
	project := must.Get(config.Load(w.path("autofixd.yaml"), w.env)).Projects[0]
	expect.Equal(t, "the project", fmt.Sprint(project.Repo, " ", project.Sentry.Org, " ", project.Sentry.Project, " ", project.Test), "https://gitlab.example.test/acme/shop.git acme shop "+test)
	expect.Equal(t, "glitchtip", project.Sentry.Kind == config.TrackerGlitchTip, true)
	expect.Text(t, started.stdout, "set these in .env", "GITLAB_TOKEN")
	expect.NoText(t, written+started.stdout+readFile(w.path(".env")), "word-1", sentryToken, modelKey)
	expect.Equal(t, "the mode of .env", must.Get(os.Stat(w.path(".env"))).Mode().Perm(), 0o600)
	expect.Text(t, written, "$schema=.autofixd/schema.json")
	expect.Equal(t, "the schema", readFile(w.path(".autofixd/schema.json")), w.exec("init", "--schema").stdout)

	expect.Text(t, w.exec("init", "--name", "other").wantCode(exitUsage).stderr, "overwrites nothing")
	expect.Equal(t, "the config", readFile(w.path("autofixd.yaml")), written)
	expect.Text(t, w.exec("__complete", "run", "--project", "sh").stdout, "shop\n")
}

func TestInitUsesTheProxyAndTheCAInDotEnv(t *testing.T) {
	t.Parallel()
	w, o := newcomer(t, "git@gitlab.example.test:acme/shop.git", nil), newOffice(t)
	w.write("office.pem", o.authority)
	w.write(".env", "HTTPS_PROXY="+o.proxy+"\nGIT_SSL_CAINFO=office.pem\n")
	expect.Equal(t, "the project", w.initialised("--sentry-url", o.serve(w.sentry), "--sentry-org", "acme").Sentry.Project, "shop")
}

func TestInitKnowsWhatGlitchTipNeeds(t *testing.T) {
	t.Parallel()
	w := newcomer(t, "git@gitlab.example.test:acme/shop.git", nil)
	w.env = w.env[:2] // with no token, no server is asked
	expect.Text(t, w.exec("init", "--glitchtip").wantCode(exitUsage).stderr, "no file names the server", "Add --sentry-url")
	found := w.initialised("--sentry-url", "https://glitchtip.example.test", "--sentry-org", "acme", "--sentry-project", "shop").Sentry
	expect.Equal(t, "glitchtip", found.Kind == config.TrackerGlitchTip, true)
	expect.Text(t, readFile(w.path(".env")), "project:read")
}

func TestInitLeavesAProjectsOwnEnvAlone(t *testing.T) {
	t.Parallel()
	const remote, own = "git@gitlab.example.test:acme/shop.git", "DATABASE_URL=postgres://localhost/shop\n"
	w := newcomer(t, remote, nil)
	w.write(".env", own)
	expect.Text(t, w.exec("init").wantCode(exitOK).stdout, ".env exists and was left as it is")
	expect.Equal(t, ".env", readFile(w.path(".env")), own)
	expect.Equal(t, "what git would add", gitOutput(w.dir, "ls-files", "--others", "--exclude-standard"), "autofixd.yaml\n")

	w = newcomer(t, remote, map[string]string{".env": own})
	w.unset("XAI_API_KEY")
	expect.Text(t, w.exec("init").wantCode(exitOK).stdout, "put no token in it", "set these in the environment")

	w = newcomer(t, remote, map[string]string{".env": "if true; then\n"})
	expect.Text(t, w.exec("init").wantCode(exitUsage).stderr, ".env:1", "--config .autofixd/autofixd.yaml")
	expect.Text(t, w.exec("init", "--config", ".autofixd/autofixd.yaml").wantCode(exitOK).stdout, "Wrote .autofixd/autofixd.yaml and .autofixd/.env")
	expect.Equal(t, "what git would add", gitOutput(w.dir, "ls-files", "--others", "--exclude-standard"), ".autofixd/autofixd.yaml\n")
}

func TestInitReadsSentrysFiles(t *testing.T) {
	t.Parallel()
	claims := base64.StdEncoding.EncodeToString([]byte(`{"url":"https://errors.example.test","org":"team"}`))
	for name, test := range map[string]struct{ content, want string }{
		".sentryclirc":             {"[defaults]\nurl = https://errors.example.test/\norg = team\nproject = api\n", "https://errors.example.test team api"},
		"sentry.properties":        {"defaults.url=https://de.sentry.io/\ndefaults.org=team\ndefaults.project=api\n", "https://sentry.io team api"},
		".env.sentry-build-plugin": {"SENTRY_PROJECT=\"api\"\nSENTRY_AUTH_TOKEN=sntrys_" + claims + "_secret\n", "https://errors.example.test team api"},
		"next.config.js":           {"const c = {project: 'no'}\nmodule.exports = withSentryConfig(c, {\n  org: \"team\",\n  project: \"api\",\n})\nserve({url: 'https://cdn.example.test'})\n", "https://sentry.io team api"},
		".env.local":               {"NEXT_PUBLIC_SENTRY_DSN=https://key@o12.ingest.us.sentry.io/34\n", "https://sentry.io 12 34"},
	} {
		w := newcomer(t, "git@gitlab.example.test:acme/shop.git", map[string]string{name: test.content})
		w.env = w.env[:2] // with no token, no server is asked
		found := w.initialised().Sentry
		expect.Equal(t, name, found.URL+" "+found.Org+" "+found.Project, test.want)
	}
}

func TestInitAsksOnlyForWhatItCannotFind(t *testing.T) {
	t.Parallel()
	w := newcomer(t, "", map[string]string{"go.mod": "module shop\n"})
	w.sentry.AddProject("blog")
	refused := w.exec("init").wantCode(exitUsage).stderr
	expect.Text(t, refused, "the checkout has no remote", "one of ", "blog", "  --repo ", "  --sentry-project ")
	expect.Text(t, w.exec("init", "--repo", "https://gitlab.example.test/acme/shop", "--forge", "svn").wantCode(exitUsage).stderr, `forge cannot be "svn"`)
	expect.Text(t, w.exec("init", "--dir", "api").wantCode(exitUsage).stderr, `no folder "api"`)
	expect.Equal(t, "what was written", gitOutput(w.dir, "ls-files", "--others"), "")

	command := exec.CommandContext(t.Context(), os.Getenv(binaryVariable), "init")
	command.Dir, command.Env = w.dir, w.env
	screen := must.Get(pty.Start(command))
	defer screen.Close()
	must.Get(screen.WriteString("git@gitlab.example.test:acme/site.git\nblog\n"))
	shown, _ := io.ReadAll(screen) // it ends with an error when the other side closes
	must.Do(command.Wait())
	expect.NoText(t, string(shown), "Your Sentry organisation", "runs the tests")
	project := must.Get(config.Load(w.path("autofixd.yaml"), w.env)).Projects[0]
	expect.Equal(t, "the answers", project.Repo+" "+project.Sentry.Project, "https://gitlab.example.test/acme/site.git blog")
}
