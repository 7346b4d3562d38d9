package summarize

import (
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/phrase"
)

// MergeRequest writes a case's merge request, which closes the issue with that number.
// With zero there is no issue, and it carries the report itself.
func (w Writer) MergeRequest(c *job.Case, issue int) Post {
	keys, c := c.Keys(), w.shown(c)
	return Post{
		Title: w.subject(c.Words.Title), Body: w.fit(func(w Writer) page { return w.mergeRequest(c, issue, keys) }),
	}
}

func (w Writer) mergeRequest(c *job.Case, issue int, keys []marker.Key) page {
	verdict, evidence := w.verdictOf(c), w.evidenceOf(c)
	var cause, change page
	body := w.beforeDeploy(c)
	body.add(verdict...)
	cause.add(w.prose(c.Words.RootCause), w.guess(c.Task.Suspect))
	if sites := c.Fix.SitesOf(c.Task); len(sites) > 0 && sites[0].Guess {
		cause.add("The stack trace names built code, and no source map vouches for its source. " +
			"That the error arose at " + w.code(sites[0].Place()) + " is a guess.")
	}
	change.add(w.prose(c.Words.Change))
	if c.Words.BeforeDeploy == nil {
		change.add(w.folded("The fixer's last message, unchecked", c.Fix.Ending.Account))
	}
	body.add(w.filled(w.Template, c.Verdict, cause, change)...)
	body.add(evidence...)
	body.section("Impact", w.impact(c))
	if issue == 0 {
		body.add(w.report(c))
	}
	if earlier := c.Task.Earlier; earlier != nil {
		body.add(escape.Link("An earlier change", earlier.MergeRequestURL) + " was merged, and the error came back.")
	}
	if turns := c.Fix.Ending.Turns; turns > 0 {
		body.add(fmt.Sprintf("The change was written by %s in %s. Total cost: %s.", w.code(c.Model),
			phrase.Count(turns, "turn"), c.Cost))
	}
	// Sentry links every short id in the words that follow "Fixes", so these lines come last.
	var fixes []string
	for _, covered := range slices.Backward(inSentry(c)) {
		fixes = append(fixes, "Fixes "+covered.ShortID)
	}
	keys = append(keys, marker.Project.Key(c.Project))
	keys = append(keys, verdictKeys(c, verdict, evidence)...)
	if issue != 0 {
		body.add(fmt.Sprintf("Closes #%d", issue))
	}
	body.add(marker.Lines(keys...), strings.Join(fixes, "\n"))
	return body
}

func (w Writer) beforeDeploy(c *job.Case) (part page) {
	if toDo := c.Words.ToDo(); toDo != "" {
		part.section("Before you deploy", "In the model's words, which autofixd has not checked:", w.prose(toDo), "---")
	}
	return part
}

// guess puts the commit in code, where a forge neither links it nor tells its author.
func (w Writer) guess(suspect *job.Suspect) string {
	if suspect == nil {
		return ""
	}
	return "A guess: it began with " + w.code(shortHash(suspect.Commit)) + ", which " +
		suspect.Why(w.code(suspect.Place)) + "."
}

// CauseIn returns the part of a merge request's description that gives the cause.
func CauseIn(body string) string {
	_, cause, found := strings.Cut(body, "### Cause")
	cause, _, _ = strings.Cut(cause, "\n### ")
	if !found { // it stands under one of a template's headings
		cause, _, _ = strings.Cut(body, "\n### Evidence")
	}
	return strings.TrimSpace(strings.Replace(cause, keptPrivate, "", 1))
}
