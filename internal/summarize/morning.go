package summarize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/phrase"
)

const (
	titleWidth     = 100
	sentenceWidth  = 400
	diagnosisWidth = 1500
	// labelled is the indent of what stands under an outcome's label.
	labelled = "           "
)

// Morning writes a run's summary as plain text that is safe to print.
func Morning(report job.RunReport) string {
	var text lines
	heading := fmt.Sprintf("autofixd run %d, %s", report.Run, report.Started.Format(phrase.TimeLayout))
	if report.FollowUp {
		heading += ", a follow-up"
	}
	if report.DryRun {
		heading += " (dry run: nothing was pushed or opened)"
	}
	text.add("", heading)
	if bug := report.BugReport; bug != nil {
		text.add("", fmt.Sprintf("For the report %s: %s", bug.Name(), clip.Line(bug.Text, sentenceWidth)))
	}
	for _, project := range report.Projects {
		text.add("", "")
		before := len(text)
		text.project(project, report.Started)
		if report.FollowUp && len(text) == before+1 {
			text.add("  ", "Nothing new.")
		}
	}
	text.add("", "")
	if report.Failure != nil {
		text.add("", "The run failed: "+report.Failure.Error())
	}
	if cutShort(report) {
		text.add("", "The next run takes up what is left.")
	}
	text.add("", "Cost: "+report.Cost.String())
	return escape.Terminal(strings.Join(text, "\n"))
}

// cutShort reports whether the run was stopped, or ran out of time.
func cutShort(report job.RunReport) bool {
	all := errors.Join(report.Failures()...)
	return errors.Is(all, context.Canceled) || errors.Is(all, context.DeadlineExceeded)
}

type lines []string

// add indents every line of text, so that a command's output cannot pass for an entry.
func (l *lines) add(indent, text string) {
	*l = append(*l, indent+strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+indent+"  "))
}

func (l *lines) project(project job.ProjectReport, now time.Time) {
	if project.Window.End.IsZero() {
		l.add("", project.Name+":")
	} else {
		l.add("", project.Name+": "+census(project, now.Location()))
	}
	for _, revised := range project.Revised {
		l.revised(revised)
	}
	for _, result := range project.Results {
		l.result(result)
	}
	l.confirmations(project)
	if unseen := unseen(project); unseen != "" {
		l.add("  ", "Not looked at: "+unseen+".")
	}
	for _, hand := range project.InHand {
		l.add("  ", fmt.Sprintf("Left to a person: %s, since %s. %s", hand.Name, hand.Why, hand.URL))
	}
	if project.Remark != "" {
		l.add("  ", "Not chosen by triage: "+clip.Line(project.Remark, sentenceWidth))
	}
	if project.Held != nil {
		l.add("  ", project.Held.Text)
	}
	if backlogged(project) {
		for _, waiting := range project.Waiting {
			l.add("    ",
				fmt.Sprintf("%s %s: %s", waiting.URL, waited(waiting, now), clip.Line(waiting.Title, titleWidth)))
		}
	}
	l.reminders(project)
	if staging := project.Staging; len(staging.Fixes) > 0 {
		l.add("  ", fmt.Sprintf("Staging has %s: %s", phrase.Count(len(staging.Fixes), "Ready change"), staging.URL))
	}
	for _, note := range project.Staging.Notes {
		l.add("  ", clip.Line(note, sentenceWidth))
	}
	for _, missing := range project.Missing {
		l.add("  ", "Note: "+missing.String())
	}
	if project.Warning != "" {
		l.add("  ", project.Warning)
	}
	if project.Failure != nil {
		l.add("  ", "Failed: "+project.Failure.Error())
	}
}

// reminders name earlier work that a whole night has left as it was.
func (l *lines) reminders(project job.ProjectReport) {
	if project.Window.End.IsZero() {
		return
	}
	allListed := backlogged(project)
	for _, waiting := range project.Waiting {
		told := allListed ||
			slices.ContainsFunc(project.Results, func(r job.Result) bool { return r.MergeRequestURL == waiting.URL }) ||
			slices.ContainsFunc(project.Revised, func(r job.Revised) bool { return r.URL == waiting.URL })
		if !told {
			l.add("  ", "Still waiting for review: "+waiting.URL)
		}
	}
	for _, url := range project.Watched {
		l.add("  ", "Merged, and too soon to call its error gone: "+url)
	}
}

