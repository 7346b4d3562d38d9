package vcs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func TestInHistoryWhateverTheDates(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	tree := git(t, p.repo, "rev-parse", "HEAD^{tree}")
	rapid.Check(t, func(t *rapid.T) {
		commits, ancestors := []string{p.base.Commit}, []uint{1}
		for i := 1; i < 7; i++ {
			first, second := rapid.IntRange(0, i-1).Draw(t, "parent"), rapid.IntRange(-1, i-1).Draw(t, "merged")
			next := NewCommit{Tree: tree, Parent: commits[first], Message: fmt.Sprint(i), Time: time.Unix(rapid.Int64Range(1, 5).Draw(t, "time"), 0)}
			reached := 1<<i | ancestors[first]
			if second >= 0 {
				next.Merged, reached = commits[second], reached|ancestors[second]
			}
			commit, err := p.mirror.Commit(next)
			expect.NoError(t, err)
			commits, ancestors = append(commits, commit), append(ancestors, reached)
		}
		for early := range commits {
			late := len(commits) - 1
			got, err := p.mirror.InHistory(commits[early], commits[late])
			expect.NoError(t, err)
			expect.Equal(t, fmt.Sprint(early, " leads to the last"), got, ancestors[late]>>early&1 == 1)
		}
	})
}

func TestFindFetchesWhatTheMirrorLacks(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n"}, func(t *testing.T, p *project) {
		fix := p.commitChange(p.change(files{"a.txt": "b\n"}))
		find := func() *StoredCommit {
			found, err := p.mirror.Find(p.ctx(), fix, branch)
			expect.NoError(t, err)
			return found
		}
		expect.Equal(t, "an unpushed commit's parent", find().Parents[0], p.base.Commit)
		expect.NoError(t, p.mirror.Push(p.ctx(), fix, branch))

		// A power cut can leave an object empty.
		blob := git(t, p.repo, "rev-parse", branch+":a.txt")
		file := filepath.Join(p.mirror.stagedDir(), "objects", blob[:2], blob[2:])
		expect.NoError(t, errors.Join(os.Chmod(file, 0o644), os.Truncate(file, 0)))
		p.fetch()
		expect.Equal(t, "message", find().Message, "Fix the total\n")
		content, err := p.mirror.ReadBlob(blob)
		expect.NoError(t, err)
		expect.Equal(t, "file", string(content), "b\n")
		expect.Equal(t, "where the next fetch starts", p.mirror.haves()[0].String(), p.base.Commit)

		fix = p.commit(files{"c.txt": "on no such branch\n"})
		expect.Equal(t, "a commit of another branch", find(), nil)
	})
}

func TestMessageIsTheWholeOfAFetchedCommits(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	const want = "Mend the café\n\nWhy.\n\nTrailer: value\n"
	gitIn(t, p.repo, want, "commit", "-q", "--allow-empty", "-F", "-")
	p.fetch()
	got, err := p.mirror.Message(p.base.Commit)
	expect.NoError(t, err)
	expect.Equal(t, "message", got, want)
	for _, unknown := range []string{"", "main", strings.Repeat("1", 40), git(t, p.repo, "rev-parse", "HEAD^{tree}")} {
		_, err := p.mirror.Message(unknown)
		expect.Problem(t, err, job.Lasting, "is not in the base branch's history")
	}
}
