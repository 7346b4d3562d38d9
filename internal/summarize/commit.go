package summarize

import (
	"slices"
	"strings"

	"autofixd/internal/escape"
	"autofixd/internal/job"
)

const keyTrailer = "Autofixd-Error: "

// CommitMessage holds no more of a model's words than a subject, since a forge
// acts on all of a commit message.
func (w Writer) CommitMessage(c *job.Case) string { return w.commitMessage(w.shown(c).Words.Title, c) }

func (w Writer) commitMessage(subject string, c *job.Case) string {
	lines := []string{escape.Subject(w.private(subject)), ""}
	if w.SkipCI {
		lines = append(lines, "[skip ci]", "")
	}
	for _, covered := range c.Errors() {
		if covered.Reported == "" {
			lines = append(lines, "Sentry-Issue: "+covered.ShortID)
		}
		lines = append(lines, keyTrailer+string(covered.Key))
	}
	return strings.Join(lines, "\n") + "\n"
}

// CommitFixes reports whether a commit message is one that autofixd wrote for
// an error. The subject does not count, since a model wrote it.
func CommitFixes(message string, key job.Key) bool {
	return slices.Contains(strings.Split(message, "\n")[1:], keyTrailer+string(key))
}
