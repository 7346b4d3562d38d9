package main

import (
	"os"
	"strings"
	"testing"

	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func shopWith(t *testing.T, name, content string) *world {
	return newcomer(t, "https://gitlab.example.com/acme/shop.git", map[string]string{
		"package.json": `{"scripts":{"test":"node --test"}}`, "Dockerfile": "theirs", name: content,
	})
}

func TestInitWritesAContainerBesideTheConfig(t *testing.T) {
	t.Parallel()
	w := shopWith(t, ".nvmrc", "22")
	ended := w.exec("init", "--container", "--sentry-org", "acme", "--sentry-project", "shop").wantCode(exitOK)
	expect.Text(t, ended.stdout, "  docker compose up --build --detach")
	expect.NoText(t, ended.stdout, "data_dir")
	expect.Text(t, readFile(w.path(".autofixd/container/Dockerfile")), "node:22-bookworm")
	expect.Text(t, readFile(w.path("compose.yaml")), `context: "./.autofixd/container"`, `env_file: "./.env"`)
	expect.Equal(t, "the application's Dockerfile", readFile(w.path("Dockerfile")), "theirs")
	expect.NoText(t, gitOutput(w.dir, "status", "--short", "--untracked-files"), "container/autofixd", ".env")

	// As in a colleague's clone, after someone has changed the Dockerfile.
	must.Do(os.Remove(w.path(".autofixd/container/autofixd")))
	w.write(".autofixd/container/Dockerfile", "edited")
	again := decode[initJSON](w.exec("init", "--container", "--json").wantCode(exitOK)).Container
	expect.Equal(t, "written", strings.Join(again.Written, " "), w.path(".autofixd/container/autofixd"))
	expect.Equal(t, "kept", strings.Join(again.Kept, " "), w.path(".autofixd/container/Dockerfile"))
	expect.Equal(t, "the edit", readFile(w.path(".autofixd/container/Dockerfile")), "edited")
}

func TestInitDoesNotHideTheApplicationsComposeFile(t *testing.T) {
	t.Parallel()
	w := shopWith(t, "docker-compose.yml", "theirs")
	w.initialised("--sentry-org", "acme", "--sentry-project", "shop", "--lint", "uv run ruff check")
	gitOutput(w.dir, "add", "--force", ".env")
	w.write("autofixd.yaml", strings.Replace(readFile(w.path("autofixd.yaml")), ".autofixd/data", "state", 1))
	expect.Text(t, w.exec("init", "--container").wantCode(exitOK).stdout,
		"docker compose -f ", ".autofixd/compose.yaml", "data_dir does not lead")
	if _, err := os.Stat(w.path("compose.yaml")); err == nil {
		t.Error("compose.yaml would hide docker-compose.yml")
	}
	compose := readFile(w.path(".autofixd/compose.yaml"))
	expect.Text(t, compose, `source: "../autofixd.yaml"`, "seccomp=./container/seccomp.json", `- "GITLAB_TOKEN"`)
	expect.NoText(t, compose, "env_file")
	expect.Text(t, readFile(w.path(".autofixd/container/Dockerfile")), "python:", "node:", " uv\n")
}
