package detect

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func repoOf(files map[string]string) fstest.MapFS {
	repo := fstest.MapFS{}
	for name, content := range files {
		repo[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return repo
}

// withSteps is a repository whose one job runs each of scripts. others are names and contents.
func withSteps(scripts []string, others ...string) fstest.MapFS {
	workflow := "on: pull_request\njobs:\n  ci:\n    steps:\n"
	for _, script := range scripts {
		workflow += fmt.Sprintf("      - run: %q\n", script)
	}
	files := map[string]string{".github/workflows/ci.yml": workflow}
	for i := 0; i < len(others); i += 2 {
		files[others[i]] = others[i+1]
	}
	return repoOf(files)
}

func (f Fresh) short() string {
	return strings.ReplaceAll(strings.Join([]string{f.Setup.Line, f.Build.Line, f.Lint.Line, f.Test.Line}, " | "), andThen, ", ")
}

func TestTheCIsCommandsAreSorted(t *testing.T) {
	const venv, enter = makeVenv + ", " + enterVenv + ", ", enterVenv + ", "
	for name, c := range map[string]struct {
		scripts, files []string
		want           string
	}{
		"generate, types and format": {
			scripts: []string{"npm ci", "npx prisma generate", "npm run check-types && npm run format:check", "npm test"},
			want:    "npm ci, (npx prisma generate || true) | npx prisma generate | npm run check-types, npm run format:check | npm test"},
		"a build is a check after the last one, and a preparation before": {
			scripts: []string{"npm ci", "npm run build:packages", "npm test -- --shard=1/4", "npm run build", "cp a b"},
			want:    "npm ci | npm run build:packages | npm run build | npm test --"},
		"folders and exports": {
			scripts: []string{"cd ui\nnpm ci\nexport PATH=$PWD/bin:$PATH\nnpm test", "(cd docs && make lint)\nmake test"},
			want:    "(cd ui && npm ci) |  | (cd docs && make lint) | (cd ui && export PATH=$PWD/bin:$PATH && npm test), make test"},
		"python gets an environment, and tests the copy": {
			scripts: []string{"sudo apt-get install -y libpq-dev\npip install '.[test]'\ncp .env.test .env", "mypy app tests", "pytest"},
			want:    venv + "pip install -e '.[test]', cp .env.test .env |  | " + enter + "mypy app tests | " + enter + "pytest"},
		"a wheel is not built only to be installed": {
			scripts: []string{"python -m build --wheel", "pip install dist/*.whl", "pytest"},
			want:    venv + "pip install -e . |  |  | " + enter + "pytest"},
		"a package manager from an action": {
			scripts: []string{"corepack enable", "pnpm i", "pnpm ok"},
			files:   []string{"package.json", `{"packageManager":"pnpm@9.1.0+sha","scripts":{"ok":"vitest run"}}`},
			want:    "npm install --global --prefix ~/.local pnpm@9.1.0, pnpm i |  |  | pnpm ok"},
		"what make hides": {
			scripts: []string{"make tools", "make check"},
			files:   []string{"go.mod", "", "Makefile", "tools:\n\tgo install x@v1\ncheck: unit\nunit:\n\tgo test ./...\n"},
			want:    "go mod download, make tools |  |  | make check"},
		"maven fetches as it goes": {
			scripts: []string{"./mvnw -B verify"}, want: "(./mvnw -B verify || true) |  |  | ./mvnw --offline -B verify"},
		"a migration deploys nothing": {
			scripts: []string{"npx prisma migrate deploy", "cargo test --release"},
			want:    " | npx prisma migrate deploy |  | cargo test --release"},
		"lines that read each other stay together": {
			scripts: []string{"gofmt -l .\nexit $?", "go test"}, want: " |  | bash -ec 'gofmt -l .\nexit $?' | go test"},
		"a pipe hides no failure": {
			scripts: []string{"make lint | tee log", "make test"}, want: " |  | (set -o pipefail && make lint | tee log) | make test"},
		"the manifests install where the CI does not": {
			scripts: []string{"npm test"}, files: []string{"package.json", "{}", "package-lock.json", ""}, want: "npm ci |  |  | npm test"},
		"the manifests give what the CI cannot": {
			scripts: []string{"npm ci", "npm run lint", "docker compose up -d", "npm test"},
			files:   []string{"package.json", `{"scripts":{"test":"jest"}}`, "package-lock.json", ""},
			want:    "npm ci |  | npm run lint | npm run test"},
	} {
		if got := InFreshClone(withSteps(c.scripts, c.files...), ".").short(); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestWhatCannotRunIsLeftOutAndNamed(t *testing.T) {
	token := "ghp_" + (rand.Text() + rand.Text())[:36]
	for script, why := range map[string]string{
		"npm run e2e":                         "browser",
		"./check.sh":                          "containers",
		"npm audit":                           "network",
		"npm run lint -- ${{ secrets.KEY }}":  "secret",
		"npm run lint -- $SET_IN_THE_FORGE":   "secret",
		"npm run lint -- --token " + token:    "secret",
		"npm run fmt && git diff --exit-code": "asks git",
	} {
		found := InFreshClone(withSteps([]string{"npm test", script},
			"package.json", `{"scripts":{"e2e":"playwright test"}}`, "check.sh", "docker run x"), ".")
		all := fmt.Sprint(found.short(), found.LeftOut)
		if len(found.LeftOut) != 1 || !strings.Contains(found.LeftOut[0].Why, why) || found.Test.Line != "npm test" ||
			strings.Contains(all, token) || strings.Contains(found.short(), "lint") {
			t.Errorf("%s gave %s", script, all)
		}
	}
}

func TestNothingIsTakenFromAJobThatShips(t *testing.T) {
	for _, ships := range []string{"npm publish", "./scripts/deploy.sh", "git push", "mvn -B deploy", "pnpm run release:beta",
		"rsync -az dist/ www@example.com:/var/www", "aws s3 sync dist s3://site"} {
		found := InFreshClone(withSteps([]string{"make lint", "make test", ships}), ".")
		if found.short() != " |  |  | " || len(found.LeftOut) != 1 {
			t.Errorf("%s gave %s, %v", ships, found.short(), found.LeftOut)
		}
	}
}

func TestServicesVariablesAndVersions(t *testing.T) {
	found := InFreshClone(repoOf(map[string]string{".nvmrc": "v20\n", ".gitlab-ci.yml": `
test:
  image: node:22-slim
  services: [{name: "postgres:16", alias: db}, redis, "mongo:7"]
  variables:
    POSTGRES_DB: shop
    POSTGRES_USER: postgres
    DATABASE_URL: postgres://postgres@db:5432/shop
    REDIS_HOST: redis
    NODE_ENV: test
  script: ["apt-get install -y --no-install-recommends libvips-dev", npm ci, npm test]
`}), ".")
	got := fmt.Sprint(found.Env, found.Toolchains, found.Packages, len(found.Services), found.Test.Line)
	want := "[{POSTGRES_DB shop} {POSTGRES_USER postgres} {DATABASE_URL postgres://postgres@127.0.0.1:5432/shop} " +
		"{REDIS_HOST 127.0.0.1}] [{node 22}] [libvips-dev postgresql redis-server] 2(export NODE_ENV=test && npm test)"
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !strings.Contains(found.Services[0].Run, `CREATE DATABASE "shop"`) || !strings.Contains(found.LeftOut[0].What, "mongo") {
		t.Error(found.Services, found.LeftOut)
	}
}

func TestAnInstallJobServesTheOthersAndNothingGoesUnnamed(t *testing.T) {
	found := InFreshClone(repoOf(map[string]string{".gitlab-ci.yml": `
install: {script: [npm ci --prefer-offline]}
test: {script: [npm test], variables: {KEY: $FROM_SETTINGS}}
odd: {script: [./tools/compare]}
staging: {script: [npm run build]}
`}), ".")
	expect.Equal(t, "the commands", found.short(), "npm ci --prefer-offline |  |  | npm test")
	expect.Text(t, fmt.Sprint(found.LeftOut), "the variables KEY", "job odd none of its commands", "job staging it releases")
}

func TestTestsThatCannotRunAsTheyAreStillGiveTheirServices(t *testing.T) {
	found := InFreshClone(repoOf(map[string]string{"Gemfile": "", "bin/rails": "", "test/a.rb": "", ".gitlab-ci.yml": `
test: {services: [postgres], variables: {RAILS_ENV: test}, script: ["bin/rails db:test:prepare test test:system"]}
`}), ".")
	expect.Equal(t, "what is taken", fmt.Sprint(found.Test.Line, found.Env, len(found.Services), len(found.LeftOut)),
		"bin/rails test[{RAILS_ENV test}] 1 1")
}

func TestAProjectOfAMonorepoTakesItsOwnJobs(t *testing.T) {
	found := InFreshClone(repoOf(map[string]string{"api/go.mod": "go 1.27.1\n", ".gitlab-ci.yml": `
api: {script: [cd api, go vet ./..., go test ./...]}
web: {script: [cd web, npm ci, npm test]}
`}), "api")
	if got := fmt.Sprint(found.short(), found.Toolchains); got != "go mod download |  | go vet ./... | go test ./...[{go 1.27.1}]" {
		t.Error(got)
	}
}

func TestChecksThatAConfigLacks(t *testing.T) {
	repo := withSteps([]string{"npm run types", "npm run lint", "npx prettier --check .", "npm test"}, "package.json",
		`{"scripts":{"types":"tsc","lint":"eslint .","test":"jest","all":"npm run types && prettier --check ."}}`)
	checks := InFreshClone(repo, ".").Checks
	for commands, want := range map[job.Commands]string{
		{Lint: "npm run lint", Test: "npm run test"}:              "npm run types; npx prettier --check .; ",
		{Lint: "npm run all && npx eslint src", Test: "npx jest"}: "",
	} {
		var got string
		for _, check := range Lacking(repo, checks, commands) {
			got += check.Line + "; "
		}
		if got != want {
			t.Errorf("%v lacks %q, want %q", commands, got, want)
		}
	}
}

func TestAJobThatTestsOtherProjectsAgainstThisOneIsLeftOut(t *testing.T) {
	found := InFreshClone(repoOf(map[string]string{".github/workflows/ci.yml": `
on: pull_request
jobs: {downstream: {steps: [{uses: actions/checkout@v4, with: {path: lib}}, {run: make test, working-directory: app}]}}
`}), ".")
	expect.Equal(t, "what is taken", fmt.Sprint(found.Test.Line, len(found.LeftOut)), "1")
}

func TestAJobOfActionsAloneIsNamedIfItReadsTheCode(t *testing.T) {
	found := InFreshClone(repoOf(map[string]string{".github/workflows/ci.yml": `
on: pull_request
jobs:
  strings: {steps: [{uses: actions/checkout@v4}, {uses: actions/setup-node@v4}, {uses: acme/sorted-strings@v1}]}
  greet: {steps: [{uses: acme/welcome@v1}]}
  unit: {steps: [{uses: actions/checkout@v4}, {uses: acme/free-disk@v1}, {run: make test}]}
`}), ".")
	expect.Equal(t, "what is named", fmt.Sprint(found.LeftOut),
		"[{acme/sorted-strings (.github/workflows/ci.yml, job strings) it is an action, which runs only in the pipeline}]")
}
