package summarize

import (
	"fmt"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/phrase"
)

// Gone is the note for a fix whose errors have stayed away from an environment, or from all.
func (w Writer) Gone(mergeRequestURL, environment string, quiet time.Duration) string {
	where := ""
	if environment != "" && !w.Public {
		where = " in " + w.code(environment)
	}
	return fmt.Sprintf("**Confirmed gone.** %s is merged, and Sentry has had no event of this error%s for %s.",
		theFix(mergeRequestURL), where, span(quiet))
}

// span writes a length in the largest unit that divides it.
func span(length time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case length%day == 0:
		return phrase.Count(int(length/day), "day")
	case length%time.Hour == 0:
		return phrase.Count(int(length/time.Hour), "hour")
	}
	return length.String()
}

// Deleted is the note for a fix whose error Sentry no longer has.
func (w Writer) Deleted(mergeRequestURL string) string {
	return fmt.Sprintf(
		"**Cannot be confirmed.** %s is merged, but Sentry no longer has the error: it was deleted, or has expired. "+
			"If it still happens, Sentry shows it as a new one.", theFix(mergeRequestURL))
}

// CameBack is the note for a fix that did not stop its errors. onIssue says where it goes.
func (w Writer) CameBack(mergeRequestURL string, events []job.Sighting, onIssue bool) string {
	next := "autofixd may now try again, on a new branch and knowing the earlier change."
	if onIssue {
		next += " Close this issue if it should not."
	}
	var items []string
	for _, event := range events {
		items = append(items, w.sighting(event))
	}
	return page{
		fmt.Sprintf("**The error came back.** %s is merged, and a release that holds it has sent the error again.",
			theFix(mergeRequestURL)),
		strings.Join(items, "\n"),
		next,
	}.String()
}

// UnknownRelease is the note for an event that may or may not be a recurrence.
func (w Writer) UnknownRelease(mergeRequestURL string, event job.Sighting) string {
	return w.unknown(fmt.Sprintf("**Seen again, from a release that cannot be told.** %s is merged, "+
		"and Sentry has had the error since.", theFix(mergeRequestURL)), event)
}

// UnknownReturn is the note for such an event after the error was confirmed gone.
func (w Writer) UnknownReturn(mergeRequestURL string, event job.Sighting) string {
	return w.unknown(fmt.Sprintf("**No longer gone.** %s is merged and the error had stopped, "+
		"but Sentry has had it again.", theFix(mergeRequestURL)), event)
}

func (w Writer) unknown(lead string, event job.Sighting) string {
	return page{
		lead + " autofixd cannot tell whether the code that sent it holds the fix, so it starts no new attempt.",
		w.sighting(event),
		fmt.Sprintf("If the fix is deployed, `autofixd run --issue %s --force` tries again. "+
			"autofixd can tell by itself when releases are named "+
			"by a tag or by a commit of the base branch, and a merge by hand keeps the fix's commit message.",
			event.Key.ErrorID()),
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
