package vcs

import (
	"errors"
	"testing"

	"autofixd/internal/testenv/expect"
)

func TestARevisionGoesOnlyOnTheTipThatItWasMadeFor(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n"}, func(t *testing.T, p *project) {
		const branch = "autofix/A-1"
		revise := func(parent, content string) string {
			commit, err := p.mirror.Commit(NewCommit{
				Tree: p.change(files{"a.txt": content}).Tree, Parent: parent, AuthorName: "autofixd", AuthorEmail: "autofixd@example.invalid",
				Message: "Revise",
			})
			expect.NoError(t, err)
			return commit
		}
		taken := func(commit string) bool {
			return errors.Is(p.mirror.PushRevision(p.ctx(), commit, branch), ErrBranchTaken)
		}
		first := p.commitChange(p.change(files{"a.txt": "first\n"}))
		second := revise(first, "second\n")
		expect.Equal(t, "a branch that is gone is refused", taken(second), true)

		expect.NoError(t, p.mirror.Push(p.ctx(), first, branch))
		expect.NoError(t, p.mirror.PushRevision(p.ctx(), second, branch))

		expect.Equal(t, "a sibling is refused", taken(revise(first, "other\n")), true)
		expect.Equal(t, "tip", git(t, p.repo, "rev-parse", branch), second)
	})
}
