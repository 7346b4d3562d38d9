package summarize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

var answerNumber = regexp.MustCompile("(?m)^[*`]*\\[(\\d+)\\][*`:]*")

// RevisionMessage is the message of a revision's commit.
func (w Writer) RevisionMessage(c *job.Case) string {
	revision, subject := c.Task.Revision, c.Words.Title
	// The fixer has read the event and any internal note, and may quote either.
	if subject == "" || w.Public || revision.HeardInternal() {
		subject = "Revise " + cmp.Or(c.Words.Change, "the change") + " for " + c.Task.Name
	}
	if revision.Redoes() {
		subject = "Redo the change for " + c.Task.Name + " on " + c.Task.Base.Branch
	}
	return w.commitMessage(subject, c) + marker.RevisionTrailers(c.Task.Base.Commit, job.Tokens(revision.Feedback)) +
		w.Trailers
}

var (
	subjectLine = regexp.MustCompile("(?im)^[*`]*Subject[*`]*:[*` ]*(.*?)[*`\\s]*$")
	deployLine  = regexp.MustCompile(`(?im)^\**Before you deploy\**:[* ]*(.+)$`)
)

// RevisionWords have the subject that the fixer gave, if it did, and in Change the files that the revision changes.
func RevisionWords(revision *job.Revision, fix job.Fix) (words job.Words) {
	if match := subjectLine.FindStringSubmatch(fix.Answer); match != nil {
		words.Title = match[1]
	}
	if match := deployLine.FindStringSubmatch(fix.Answer); match != nil && !revision.HeardInternal() {
		words.BeforeDeploy = &match[1]
	}
	var changed []string
	for _, file := range fix.Change.Files {
		if !slices.ContainsFunc(revision.Earlier.Files, func(old job.FileChange) bool {
			return old.Path == file.Path && old.After == file.After
		}) {
			changed = append(changed, path.Base(file.Path))
		}
	}
	words.Change = clip.List(changed, 2)
	return words
}

// Reply answers the point of a revision's feedback that has that index. It never quotes the feedback.
func (w Writer) Reply(c *job.Case, point int) string {
	revision, verdict := c.Task.Revision, w.shown(c).Verdict
	feedback := revision.Feedback[point]
	return w.fit(func(w Writer) page {
		body := leadIn(feedback)
		switch {
		case c.Commit != "":
			body.add("Revised in "+w.code(shortHash(c.Commit))+". "+publishedHeadline(verdict).markdown(), w.reasonList(verdict.Reasons))
		case revision.Leaves(c.Fix.Change):
			body.add("Nothing was changed.", w.reasonList(besidesEmpty(verdict)))
		case undone(c):
			body.add(undoneText, w.reasonList(besidesEmpty(verdict)))
		default:
			body.add("A revision was made and not pushed, so the branch is as it was.", w.reasonList(verdict.Reasons))
			return body
		}
		// The fixer has read all of the feedback and the event, and may quote either anywhere.
		switch answer := answerTo(c.Fix, point); {
		case answer == "":
		case w.Public:
			body.add("This repository is public, so the fixer's answer stays in the run's summary.")
		case revision.HeardInternal() && !feedback.Internal:
			body.add("The fixer also read an internal note, so its answer stays in the run's summary.")
		default:
			body.add(w.prose(answer))
		}
		if c.Commit != "" {
			body.add(marker.Lines(marker.Revision.Key(c.Commit)))
		}
		return body
	})
}

// Notice is a reply in which no model had a part.
func (w Writer) Notice(to job.Feedback, text string) string {
	return append(leadIn(to), w.line(text)).String()
}

// leadIn says what a reply is about, where no thread shows it.
func leadIn(feedback job.Feedback) page {
	switch {
	case feedback.Kind == marker.Pipeline:
		return page{"The pipeline failed with this change."}
	case feedback.Kind == marker.Conflict:
		return page{"The change conflicted with its base."}
	case feedback.Thread == "" && feedback.URL != "":
		return page{"In answer to " + escape.Link("this comment", feedback.URL) + ":"}
	}
	return nil
}

const undoneText = "The fixer's version would leave no change at all, so the branch is as it was."

// undone tells a fixer that took everything back from a change too large to stage, which is empty too.
func undone(c *job.Case) bool { return c.Fix.Change.Empty() && c.Verdict.Has(job.EmptyDiff) }

func besidesEmpty(verdict job.Verdict) []job.Reason {
	return slices.DeleteFunc(slices.Clone(verdict.Reasons), func(reason job.Reason) bool {
		return reason.Code == job.EmptyDiff
	})
}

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
		answer = fix.Answer[at[1]:]
		if i+1 < len(starts) {
			answer = fix.Answer[at[1]:starts[i+1][0]]
		}
		break
	}
	if later := fix.Ending.Account; later != fix.Answer && later != "" {
		answer = strings.TrimSpace(answer) + "\n\nAfter a check had failed: " + later
	}
	return strings.TrimSpace(subjectLine.ReplaceAllString(answer, ""))
}
