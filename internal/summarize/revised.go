package summarize

import (
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/richtext"
)

// Revised says for the summary what became of a revision.
func Revised(c *job.Case) (job.RevisedAction, string) {
	action, lead, reasons := job.ActionLeft, "The revision was not pushed.", c.Verdict.Reasons
	switch {
	case c.Commit != "":
		action, lead = job.ActionRevised, fmt.Sprintf("The revision is %s, at %s.", label(c.Verdict), shortHash(c.Commit))
	case c.Task.Revision.Leaves(c.Fix.Change):
		action, lead, reasons = job.ActionAnswered, "No commit.", besidesEmpty(c.Verdict)
	case undone(c):
		lead, reasons = undoneText, besidesEmpty(c.Verdict)
	}
	said := []string{lead}
	for _, reason := range reasons {
		said = append(said, clip.Line(reason.Text, sentenceWidth))
	}
	return action, strings.TrimSpace(strings.Join(append(said, subjectLine.ReplaceAllString(c.Fix.Answer, "")), "\n"))
}

func (l *lines) revised(revised job.Revised) {
	l.add("  ", fmt.Sprintf("%-8s %s: %s", revised.Action, revised.Name, revised.URL))
	l.add(labelled, revised.Said())
}

func (c Chat) revised(message *richtext.Message, revised job.Revised) {
	message.Add(strong(string(revised.Action)), plain(" "), richtext.Span{Text: revised.Name, URL: revised.URL},
		plain(" "), c.Quote(revised.Said(), chatFailureWidth))
}

// revisedCounts is as "1 revised", "2 answered".
func revisedCounts(report job.RunReport) (parts []string) {
	tally := map[job.RevisedAction]int{}
	for _, project := range report.Projects {
		for _, revised := range project.Revised {
			tally[revised.Action]++
		}
	}
	for _, action := range []job.RevisedAction{
		job.ActionRevised, job.ActionAnswered, job.ActionClosed, job.ActionLeft, job.ActionWaiting,
	} {
		if tally[action] > 0 {
			parts = append(parts, fmt.Sprint(tally[action], " ", strings.ToLower(string(action))))
		}
	}
	return parts
}
