package vcs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// wantSound has git check that the mirror holds the repository's whole history.
func wantSound(t *testing.T, p *project) {
	t.Helper()
	expect.Equal(t, "base", p.base, job.Base{Branch: "main", Commit: git(t, p.repo, "rev-parse", "main")})
	git(t, p.mirrorDir(), "fsck", "--strict")
	expect.Equal(t, "history", git(t, p.mirrorDir(), "rev-list", "--objects", "HEAD"), git(t, p.repo, "rev-list", "--objects", "main"))
}

func TestFetchFollowsTheBranchWhereverItMoves(t *testing.T) {
	overBoth(t, files{"a.txt": strings.Repeat("a line\n", 500), "src/b.txt": "b\n"}, func(t *testing.T, p *project) {
		first := p.base.Commit
		git(t, p.repo, "checkout", "-qb", "side")
		p.commit(files{"a.txt": strings.Repeat("a line\n", 501)})
		git(t, p.repo, "checkout", "-q", "main")
		p.commit(files{"src/c.txt": "c\n"})
		git(t, p.repo, "merge", "-q", "-m", "Merge", "side")
		git(t, p.repo, "gc", "-q")
		p.fetch()
		wantSound(t, p)

		git(t, p.repo, "reset", "-q", "--hard", first)
		p.fetch()
		wantSound(t, p)

		p.commit(files{"rewritten.txt": "new\n"})
		git(t, p.repo, "reflog", "expire", "--expire=now", "--all")
		git(t, p.repo, "gc", "-q", "--prune=now")
		p.fetch()
		wantSound(t, p)

		side, err := p.mirror.Fetch(p.ctx(), "side")
		expect.NoError(t, err)
		expect.Equal(t, "side", side, job.Base{Branch: "side", Commit: git(t, p.repo, "rev-parse", "side")})
		expect.Equal(t, "warnings", strings.Join(p.events, "\n"), "")
	})
}

func TestFetchTakesOnlyWhatIsNewOnTheBranch(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n", "b.txt": "b\n"}, func(t *testing.T, p *project) {
		git(t, p.repo, "checkout", "-qb", "private")
		p.commit(files{"private.txt": "not for the sandbox\n"})
		git(t, p.repo, "tag", "-am", "Tag", "v1")
		git(t, p.repo, "checkout", "-q", "main")
		p.commit(files{"a.txt": "aa\n"})
		p.fetch()
		if counts := git(t, p.mirrorDir(), "count-objects", "-v"); !strings.Contains(counts, "in-pack: 7\n") {
			t.Fatalf("want two commits, two trees and three files:\n%s", counts)
		}
	})
}

func TestFetchNamesWhatIsMissing(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n"}, func(t *testing.T, p *project) {
		_, err := p.mirror.Fetch(p.ctx(), "master")
		expect.Problem(t, err, job.Refused, `no branch "master"`, "(main)")
		git(t, p.repo, "symbolic-ref", "HEAD", "refs/heads/unborn")
		_, err = p.mirror.Fetch(p.ctx(), "")
		expect.Problem(t, err, job.Refused, "no default branch")
		git(t, p.repo, "update-ref", "-d", "refs/heads/main")
		_, err = p.mirror.Fetch(p.ctx(), "")
		expect.Problem(t, err, job.Refused, "is empty")
		expect.NoError(t, os.RemoveAll(filepath.Join(p.repo, ".git")))
		_, err = p.mirror.Fetch(p.ctx(), "")
		expect.Problem(t, err, job.Refused, "there is no", "repository at")
	})
}

func TestFetchReadsEveryKindOfLocalRepository(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	tip := p.commit(files{"a.txt": "b\n"})
	for name, kind := range map[string]struct {
		make            []string
		branch, commits string
	}{
		"bare":     {[]string{"clone", "--bare", "."}, "main", "2"},
		"shallow":  {[]string{"clone", "--depth=1", "file://" + p.repo}, "main", "1"},
		"linked":   {[]string{"worktree", "add", "-b", "topic"}, "topic", "2"},
		"detached": {[]string{"worktree", "add", "--detach"}, "HEAD", "2"},
	} {
		dir := filepath.Join(p.dir, name)
		git(t, p.repo, append(kind.make, dir)...)
		p.open(Remote{URL: dir})
		p.fetch()
		expect.Equal(t, name, p.base, job.Base{Branch: kind.branch, Commit: tip})
		expect.Equal(t, name+" commits", git(t, p.fill(), "rev-list", "--count", "HEAD"), kind.commits)
	}
}

func TestADamagedMirrorHealsItself(t *testing.T) {
	t.Parallel()
	each := func(pattern string, damage func(path string) error) func(string) error {
		return func(dir string) error {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			if len(paths) == 0 {
				return fs.ErrNotExist
			}
			var err error
			for _, path := range paths {
				err = errors.Join(err, os.Chmod(path, 0o755), damage(path))
			}
			return err
		}
	}
	cut := func(size int64) func(string) error {
		return func(path string) error { return os.Truncate(path, size) }
	}
	for name, damage := range map[string]func(dir string) error{
		"no config":   each("config", os.Remove),
		"half config": each("config", cut(9)),
		"empty HEAD":  each("HEAD", cut(0)),
		"no objects":  each("objects", os.RemoveAll),
		"half a pack": each("objects/pack/*.pack", cut(60)),
		"empty index": each("objects/pack/*.idx", cut(0)),
		"index alone": each("objects/pack/*.pack", os.Remove),
		"flipped bit": each("objects/pack/*.pack", func(path string) error {
			pack, _ := os.ReadFile(path)
			pack[len(pack)-30] ^= 1
			return os.WriteFile(path, pack, 0o644)
		}),
		"unfinished download": func(dir string) error {
			return os.WriteFile(filepath.Join(dir, "objects/pack/tmp_pack_1"), []byte("PACK"), 0o644)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
			expect.NoError(t, damage(p.mirrorDir()))
			p.open(Remote{URL: p.repo})
			p.fetch()
			wantSound(t, p)
			left, _ := filepath.Glob(filepath.Join(p.mirrorDir(), "objects/pack/tmp_*"))
			expect.Equal(t, "temporary files", len(left), 0)
		})
	}
}

