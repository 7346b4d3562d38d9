package vcs

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

const stagingBranch = "env/staging"

// allowStaging opens the mirror again with a staging branch.
func (p *project) allowStaging(name string) {
	from := withToken(p.mirror.origin.address(), token)
	from.Staging = name
	p.open(from)
	p.fetch()
}

// stagingCommit is on the base, and on old if there is one.
func (p *project) stagingCommit(old, content string) string {
	p.t.Helper()
	next := NewCommit{Tree: p.change(files{"a.txt": content}).Tree, Parent: p.base.Commit, Message: "Stage", Time: time.Now()}
	next.AuthorName, next.AuthorEmail = "autofixd", "autofixd@example.invalid"
	if old != "" {
		next.Parent, next.Merged = old, p.base.Commit
	}
	commit, err := p.mirror.Commit(next)
	expect.NoError(p.t, err)
	return commit
}

func (p *project) wantTaken(commit, tip string) {
	p.t.Helper()
	expect.Equal(p.t, "taken", errors.Is(p.mirror.Push(p.ctx(), commit, stagingBranch), ErrBranchTaken), true)
	expect.Equal(p.t, "tip", git(p.t, p.repo, "for-each-ref", "--format=%(objectname)", "refs/heads/"+stagingBranch), tip)
}

func TestTheStagingBranchOnlyMovesForward(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n"}, func(t *testing.T, p *project) {
		git(t, p.repo, "branch", stagingBranch)
		git(t, p.repo, "pack-refs", "--all")
		p.commit(files{"b.txt": "b\n"})
		p.allowStaging(stagingBranch)
		first := p.stagingCommit("", "1")
		second := p.stagingCommit(first, "2")
		for _, commit := range []string{first, first, second, second} {
			expect.NoError(t, p.mirror.Push(p.ctx(), commit, stagingBranch))
			expect.Equal(t, "tip", git(t, p.repo, "rev-parse", stagingBranch), commit)
		}
		git(t, p.repo, "fsck", "--strict")
		p.wantTaken(first, second)
		p.wantTaken(p.stagingCommit("", "3"), second)
		p.wantTaken(p.stagingCommit(first, "3"), second)

		// What a person has taken off the branch does not come back.
		third := p.stagingCommit(second, "3")
		git(t, p.repo, "branch", "-f", stagingBranch, "main")
		p.wantTaken(third, p.base.Commit)
		git(t, p.repo, "branch", "-D", stagingBranch)
		p.wantTaken(third, "")
		expect.Problem(t, p.mirror.Push(p.ctx(), first, "staging"), job.Lasting, "refusing to push")
	})
}

func TestTheDefaultBranchIsNeverPushed(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n"}, func(t *testing.T, p *project) {
		git(t, p.repo, "config", "receive.denyCurrentBranch", "ignore")
		before := git(t, p.repo, "for-each-ref")
		for _, name := range []string{"main", "Main"} {
			p.allowStaging(name)
			expect.Problem(t, p.mirror.Push(p.ctx(), p.stagingCommit("", "1"), name), job.Misconfigured, "default branch")
		}
		for _, name := range []string{"HEAD", "", "../main"} {
			p.allowStaging(name)
			expect.Problem(t, p.mirror.Push(p.ctx(), p.stagingCommit("", "1"), name), job.Lasting, "refusing to push")
		}
		expect.Equal(t, "refs", git(t, p.repo, "for-each-ref"), before)
	})
}

func TestAnUnclearMoveAndALostRace(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	s := serve(t, p)
	git(t, p.repo, "branch", stagingBranch)
	p.allowStaging(stagingBranch)
	first := p.stagingCommit("", "1")
	s.once(isPush, func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		backend.ServeHTTP(httptest.NewRecorder(), r)
		answer(502)(w, r, backend)
	})
	expect.NoError(t, p.mirror.Push(p.ctx(), first, stagingBranch))
	expect.Equal(t, "pushes", s.pushes.Load(), 1)

	theirs := git(t, p.repo, "commit-tree", "-m", "Theirs", "-p", first, "HEAD^{tree}")
	s.once(isPush, func(w http.ResponseWriter, r *http.Request, backend http.Handler) {
		_ = exec.Command("git", "-C", p.repo, "branch", "-f", stagingBranch, theirs).Run()
		backend.ServeHTTP(w, r)
	})
	p.wantTaken(p.stagingCommit(first, "2"), theirs)
}

func TestAFoldersBranchIsMovedAsGitWould(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	git(t, p.repo, "worktree", "add", "-q", "-b", stagingBranch, filepath.Join(p.dir, "linked"))
	p.allowStaging(stagingBranch)
	first := p.stagingCommit("", "1")
	expect.Problem(t, p.mirror.Push(p.ctx(), first, stagingBranch), job.Lasting, "checked out")
	git(t, p.repo, "worktree", "remove", filepath.Join(p.dir, "linked"))

	lock := filepath.Join(p.repo, ".git/refs/heads", stagingBranch+".lock")
	expect.NoError(t, os.WriteFile(lock, []byte(p.base.Commit+"\n"), 0o644))
	expect.Problem(t, p.mirror.Push(p.ctx(), first, stagingBranch), job.Transient, lock)
	expect.Equal(t, "tip", git(t, p.repo, "rev-parse", stagingBranch), p.base.Commit)

	// The same lock, as a kill of ours leaves it.
	expect.NoError(t, os.Link(lock, filepath.Join(p.repo, ".git/objects", draftPrefix+p.base.Commit)))
	expect.NoError(t, p.mirror.Push(p.ctx(), first, stagingBranch))

	err := p.mirror.origin.move(p.ctx(), stagingBranch, parseHash(p.base.Commit), parseHash(p.base.Commit), nil)
	expect.Equal(t, "a move from an old tip fails", errors.Is(err, ErrBranchTaken), true)
	expect.Equal(t, "tip", git(t, p.repo, "rev-parse", stagingBranch), first)
	git(t, p.repo, "branch", "-D", stagingBranch) // fails if a lock is left
}
