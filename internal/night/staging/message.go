package staging

import (
	"context"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

// message names each fix by its branch alone, and has no word that would close
// an issue or resolve an error: a fix that is only staged has mended nothing yet.
func (b Branch) message(ctx context.Context, base job.Base, included []Fix, trailer string) (string, error) {
	subject := "Stage " + base.Branch + " with the proposed changes"
	if len(included) == 0 {
		subject = "Stage " + base.Branch + " with no proposed changes"
	}
	subject, err := b.Subject(ctx, base, subject)
	paragraphs := []string{subject}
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
	return strings.Join(append(paragraphs, trailer+"\n"+b.Author.Lines()), "\n\n"), err
}