func (l *lines) result(result job.Result) {
	l.add("  ", fmt.Sprintf("%-8s %s: %s", label(result.Verdict), result.Task.Name,
		clip.Line(result.Title(), titleWidth)))
	l.fact("Before you deploy, in the model's words", clip.Line(result.Words.ToDo(), diagnosisWidth))
	if caveat := caveat(result); caveat != "" {
		l.add(labelled, caveat)
	}
	if result.Failure != nil {
		l.add(labelled, result.Failure.Error())
	} else {
		for _, reason := range result.Verdict.Reasons {
			l.add(labelled, clip.Line(reason.Text, sentenceWidth))
		}
	}
	evidence := result.Verdict.Evidence
	if suite := evidence.SuiteBefore; suite != nil && suite.Failed+suite.Skipped > 0 {
		l.add(labelled, onBase(evidence))
	}
	if evidence.Refusal != "" {
		l.add(labelled, evidence.Refusal)
	}
	var others []string
	for _, other := range result.Others {
		others = append(others, other.ShortID)
	}
	l.fact("same cause", strings.Join(others, ", "))
	l.fact("alike, but left open", strings.Join(result.LeftOpen, ", "))
	l.fact("merge request", result.MergeRequestURL)
	l.fact("issue", result.IssueURL)
	l.fact("no issue", result.NoIssue)
	l.fact("diagnosis, unchecked", clip.Line(diagnosis(result), diagnosisWidth))
	l.fact("patch", result.PatchPath)
}

// caveat is a result's headline where its label alone would promise too much.
func caveat(result job.Result) string {
	verdict := result.Verdict
	weak := verdict.Outcome == job.Ready && (!verdict.Proven || len(verdict.Evidence.Runners) == 0)
	if !weak && (verdict.Publishes() || result.PatchPath == "") {
		return ""
	}
	return headlineOf(&result.Case).String()
}

func (l *lines) fact(name, value string) {
	if value != "" {
		l.add(labelled, name+": "+value)
	}
}

// diagnosis is empty unless there is no issue or merge request to hold it.
func diagnosis(result job.Result) string {
	if result.NoIssue == "" || result.Verdict.Outcome != job.IssueOnly {
		return ""
	}
	return cmp.Or(result.Fix.Ending.Account, result.Judgment.IssueBody, result.Task.Error.Reported)
}

// backlogged reports whether the open merge requests kept a fix from starting.
func backlogged(project job.ProjectReport) bool {
	return project.Held != nil && project.Held.Code == job.ReviewBacklog ||
		slices.ContainsFunc(project.Results, func(result job.Result) bool {
			return result.Verdict.Has(job.ReviewBacklog)
		})
}

func waited(waiting job.Waiting, now time.Time) string {
	who := cmp.Or(clip.Line(strings.Join(waiting.Reviewers, ", "), titleWidth), "a reviewer")
	return fmt.Sprintf("has waited %s for %s", phrase.Count(max(int(now.Sub(waiting.Since).Hours()/24), 0), "day"), who)
}

func label(verdict job.Verdict) string {
	switch verdict.Outcome {
	case job.Ready:
		return "Ready"
	case job.Draft:
		return "Draft"
	case job.IssueOnly:
		return "Issue"
	case job.Skipped:
		return "Skipped"
	}
	return "Failed"
}

func unseen(project job.ProjectReport) string {
	var parts []string
	add := func(count int, what string) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, what))
		}
	}
	add(project.Handled, "already handled")
	add(project.Paused, "waiting for another try")
	add(project.GivenUp, "given up on after repeated failures (`run --issue` tries again)")
	add(project.LeftOut, "left out for ranking lower")
	return strings.Join(parts, ", ")
}
