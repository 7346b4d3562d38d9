package vcs

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

const branch = "autofix/SHOP-1"

func TestPushCreatesABranchAndNeverMovesOne(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n", "src/b.txt": "b\n"}, func(t *testing.T, p *project) {
		fix := p.commitChange(p.change(files{"src/b.txt": "fixed\n", "src/copy.txt": "fixed\n"}))
		moved := p.commit(files{"later.txt": "the base moves on\n"})
		expect.NoError(t, p.mirror.Push(p.ctx(), fix, branch))
		expect.NoError(t, p.mirror.Push(p.ctx(), fix, branch))
		git(t, p.repo, "fsck", "--strict")
		expect.Equal(t, "pushed file", git(t, p.repo, "show", branch+":src/b.txt"), "fixed")

		git(t, p.repo, "branch", "autofix/SHOP-2", p.base.Commit)
		git(t, p.repo, "pack-refs", "--all")
		expect.Equal(t, "fast-forward is refused", errors.Is(p.mirror.Push(p.ctx(), fix, "autofix/SHOP-2"), ErrBranchTaken), true)
		other := p.commitChange(p.change(files{"a.txt": "other\n"}))
		expect.Equal(t, "overwrite is refused", errors.Is(p.mirror.Push(p.ctx(), other, branch), ErrBranchTaken), true)

		branches, err := p.mirror.Branches(p.ctx())
		expect.NoError(t, err)
		expect.Equal(t, "branches", fmt.Sprint(branches), fmt.Sprint(map[string]string{branch: fix, "autofix/SHOP-2": p.base.Commit, "main": moved}))
		expect.Equal(t, "main", git(t, p.repo, "rev-parse", "main"), moved)

		// Once it is merged, a workspace must find the commit among the fetched objects.
		git(t, p.repo, "reset", "-q", "--hard", fix)
		p.fetch()
		expect.Equal(t, "log", git(t, p.fill(), "log", "-1", "--format=%s"), "Fix the total")
	})
}

func TestPushRefusesEveryOtherBranch(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	fix := p.commitChange(p.change(files{"a.txt": "b\n"}))
	before := git(t, p.repo, "for-each-ref")
	for _, name := range []string{"", "main", "new", "autofix", "autofix/", "autofixed/a", "Autofix/a", "autofix/../new",
		"refs/heads/autofix/a", "autofix/a b", "autofix/a\nb", "autofix/a:main", "autofix/a.lock", "autofix//a"} {
		expect.Problem(t, p.mirror.Push(p.ctx(), fix, name), job.Lasting, "refusing to push")
	}
	expect.Equal(t, "refs", git(t, p.repo, "for-each-ref"), before)
	git(t, p.repo, "branch", "autofix")
	expect.Problem(t, p.mirror.Push(p.ctx(), fix, branch), job.Refused, "a branch named autofix")
}

func TestPushDoesNotBringBackDroppedHistory(t *testing.T) {
	overBoth(t, files{"leaked.txt": "a key\n"}, func(t *testing.T, p *project) {
		fix := p.commitChange(p.change(files{"a.txt": "a\n"}))
		git(t, p.repo, "commit", "-q", "--amend", "-m", "Rewritten")
		git(t, p.repo, "reflog", "expire", "--expire=now", "--all")
		git(t, p.repo, "gc", "-q", "--prune=now")
		expect.Problem(t, p.mirror.Push(p.ctx(), fix, branch), job.Lasting, "--force")
		expect.Equal(t, "branches", git(t, p.repo, "branch", "--list", "autofix/*"), "")
	})
}

func TestPushLooksBeforeItPushesAgain(t *testing.T) {
	t.Parallel()
	after := func(then meddler) meddler {
		return func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
			backend.ServeHTTP(httptest.NewRecorder(), r)
			then(w, r, backend)
		}
	}
	for name, c := range map[string]struct {
		meddle meddler
		pushes int32
	}{
		"502 before it took effect": {answer(502), 2},
		"502 after it took effect":  {after(answer(502)), 1},
		"cut after it took effect":  {after(func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }), 1},
		"an empty success": {func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Content-Type", "application/x-git-receive-pack-result")
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
			s := serve(t, p)
			p.fetch()
			fix := p.commitChange(p.change(files{"a.txt": "b\n"}))
			s.once(isPush, c.meddle)
			expect.NoError(t, p.mirror.Push(p.ctx(), fix, branch))
			expect.Equal(t, "branch", git(t, p.repo, "rev-parse", branch), fix)
			expect.Equal(t, "pushes", s.pushes.Load(), c.pushes)
		})
	}
}

func TestPushLosesARaceForTheBranch(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	s := serve(t, p)
	p.fetch()
	s.once(isPush, func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		_ = exec.Command("git", "-C", p.repo, "branch", branch).Run()
		backend.ServeHTTP(w, r)
	})
	err := p.mirror.Push(p.ctx(), p.commitChange(p.change(files{"a.txt": "b\n"})), branch)
	expect.Equal(t, "taken", errors.Is(err, ErrBranchTaken), true)
	expect.Equal(t, "branch", git(t, p.repo, "rev-parse", branch), p.base.Commit)
}

