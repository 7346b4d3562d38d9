package vcs

import (
	"strings"
	"testing"

	"autofixd/internal/testenv/expect"
)

func TestAReleaseIsATagOrAHashThatCannotHaveMoved(t *testing.T) {
	t.Parallel()
	p := newProject(t, t.TempDir(), files{"a.txt": "a\n"})
	first := p.base.Commit
	git(t, p.repo, "tag", "-am", "Release", "v1.0")
	git(t, p.repo, "tag", "production")
	git(t, p.repo, "checkout", "-qb", "release-2")
	aside := p.commit(files{"a.txt": "b\n"})
	git(t, p.repo, "tag", "2.0")
	releases, err := p.mirror.Releases(p.ctx())
	expect.NoError(t, err)
	for names, want := range map[string]string{
		"v1.0": first, "refs/tags/v1.0": first, first: first, strings.ToUpper(first[:7]): first, "v3.0 2.0 v1.0": aside,
		"production": "", "main release-2": "", first[:6]: "", git(t, p.repo, "rev-parse", first+"^{tree}"): "",
	} {
		commit, err := releases.Resolve(p.ctx(), strings.Fields(names))
		expect.NoError(t, err)
		expect.Equal(t, names, commit, want)
	}
}
