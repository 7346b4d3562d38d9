package vcs

import (
	"errors"
	"testing"
)

func TestARevisionGoesOnlyOnTheTipThatItWasMadeFor(t *testing.T) {
	overBoth(t, files{"a.txt": "a\n"}, func(t *testing.T, p *project) {
		const branch = "autofix/A-1"
		revise := func(parent, content string) string {
			commit, err := p.mirror.Commit(NewCommit{
				Tree: p.change(files{"a.txt": content}).Tree, Parent: parent, AuthorName: "autofixd", AuthorEmail: "autofixd@example.invalid",
				Message: "Revise",
			})
			must(t, err)
			return commit
		}
		taken := func(commit string) bool {
			return errors.Is(p.mirror.PushRevision(p.ctx(), commit, branch), ErrBranchTaken)
		}
		first := p.commitChange(p.change(files{"a.txt": "first\n"}))
		second := revise(first, "second\n")
		wantEqual(t, "a branch that is gone is refused", taken(second), true)

		must(t, p.mirror.PushRevision(p.ctx(), first, branch))
		must(t, p.mirror.PushRevision(p.ctx(), second, branch))

		wantEqual(t, "a sibling is refused", taken(revise(first, "other\n")), true)
		wantEqual(t, "tip", git(t, p.repo, "rev-parse", branch), second)
	})
}
