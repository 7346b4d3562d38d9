package staging

import (
	"slices"
	"strings"

	"autofixd/internal/escape"
	"autofixd/internal/job"
	"autofixd/internal/vcs"
)

// message names each fix by its branch alone, and has no word that would close
// an issue or resolve an error: a fix that is only staged has mended nothing yet.
func (b Branch) message(base job.Base, included []Fix, seal string) string {
	subject := "Stage " + base.Branch + " with the proposed changes"
	if len(included) == 0 {
		subject = "Stage " + base.Branch + " with no proposed changes"
	}
	paragraphs := []string{escape.Subject(subject)}
	var branches []string
	for _, fix := range included {
		branches = append(branches, "* "+escape.Subject(fix.Branch))
	}
	if len(branches) > 0 {
		paragraphs = append(paragraphs, strings.Join(branches, "\n"))
	}
	if b.SkipCI {
		paragraphs = append(paragraphs, "[skip ci]")
	}
	return strings.Join(append(paragraphs, seal), "\n\n")
}

// seal is the trailer that marks a commit as ours. It names the commit's own
// tree and parents, so it is void in a copy that was amended or rebased.
func seal(tree string, parents []string) string {
	return "Autofixd-Staging: " + tree + " " + strings.Join(parents, " ")
}

func sealed(commit *vcs.StoredCommit) bool {
	return slices.Contains(strings.Split(commit.Message, "\n"), seal(commit.Tree, commit.Parents))
}
