package vcs

import (
	"strings"
	"testing"

	"autofixd/internal/job"
)

func TestMessageIsTheWholeOfAFetchedCommits(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	const want = "Mend the café\n\nWhy.\n\nTrailer: value\n"
	gitIn(t, p.repo, want, "commit", "-q", "--allow-empty", "-F", "-")
	p.fetch()
	got, err := p.mirror.Message(p.base.Commit)
	must(t, err)
	wantEqual(t, "message", got, want)
	for _, unknown := range []string{"", "main", strings.Repeat("1", 40), git(t, p.repo, "rev-parse", "HEAD^{tree}")} {
		_, err := p.mirror.Message(unknown)
		wantProblem(t, err, job.Lasting, "is not in the base branch's history")
	}
}
