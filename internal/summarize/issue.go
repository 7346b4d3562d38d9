package summarize

import (
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/escape"
)

// Issue writes a case's issue.
func (w Writer) Issue(c *job.Case) Post {
	keys, c := c.Keys(), w.shown(c)
	return Post{Title: w.title(c.Judgment.IssueTitle), Body: w.fit(func(w Writer) page { return w.issue(c, keys) })}
}

func (w Writer) issue(c *job.Case, keys []marker.Key) page {
	var body page
	stack := w.report(c)
	if c.Task.Error.Reported != "" {
		body.add(stack)
		stack = ""
	} else {
		body.add("Found in Sentry by autofixd:", w.impact(c))
	}
	switch cause := c.Words.RootCause; {
	case w.Public:
		body.add(w.prose(c.Judgment.IssueBody))
	case c.Verdict.Publishes() && cause != "" && cause != noDescription:
		body.section("Cause", w.prose(cause))
	case c.Fix.Ending.Account != "":
		body.add(w.folded("Triage's first guess, made without the code", c.Judgment.IssueBody))
	default:
		body.add(w.prose(c.Judgment.IssueBody))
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

// report is what a person or Sentry said of the bug. Only it holds text from the event.
func (w Writer) report(c *job.Case) string {
	if words := c.Task.Error.Reported; words != "" {
		var told page
		told.add("Reported through autofixd, in these words:", escape.Block(w.private(words)))
		return told.String()
	}
	return w.folded("The error and its stack trace", c.Task.Error.Text())
}
