package summarize

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/clip"
	"autofixd/internal/job"
)

var answerNumber = regexp.MustCompile("(?m)^[*`]*\\[(\\d+)\\][*`:]*")

// RevisionMessage is the message of a revision's commit.
func (w Writer) RevisionMessage(c *job.Case) string {
	titled := *c
	titled.Words.Title = "Revise the change for " + c.Task.Name
	if c.Task.Revision.Redoes() {
		titled.Words.Title = "Redo the change for " + c.Task.Name + " on " + c.Task.Base.Branch
	}
	return w.CommitMessage(&titled) + c.Task.RevisionTrailers()
}

// Reply answers the point of a revision's feedback that has that index. It never quotes the feedback.
func (w Writer) Reply(c *job.Case, point int) string {
	revision, verdict := c.Task.Revision, w.shown(c).Verdict
	feedback := revision.Feedback[point]
	return w.fit(func(w Writer) page {
		body := page{}
		switch feedback.Kind {
		case job.FeedbackPipeline:
			body.add("The pipeline failed with this change.")
		case job.FeedbackConflict:
			body.add("This branch conflicted with its base.")
		}
		switch {
		case c.Commit != "":
			body.add("Revised in "+w.code(shortHash(c.Commit))+". "+headline(verdict), w.reasonList(verdict.Reasons))
		case revision.Leaves(c.Fix.Change):
			stopped := slices.DeleteFunc(slices.Clone(verdict.Reasons), func(reason job.Reason) bool { return reason.Code == job.EmptyDiff })
			body.add("Nothing was changed.", w.reasonList(stopped))
		default:
			body.add("A revision was made and not pushed, so the branch is as it was.", w.reasonList(verdict.Reasons))
			return body
		}
		// The fixer has read all of the feedback and the event, and may quote either anywhere.
		heardInternal := slices.ContainsFunc(revision.Feedback, func(other job.Feedback) bool { return other.Internal })
		switch answer := answerTo(c.Fix, point); {
		case answer == "":
		case w.Public:
			body.add("This repository is public, so the fixer's answer stays in the run's summary.")
		case heardInternal && !feedback.Internal:
			body.add("The fixer also read an internal note, so its answer stays in the run's summary.")
		default:
			body.add(w.prose(answer))
		}
		if c.Commit != "" {
			body.add(job.Key(job.RevisionKeyPrefix + c.Commit).Marker())
		}
		return body
	})
}

// Notice is a reply in which no model had a part.
func (w Writer) Notice(text string) string { return w.line(text) }

// reasonList leaves the output behind each reason to the description.
func (w Writer) reasonList(reasons []job.Reason) string { return w.reasons(reasons)[0] }

func shortHash(commit string) string { return commit[:min(len(commit), 12)] }

// answerTo picks a point's paragraphs from the fixer's answer, or else takes all
// of it. What the fixer said after a repair concerns every point.
func answerTo(fix job.Fix, point int) string {
	answer := fix.Answer
	starts := answerNumber.FindAllStringSubmatchIndex(fix.Answer, -1)
	for i, at := range starts {
		if fix.Answer[at[2]:at[3]] != strconv.Itoa(point+1) {
			continue
		}
		if answer = fix.Answer[at[1]:]; i+1 < len(starts) {
			answer = fix.Answer[at[1]:starts[i+1][0]]
		}
		break
	}
	if later := fix.Ending.Account; later != fix.Answer && later != "" {
		answer = strings.TrimSpace(answer) + "\n\nAfter a check had failed: " + later
	}
	return strings.TrimSpace(answer)
}

// Revised says for the summary what became of a revision.
func Revised(c *job.Case) (job.RevisedAction, string) {
	var reasons []string
	for _, reason := range c.Verdict.Reasons {
		if reason.Code != job.EmptyDiff || !c.Task.Revision.Leaves(c.Fix.Change) {
			reasons = append(reasons, clip.Line(reason.Text, sentenceWidth))
		}
	}
	said := strings.Join(append(reasons, c.Fix.Answer), "\n")
	switch {
	case c.Commit != "":
		return job.ActionRevised, fmt.Sprintf("Now %s, at %s.\n%s", label(c.Verdict), shortHash(c.Commit), said)
	case c.Task.Revision.Leaves(c.Fix.Change):
		return job.ActionAnswered, "No commit.\n" + said
	}
	return job.ActionLeft, "The revision was not pushed.\n" + said
}

func (l *lines) revised(revised job.Revised) {
	l.add("  ", fmt.Sprintf("%-8s %s: %s", revised.Action, revised.Name, revised.URL))
	if revised.Failure != nil {
		revised.Text = revised.Failure.Error()
	}
	l.add(labelled, revised.Text)
}

func (c Chat) revised(message *job.Message, revised job.Revised) {
	if revised.Failure != nil {
		revised.Text = revised.Failure.Error()
	}
	message.Add(strong(string(revised.Action)), plain(" "), job.Span{Text: revised.Name, URL: revised.URL}, plain(" "), c.Quote(revised.Text, chatFailureWidth))
}

// revisedCounts is as "1 revised", "2 answered".
func revisedCounts(report job.Report) (parts []string) {
	tally := map[job.RevisedAction]int{}
	for _, project := range report.Projects {
		for _, revised := range project.Revised {
			tally[revised.Action]++
		}
	}
	for _, action := range []job.RevisedAction{job.ActionRevised, job.ActionAnswered, job.ActionClosed} {
		if tally[action] > 0 {
			parts = append(parts, fmt.Sprint(tally[action], " ", strings.ToLower(string(action))))
		}
	}
	return parts
}
