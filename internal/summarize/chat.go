package summarize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/redact"
	"autofixd/internal/text/richtext"
)

// A phone shows about 45 characters to the line.
const (
	chatTitleWidth    = 80
	chatSentenceWidth = 240
	chatFailureWidth  = 500
	// A maintainer's click hands all of a report to the fixer, so as much is shown as the bot takes.
	chatReportWidth = 1500
)

// Chat writes a run's summary for the maintainers' channel.
type Chat struct{ Scrubber *redact.Scrubber }

func plain(text string) richtext.Span { return richtext.Span{Text: text} }

func strong(text string) richtext.Span { return richtext.Span{Text: text, Style: richtext.Strong} }

// Quote is a stranger's or a model's text on one line, redacted and cut to width.
func (c Chat) Quote(text string, width int) richtext.Span {
	return richtext.Span{Text: clip.Line(c.Scrubber.Middle(text, proseLimit), width), Style: richtext.Quoted}
}

// Morning is one message for all projects, and one line for a quiet night.
func (c Chat) Morning(report job.RunReport) richtext.Message {
	var message richtext.Message
	now := report.Started
	if report.Failure == nil && report.BugReport == nil && !slices.ContainsFunc(report.Projects, eventful) {
		message.Add(c.quietNight(report)...)
		return message
	}
	message.Add(strong(fmt.Sprintf("autofixd run %d: %s", report.Run, outcomes(report))))
	if bug := report.BugReport; bug != nil {
		message.Add(plain("For the report "+bug.Name()+": "), c.Quote(bug.Text, chatReportWidth))
	}
	for _, project := range report.Projects {
		heading := append([]richtext.Span{strong(project.Name)}, c.census(": ", project, now.Location())...)
		if !eventful(project) {
			message.AddDetail(heading...)
			continue
		}
		if len(heading) > 1 || len(project.Revised) > 0 || len(project.Confirmations) > 0 || len(project.Results) > 0 {
			message.Add(heading...)
		}
		for _, revised := range project.Revised {
			c.revised(&message, revised)
		}
		for _, result := range project.Results {
			c.result(&message, result)
		}
		c.confirmations(&message, project)
		if staging := project.Staging; len(staging.Fixes) > 0 {
			message.Add(richtext.Span{Text: "Staging", URL: staging.URL},
				plain(" has "+phrase.Count(len(staging.Fixes), "Ready change")+"."))
		}
		for _, hand := range project.InHand {
			message.AddDetail(richtext.Span{Text: hand.Name, URL: hand.URL}, plain(" is left to a person: "),
				c.Quote(hand.Why, chatSentenceWidth))
		}
		if project.LeftOut > 0 {
			message.AddDetail(plain(fmt.Sprintf("%d left out for ranking lower.", project.LeftOut)))
		}
	}
	if needs := c.needs(report); len(needs.Lines) > 0 {
		message.Add()
		message.Add(strong("Needs a person"))
		message.Lines = append(message.Lines, needs.Lines...)
	}
	message.Add()
	message.Add(plain("Cost: " + report.Cost.String()))
	return message
}

// Failure says why no run could start.
func (c Chat) Failure(err error) richtext.Message {
	var message richtext.Message
	message.Add(strong("autofixd could not run: "), c.Quote(err.Error(), chatFailureWidth))
	return message
}

func eventful(project job.ProjectReport) bool {
	return len(project.Results) > 0 || project.Failure != nil || project.Held != nil || project.Warning != "" ||
		len(project.Confirmations) > 0 || project.Unwatched != nil || len(project.Revised) > 0 ||
		project.GivenUp > 0 || len(project.Staging.Notes) > 0
}

func (c Chat) quietNight(report job.RunReport) []richtext.Span {
	var all job.ProjectReport
	for _, project := range report.Projects {
		all.Errors, all.Waiting = append(all.Errors, project.Errors...), append(all.Waiting, project.Waiting...)
		all.InHand = append(all.InHand, project.InHand...)
		all.Window, all.Truncated = project.Window, all.Truncated || project.Truncated
	}
	line := append([]richtext.Span{strong("autofixd: nothing new.")},
		c.census(" Sentry has ", all, report.Started.Location())...)
	for _, hand := range all.InHand[:min(len(all.InHand), spikesNamed)] {
		line = append(line, plain("; "+hand.Name+" is left, since "), c.Quote(hand.Why, chatSentenceWidth))
	}
	if len(all.Waiting) > 0 {
		line = append(line, plain("; "+phrase.Count(len(all.Waiting), "merge request")+" still open"))
	}
	return append(line, plain(". Cost: "+report.Cost.String()))
}

