package summarize

import (
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

// CommitMessage holds no more of a model's words than a subject, since a forge
// acts on all of a commit message.
func (w Writer) CommitMessage(c *job.Case) string {
	return w.commitMessage(w.shown(c).Words.Title, c) + w.Trailers
}

func (w Writer) commitMessage(subject string, c *job.Case) string {
	lines := []string{w.subject(subject), ""}
	if w.SkipCI {
		lines = append(lines, "[skip ci]", "")
	}
	message := strings.Join(lines, "\n") + "\n"
	for _, covered := range c.Errors() {
		shortID := covered.ShortID
		if covered.Reported != "" {
			shortID = ""
		}
		message += marker.ErrorTrailers(covered.Key, shortID)
	}
	return message
}