func TestAnOpenMirrorSurvivesLosingItsFiles(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n"}, func(t *testing.T, p *project) {
		firstPack, _ := filepath.Glob(filepath.Join(p.mirrorDir(), "objects/pack/*"))
		p.commit(files{"b.txt": "b\n"})
		p.fetch()
		for _, path := range firstPack {
			expect.NoError(t, os.Remove(path))
		}
		p.fetch()
		wantSound(t, p)
		expect.NoError(t, os.RemoveAll(p.mirrorDir()))
		p.fetch()
		wantSound(t, p)
	})
}

func TestAMirrorIsKeptUntilItsURLChanges(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	p.open(Remote{URL: p.repo + "/"})
	_, err := p.mirror.Tree(p.base.Commit)
	expect.NoError(t, err)
	p.open(Remote{URL: filepath.Join(p.dir, "other")})
	_, err = p.mirror.Tree(p.base.Commit)
	expect.Problem(t, err, job.Lasting, p.base.Commit)
}

func TestOpenMirrorRefusesOtherAddresses(t *testing.T) {
	for _, url := range []string{"", "shop", "git@example.invalid:a/b.git", "ssh://example.invalid/a", "https:///a", "https://bot:" + token + "@example.invalid/a"} {
		_, err := OpenMirror(t.TempDir(), Remote{URL: url})
		expect.Problem(t, err, job.Misconfigured, "repo")
		expect.Equal(t, "shows the password", strings.Contains(err.Error(), token), false)
	}
}

func TestFetchExplainsAServersAnswer(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	s := serve(t, p)
	var followed atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { followed.Store(true) }))
	defer elsewhere.Close()
	hangUp := func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }
	redirect := func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		http.Redirect(w, r, elsewhere.URL+r.URL.RequestURI(), http.StatusFound)
	}
	signIn := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { _, _ = w.Write([]byte("<html>Sign in")) }
	for _, c := range []struct {
		token  string
		meddle meddler
		kind   job.ProblemKind
		words  []string
	}{
		{"", nil, job.Refused, []string{"asks for a token", "Set GITLAB_TOKEN"}},
		{"wrong-token", nil, job.Refused, []string{"does not accept the token", "denied for [secret]", "GITLAB_TOKEN"}},
		{token, answer(403), job.Refused, []string{"not allowed to read"}},
		{token, answer(400), job.Lasting, []string{"HTTP 400"}},
		{token, answer(429), job.Transient, []string{"HTTP 429"}},
		{token, answer(502), job.Transient, []string{"HTTP 502"}},
		{token, hangUp, job.Transient, []string{"cannot reach", s.url}},
		{token, redirect, job.Refused, []string{"redirects to", elsewhere.URL}},
		{token, signIn, job.Refused, []string{"does not answer as a git repository"}},
	} {
		s.always(c.meddle)
		p.open(withToken(s.url, c.token))
		_, err := p.mirror.Fetch(p.ctx(), "")
		expect.Problem(t, err, c.kind, c.words...)
	}
	expect.Equal(t, "followed the redirect", followed.Load(), false)
}

func TestAURLWorksWithoutDotGit(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	p.open(withToken(strings.TrimSuffix(serve(t, p).url, ".git")+"/", token))
	p.fetch()
	expect.NoError(t, p.mirror.Push(p.ctx(), p.commitChange(p.change(files{"a.txt": "b\n"})), "autofix/SHOP-1"))
	expect.Equal(t, "config holds the token", strings.Contains(git(t, p.mirrorDir(), "config", "--list"), token), false)
}

func TestFetchTriesAgainAfterACutDownload(t *testing.T) {
	t.Parallel()
	for _, keep := range []int{0, 8, 20, 100} {
		p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
		serve(t, p).once(isDownload, func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
			whole := httptest.NewRecorder()
			backend.ServeHTTP(whole, r)
			w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
			_, _ = w.Write(whole.Body.Bytes()[:keep])
		})
		p.fetch()
		wantSound(t, p)
		expect.Equal(t, "warnings", len(p.events), 1)
	}
}

func TestFetchDoesNotWaitForEver(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	serve(t, p).always(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/x-git-upload-pack-advertisement")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	stopped := errors.New("stopped")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 50*time.Millisecond, stopped)
	defer cancel()
	_, err := p.mirror.Fetch(ctx, "")
	expect.Equal(t, "error", err, stopped)

	p.mirror.origin.(*httpOrigin).patience = 50 * time.Millisecond
	_, err = p.mirror.Fetch(p.ctx(), "")
	expect.Problem(t, err, job.Transient, "sent nothing for 50ms")
}

func TestPacksDoNotPileUp(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "0\n"})
	first := p.base.Commit
	for night := range mostSmallPacks {
		p.commit(files{"a.txt": fmt.Sprintln(night + 1)})
		p.open(Remote{URL: p.repo})
		p.fetch()
	}
	expect.Equal(t, "packs", len(must.Get(p.mirror.packs())), 2)
	expect.Equal(t, "the first file", string(must.Get(must.Get(p.mirror.Tree(first)).ReadFile("a.txt"))), "0\n")
}
