package summarize

import (
	"fmt"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

// The labels for a client's answer.
const (
	WorksLabel  = "client: it works"
	BrokenLabel = "client: still broken"
)

// Answer writes the note that records what a client found on staging. Their words
// follow the first paragraph, which is all that a public repository gets.
func (w Writer) Answer(report job.BugReport) string {
	found := "It works"
	if report.Trial.Answer == job.StillBroken {
		found = "Still broken"
	}
	var body page
	body.add(fmt.Sprintf("**%s**, says the person who made %s, after being asked to try this fix on staging.", found,
		report.Name()),
		"They had reported:", escape.Block(w.private(report.Text)))
	return body.String()
}
