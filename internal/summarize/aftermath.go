package summarize

import (
	"fmt"
	"strings"
	"time"

	"autofixd/internal/clip"
	"autofixd/internal/escape"
	"autofixd/internal/job"
)

// Gone is the note for a fix whose errors have stayed away.
func (w Writer) Gone(mergeRequestURL string, quiet time.Duration) string {
	const day = 24 * time.Hour
	span := quiet.String()
	if quiet%day == 0 {
		span = job.Count(int(quiet/day), "day")
	}
	return fmt.Sprintf("**Confirmed gone.** %s is merged, and Sentry has had no event of this error for %s.", theFix(mergeRequestURL), span)
}

// CameBack is the note for a fix that did not stop its errors.
func (w Writer) CameBack(mergeRequestURL string, events []job.Sighting) string {
	var items []string
	for _, event := range events {
		items = append(items, w.sighting(event))
	}
	return page{
		fmt.Sprintf("**The error came back.** %s is merged, and a release that holds it has sent the error again.", theFix(mergeRequestURL)),
		strings.Join(items, "\n"),
		"A night may now try again, on a new branch and knowing the earlier change. Close this issue if it should not.",
	}.String()
}

// UnknownRelease is the note for an event that may or may not be a recurrence.
func (w Writer) UnknownRelease(mergeRequestURL string, event job.Sighting) string {
	return page{
		fmt.Sprintf("**Seen again, from a release that cannot be told.** %s is merged, and Sentry has had the error since. "+
			"The repository does not show whether that release holds the fix, so this does not count as its return.", theFix(mergeRequestURL)),
		w.sighting(event),
		"Name releases by their commit's hash or tag, and keep the fix's commit message when you merge by hand.",
	}.String()
}

func theFix(url string) string { return escape.Link("The fix", url) }

func (w Writer) sighting(event job.Sighting) string {
	line := "- " + escape.Link("The error in Sentry", event.URL)
	if w.Public {
		return line
	}
	line += event.Time.UTC().Format(", seen on 2 Jan 2006 at 15:04 MST")
	if event.Release == "" {
		return line + ", names no release"
	}
	return line + " in the release " + w.code(event.Release)
}

// finding returns a label and a sentence.
func finding(found job.Finding) (label, sentence string) {
	switch found {
	case job.Gone:
		return "Gone", "The error has stayed away since this fix was merged."
	case job.CameBack:
		return "Back", "The error came back from a release that holds this fix, so its issue was reopened."
	}
	return "Unsure", "The error was seen after the merge, and it cannot be told whether that release holds the fix."
}

const unwatched = "Not every merged fix could be followed: "

func (l *lines) aftermath(project job.ProjectReport) {
	for _, after := range project.Aftermath {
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

func (c Chat) aftermath(message *job.Message, project job.ProjectReport) {
	for _, after := range project.Aftermath {
		label, sentence := finding(after.Finding)
		message.Add(strong(label), plain(" "), job.Span{Text: "issue", URL: after.IssueURL}, plain(" "), c.Quote(after.Title, chatTitleWidth))
		message.Add(plain("↳ " + sentence))
	}
	if project.Unwatched != nil {
		message.Add(plain(unwatched), c.Quote(project.Unwatched.Error(), chatFailureWidth))
	}
}

// cameBack counts the fixes that a run found to have failed.
func cameBack(report job.Report) (count int) {
	for _, project := range report.Projects {
		for _, after := range project.Aftermath {
			if after.Finding == job.CameBack {
				count++
			}
		}
	}
	return count
}