func TestARefusedPushSaysWhy(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	files{".git/hooks/pre-receive": "#!/bin/sh\necho 'Commits must be signed.' >&2\nexit 1\n"}.write(t, p.repo)
	fix := p.commitChange(p.change(files{"a.txt": "b\n"}))
	expect.NoError(t, p.mirror.Push(p.ctx(), fix, "autofix/hooks-do-not-run-on-this-host"))

	s := serve(t, p)
	p.fetch()
	fix = p.commitChange(p.change(files{"a.txt": "c\n"}))
	expect.Problem(t, p.mirror.Push(p.ctx(), fix, branch), job.Refused, "hook declined", "Commits must be signed.", "author.signing_key")
	expect.Equal(t, "pushes", s.pushes.Load(), 1)
	files{".git/hooks/pre-receive": "#!/bin/sh\necho 'a.txt is too large.' >&2\nexit 1\n"}.write(t, p.repo)
	expect.Problem(t, p.mirror.Push(p.ctx(), fix, branch), job.Lasting, "a.txt is too large.", "push rules")
	expect.Problem(t, p.mirror.PushRevision(p.ctx(), fix, "main"), job.Misconfigured, "the default branch")
	git(t, p.repo, "branch", "develop")
	expect.Problem(t, p.mirror.PushRevision(p.ctx(), fix, "develop"), job.Lasting, "which autofixd did not make")
	git(t, p.repo, "config", "http.receivepack", "false")
	expect.Problem(t, p.mirror.Push(p.ctx(), fix, branch), job.Refused, "not allowed to push", "GITLAB_TOKEN", "write_repository")
}

func TestCommitIsWhatGitWouldMake(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	tree := git(t, p.repo, "rev-parse", "HEAD^{tree}")
	signature := "auto fixd <bot@example.invalid> 1800000000 +0000"
	want := gitIn(t, p.repo, fmt.Sprintf("tree %s\nparent %s\nauthor %s\ncommitter %[3]s\n\nFix\n\nWhy.\n", tree, p.base.Commit, signature),
		"hash-object", "-t", "commit", "--stdin")
	for _, when := range []time.Time{time.Unix(1_800_000_000, 0).UTC(), time.Unix(1_800_000_000, 5).In(time.FixedZone("", 3600))} {
		got, err := p.mirror.Commit(NewCommit{Tree: tree, Parent: p.base.Commit, Message: "Fix\x00\n\nWhy.",
			AuthorName: "auto\nfixd", AuthorEmail: "<bot@example.invalid>", Time: when})
		expect.NoError(t, err)
		expect.Equal(t, "commit", got, want)
		message, err := p.mirror.Message(got)
		expect.NoError(t, err)
		expect.Equal(t, "message", message, "Fix\n\nWhy.\n")
	}
	_, err := p.mirror.Commit(NewCommit{Tree: strings.Repeat("1", 40), Parent: p.base.Commit})
	expect.Equal(t, "an unknown tree fails", err != nil, true)
}

func TestASavedChangeOutlivesTheMirror(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n", "src/b.txt": "b\n"})
	change := p.change(files{"src/b.txt": "fixed\n", "src/new/c.bin": "\x00\x01"})
	want := p.commitChange(change)
	saved, err := p.mirror.Export(change)
	expect.NoError(t, err)
	nothing, err := p.mirror.Export(p.change(nil))
	expect.NoError(t, err)

	expect.NoError(t, os.RemoveAll(p.mirrorDir()))
	p.commit(files{"later.txt": "the base moves on\n"})
	p.open(Remote{URL: p.repo})
	for _, damaged := range [][]byte{nil, saved[:12], saved[:len(saved)-1], append(saved[:len(saved)-1:len(saved)-1], ^saved[len(saved)-1])} {
		expect.Problem(t, p.mirror.Import(damaged), job.Lasting, "damaged")
	}
	expect.NoError(t, p.mirror.Import(nothing))
	expect.NoError(t, p.mirror.Import(saved))
	// A power cut can leave an object empty.
	objects, _ := filepath.Glob(filepath.Join(p.mirror.stagedDir(), "objects/??/*"))
	expect.NoError(t, errors.Join(os.Chmod(objects[0], 0o644), os.Truncate(objects[0], 0)))
	expect.NoError(t, p.mirror.Import(saved))
	p.fetch()
	expect.Equal(t, "commit", p.commitChange(change), want)
	expect.NoError(t, p.mirror.Push(p.ctx(), want, branch))
	git(t, p.repo, "fsck", "--strict")
}

func TestBranchName(t *testing.T) {
	expect.Equal(t, "first", DefaultPrefix.Branch("SHOP-API-1A", 1), "autofix/SHOP-API-1A")
	expect.Equal(t, "third", DefaultPrefix.Branch("SHOP-1", 3), "autofix/SHOP-1-3")
	expect.Equal(t, "odd", DefaultPrefix.Branch("../a b@{.lock", 0), "autofix/a-b-lock")
	long := strings.Repeat("A", 300)
	expect.Equal(t, "long ids collide", DefaultPrefix.Branch(long+"-1", 1) == DefaultPrefix.Branch(long+"-2", 1), false)
	rapid.Check(t, func(t *rapid.T) {
		name := DefaultPrefix.Branch(rapid.String().Draw(t, "id"), rapid.IntRange(0, 99).Draw(t, "attempt"))
		if !validBranch(name) || strings.Count(name, "/") != 1 || len(name) > 120 {
			t.Fatalf("%q is no good as a branch", name)
		}
	})
}
