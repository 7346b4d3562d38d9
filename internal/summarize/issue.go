package summarize

import (
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

// Issue writes a case's issue. It alone holds text from the event.
func (w Writer) Issue(c *job.Case) Post {
	keys, c := c.Keys(), w.shown(c)
	return Post{Title: w.title(c.Judgment.IssueTitle), Body: w.fit(func(w Writer) page { return w.issue(c, keys) })}
}

func (w Writer) issue(c *job.Case, keys []marker.Key) page {
	var body page
	stack := ""
	if words := c.Task.Error.Reported; words != "" {
		body.add("Reported through autofixd, in these words:", escape.Block(w.private(words)))
	} else {
		body.add("Found in Sentry by autofixd:", w.impact(c), w.prose(c.Judgment.IssueBody))
		stack = w.folded("The error and its stack trace", c.Task.Error.Text())
	}
	keys = append(keys, c.Token())
	if c.Verdict.Publishes() {
		for _, covered := range c.Errors() {
			keys = append(keys, marker.Fix.Key(string(covered.Key)))
		}
	} else {
		body.section("Why there is no merge request", w.reasons(c.Verdict.Reasons)...)
		if !c.Fix.Change.Empty() {
			body.add("Nothing was pushed. The patch is in the run's folder on autofixd's host.")
		}
		body.section("The fixer's diagnosis, unchecked", w.prose(c.Fix.Ending.Account))
	}
	body.add(stack, marker.Lines(keys...))
	return body
}
