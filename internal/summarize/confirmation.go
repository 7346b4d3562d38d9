package summarize

import (
	"fmt"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/richtext"
)

// finding returns a label and a sentence.
func finding(found job.Finding) (label, sentence string) {
	switch found {
	case job.Gone:
		return "Gone", "The error has stopped since this fix was merged."
	case job.CameBack:
		return "Back", "The error came back from a release that holds this fix, so it is taken up again."
	case job.UnknownReturn:
		return "Unsure", "The error was seen again after it was confirmed gone, " +
			"and it cannot be told whether that release holds the fix."
	case job.Deleted:
		return "Unsure", "Sentry no longer has the error, so this fix cannot be confirmed."
	}
	return "Unsure", "The error was seen after the merge, and it cannot be told whether that release holds the fix."
}

const unwatched = "Not every merged fix could be followed: "

func (l *lines) confirmations(project job.ProjectReport) {
	for _, after := range project.Confirmations {
		label, sentence := finding(after.Finding)
		l.add("  ", fmt.Sprintf("%-8s %s", label, clip.Line(after.Title, titleWidth)))
		l.add(labelled, sentence)
		l.fact("merge request", after.MergeRequestURL)
		l.fact("issue", after.IssueURL)
	}
	if project.Unwatched != nil {
		l.add("  ", unwatched+project.Unwatched.Error())
	}
}

func (c Chat) confirmations(message *richtext.Message, project job.ProjectReport) {
	for _, after := range project.Confirmations {
		label, sentence := finding(after.Finding)
		link := richtext.Span{Text: "issue", URL: after.IssueURL}
		if after.IssueURL == "" {
			link = richtext.Span{Text: "merge request", URL: after.MergeRequestURL}
		}
		message.Add(strong(label), plain(" "), link, plain(" "),
			c.Quote(after.Title, chatTitleWidth))
		message.Add(plain("↳ " + sentence))
	}
	if project.Unwatched != nil {
		message.Add(plain(unwatched), c.Quote(project.Unwatched.Error(), chatFailureWidth))
	}
}

// confirmationCounts counts the fixes that a run found to have worked or failed, as "2 gone".
func confirmationCounts(report job.RunReport) (parts []string) {
	tally := map[job.Finding]int{}
	for _, project := range report.Projects {
		for _, after := range project.Confirmations {
			tally[after.Finding]++
		}
	}
	if count := tally[job.Gone]; count > 0 {
		parts = append(parts, fmt.Sprint(count, " gone"))
	}
	if count := tally[job.CameBack]; count > 0 {
		parts = append(parts, fmt.Sprint(count, " came back"))
	}
	return parts
}
