package vcs

import (
	"fmt"
	"testing"

	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestALineIsTracedThroughMovesAndMerges(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "one\ntwo\nthree\nfour\nfive\n"})
	first := git(t, p.repo, "rev-parse", "HEAD")
	git(t, p.repo, "tag", "-a", "-m", "release", "v1")
	git(t, p.repo, "checkout", "-q", "-b", "side")
	side := p.commit(files{"a.txt": "one\ntwo\nthree\nfour\nFIVE\n"})
	git(t, p.repo, "checkout", "-q", "-")
	top := p.commit(files{"a.txt": "zero\none\ntwo\nthree\nfour\nfive\n"})
	git(t, p.repo, "tag", "production")
	git(t, p.repo, "merge", "-q", "--no-edit", "side")
	tip := p.commit(files{"b.txt": "other\n"})
	p.fetch()

	for line, want := range map[int]string{1: top, 3: first, 6: side} {
		got := must.Get(p.mirror.LastChange(t.Context(), tip, "a.txt", line))
		expect.Equal(t, fmt.Sprint("line ", line), got.Hash, want)
	}
	expect.Equal(t, "the release before", must.Get(must.Get(p.mirror.Releases(t.Context())).Before(t.Context(), tip)), first)
	touching := map[string]bool{}
	for _, commit := range must.Get(p.mirror.Touching(t.Context(), first, tip, []string{"a.txt"})) {
		touching[commit.Hash] = true
	}
	expect.Equal(t, "the commits since", touching, map[string]bool{top: true, side: true})
}