func (c Chat) census(lead string, project job.ProjectReport, location *time.Location) []richtext.Span {
	if project.Window.End.IsZero() {
		return nil
	}
	spans := []richtext.Span{plain(lead + counts(project, location))}
	if places := spikes(project.Errors); places != "" {
		spans = append(spans, plain(", spike on "), c.Quote(places, chatSentenceWidth))
	}
	return spans
}

// outcomes counts a run's results, as "2 ready, 1 draft".
func outcomes(report job.RunReport) string {
	tally := map[job.Outcome]int{}
	for _, project := range report.Projects {
		for _, result := range project.Results {
			tally[result.Verdict.Outcome]++
		}
	}
	tally[job.Failed] = len(report.Failures())
	parts := revisedCounts(report)
	add := func(outcome job.Outcome, text string) {
		if tally[outcome] > 0 {
			parts = append(parts, text)
		}
	}
	add(job.Ready, fmt.Sprint(tally[job.Ready], " ready"))
	add(job.Draft, phrase.Count(tally[job.Draft], "draft"))
	add(job.IssueOnly, phrase.Count(tally[job.IssueOnly], "issue"))
	add(job.Skipped, fmt.Sprint(tally[job.Skipped], " skipped"))
	add(job.Failed, fmt.Sprint(tally[job.Failed], " failed"))
	parts = append(parts, confirmationCounts(report)...)
	return cmp.Or(strings.Join(parts, ", "), "nothing opened")
}

func (c Chat) result(message *richtext.Message, result job.Result) {
	name := richtext.Span{Text: result.Task.Name, URL: cmp.Or(result.MergeRequestURL, result.IssueURL)}
	message.Add(strong(label(result.Verdict)), plain(" "), name, plain(" "), c.Quote(result.Title(), chatTitleWidth))
	switch reasons := result.Verdict.Reasons; {
	case result.Failure != nil:
		message.Add(plain("↳ "), c.Quote(result.Failure.Error(), chatFailureWidth))
	case len(reasons) > 0:
		message.AddDetail(plain("↳ "), c.Quote(reasons[0].Text, chatSentenceWidth))
	case caveat(result) != "":
		message.Add(plain("↳ " + caveat(result)))
	}
	if toDo := result.Words.ToDo(); toDo != "" {
		message.Add(plain("↳ Before you deploy, in the model's words: "), c.Quote(toDo, chatFailureWidth))
	}
	if found := diagnosis(result); found != "" {
		message.Add(plain("↳ Diagnosis, unchecked: "), c.Quote(found, chatReportWidth))
	}
	if refusal := result.Verdict.Evidence.Refusal; refusal != "" {
		message.AddDetail(plain("↳ " + refusal))
	}
}

func (c Chat) needs(report job.RunReport) richtext.Message {
	var needs richtext.Message
	if report.Failure != nil {
		needs.Add(plain("The run failed: "), c.Quote(report.Failure.Error(), chatFailureWidth))
	}
	for _, project := range report.Projects {
		whose := project.Name + ": "
		for _, held := range holds(project) {
			spans := []richtext.Span{plain(held.words)}
			if held.quoted != "" {
				spans = append(spans, c.Quote(held.quoted, chatFailureWidth))
			}
			needs.Add(spans...)
		}
		for _, waiting := range project.Waiting {
			if !slices.ContainsFunc(project.Results, func(result job.Result) bool {
				return result.MergeRequestURL == waiting.URL
			}) {
				needs.AddDetail(plain(whose), richtext.Span{Text: "a merge request", URL: waiting.URL},
					plain(" "+waited(waiting, report.Started)+": "), c.Quote(waiting.Title, chatTitleWidth))
			}
		}
	}
	return needs
}
