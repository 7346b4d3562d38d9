package main

import (
	"os"
	"testing"

	"autofixd/internal/onboard"
	"autofixd/internal/onboard/ci"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/standin/model"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func committedNewcomer(t *testing.T, files map[string]string) *world {
	w := newcomer(t, "git@gitlab.example.test:acme/shop.git", files).confine()
	must.Do(os.Remove(w.path("autofixd.yaml")))
	gitOutput(w.dir, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--quiet", "--message=Start")
	return w
}

func TestInitVerifyHasAModelMendWhatFails(t *testing.T) {
	t.Parallel()
	w := committedNewcomer(t, map[string]string{
		".gitlab-ci.yml": "ci:\n  script: [mkdir made, sh lint.sh, sh test.sh]\n",
		"lint.sh":        "true\n", "test.sh": `[ "$MODE" = 'a: "b"' ] || { echo set MODE; exit 1; }`,
	})
	proposal := onboard.Proposal{
		Explanation: "It needs MODE.", Setup: "mkdir made\necho two lines", Lint: "sh lint.sh", Test: "sh test.sh",
		Env: ci.Variables{{Name: "MODE", Value: `a: "b"`}}, AddServices: []onboard.WantedService{}, LeftOut: []detect.LeftOut{},
	}
	w.setScript(script{init: always(model.Answer(proposal))})
	args := []string{"init", "--verify", "--model-url", w.modelURL + "/v1"}

	expect.Text(t, w.exec(args...).wantCode(exitUsage).stderr, "Add --yes")
	key := w.env
	w.unset("XAI_API_KEY")
	failed := w.exec(append(args, "--yes")...).wantCode(exitFailed)
	expect.Text(t, failed.stderr, "with a network:\n    mkdir made", "XAI_API_KEY is not set")
	written := readFile(w.path("autofixd.yaml"))
	expect.Text(t, written, "# NOT PASSING", "set MODE")

	w.env = append(key, "XAI_API_KEY="+modelKey)
	expect.Text(t, w.exec(append(args, "--yes")...).wantCode(exitOK).stdout, "is unchanged", "setup: |-\n      mkdir made\n")
	expect.Equal(t, "the config", readFile(w.path("autofixd.yaml")), written)
	expect.Text(t, w.requests("init")[0].Task, "script: [mkdir made", "set MODE")

	must.Do(os.Remove(w.path("autofixd.yaml")))
	project := w.initialised(append(args[1:], "--yes")...)
	expect.Equal(t, "setup and env", project.Setup+" "+project.Env[0], proposal.Setup+` MODE=a: "b"`)
	expect.Text(t, readFile(w.path("autofixd.yaml")), "# They passed")
}

func TestTheCIsServicesRunInTheSandbox(t *testing.T) {
	t.Parallel()
	testenv.Slow(t, "it starts three servers")
	for _, program := range []string{"psql", "mariadb", "redis-cli"} {
		testenv.Program(t, program)
	}
	w := committedNewcomer(t, map[string]string{".github/workflows/ci.yml": `
on: pull_request
jobs:
  ci:
    services:
      db: {image: "postgres:16", ports: ["5433:5432"], env: {POSTGRES_USER: shop, POSTGRES_DB: shop-test}}
      mysql: {image: "mysql:8", env: {MYSQL_DATABASE: shop}}
      cache: {image: redis}
    env: {DATABASE_URL: "postgres://shop:password@db:5433/shop-test"}
    steps: [{run: sh test.sh}]
`, "test.sh": `set -e
psql "$DATABASE_URL" -c 'CREATE TABLE a ()'
mariadb --no-defaults -h 127.0.0.1 -u shop -ppassword shop -e 'CREATE TABLE a (b int)'
redis-cli set a b
`})
	w.useToolchains()
	expect.Text(t, w.exec("init", "--verify", "--yes").wantCode(exitOK).stdout, "The commands pass")
}
