package staging_test

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/night/staging"
	standin "autofixd/internal/standin/gitlab"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

const shop, name = "acme/shop", "staging"

// bench is a repository on the stand-in, a developer's clone and a mirror.
type bench struct {
	t           *testing.T
	server      *standin.Server
	bare, clone string
	remote      vcs.Remote
	branch      staging.Branch
	base        job.Base
	fixes       int
}

func newBench(t *testing.T) *bench {
	t.Parallel()
	b := &bench{t: t, server: standin.New(t.TempDir(), "token"), clone: t.TempDir()}
	var err error
	b.bare, err = b.server.AddProject(shop)
	b.must(err)
	web := httptest.NewServer(b.server)
	t.Cleanup(web.Close)
	b.remote = vcs.Remote{URL: web.URL + "/" + shop + ".git", Token: redact.NewSecret("GITLAB_TOKEN", "token"), Staging: name}
	b.sh("git init -q --template= -b main && git remote add origin '" + b.bare + "'")
	b.onMain("mkdir lib && for f in cart.go tax.go lib/a.go; do echo old > $f; done")
	b.loseMirror()
	return b
}

func (b *bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) want(what, got, want string) {
	b.t.Helper()
	if got != want {
		b.t.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

// sh runs a script in the clone.
func (b *bench) sh(script string) string {
	b.t.Helper()
	command := exec.Command("sh", "-ec", script)
	var stderr strings.Builder
	command.Dir, command.Stderr = b.clone, &stderr
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=/dev/null",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid"}
	out, err := command.Output()
	if err != nil {
		b.t.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (b *bench) onRemote(args string) string {
	b.t.Helper()
	return b.sh("git -C '" + b.bare + "' " + args)
}

func (b *bench) onMain(script string) {
	b.t.Helper()
	b.sh(script + "\ngit add -A; git commit -q --allow-empty -m Work; git push -q origin main")
}

// fix pushes one commit on main's tip to a new branch.
func (b *bench) fix(script string) staging.Fix {
	b.t.Helper()
	b.fixes++
	branch := fmt.Sprint("autofix/SHOP-", b.fixes)
	commit := b.sh("git checkout -q -b " + branch + "\n" + script +
		"\ngit add -A; git commit -q -m 'Fixes SHOP-1'; git push -q origin HEAD; git rev-parse HEAD; git checkout -q main")
	return staging.Fix{Branch: branch, Commit: commit}
}

func (b *bench) loseMirror() {
	b.t.Helper()
	mirror, err := vcs.OpenMirror(filepath.Join(b.t.TempDir(), "mirror.git"), b.remote)
	b.must(err)
	b.branch = staging.Branch{Mirror: mirror, Name: name, Author: job.Author{Name: "autofixd", Email: "autofixd@example.invalid"},
		Subject: func(_ context.Context, _ job.Base, words string) (string, error) { return escape.Subject(words), nil }}
}

func (b *bench) plan(fixes ...staging.Fix) staging.Plan {
	b.t.Helper()
	var err error
	b.base, err = b.branch.Mirror.Fetch(b.t.Context(), "")
	b.must(err)
	plan, err := b.branch.Plan(b.t.Context(), b.base, fixes, time.Now())
	b.must(err)
	return plan
}

// stage plans and pushes, and fails if there is nothing to push.
func (b *bench) stage(fixes ...staging.Fix) staging.Plan {
	b.t.Helper()
	plan := b.plan(fixes...)
	b.must(b.branch.Mirror.Push(b.t.Context(), plan.Commit, name))
	b.onRemote("fsck --strict --no-dangling")
	return plan
}

// staged lists how the branch differs from main.
func (b *bench) staged() string {
	b.t.Helper()
	return strings.Join(strings.Fields(b.onRemote("diff --no-renames --name-status main staging")), " ")
}
