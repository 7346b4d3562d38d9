// Package review asks a model whether a change fixes an error's cause, and lets it try to
// break the change. It sees the event and the code, but not the fixer's story, which would argue the case.
package review

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/prompts"
)

const (
	contextLines = 40
	fileLimit    = 12 << 10
	codeLimit    = 48 << 10
)

// Model answers a question under a schema.
type Model interface {
	Ask(ctx context.Context, question llm.Question, answer any) error
}

// Blobs holds the files of a change.
type Blobs interface {
	ReadBlob(hash string) ([]byte, error)
}

// Source is the base commit.
type Source interface {
	ReadFile(path string) ([]byte, error)
}

// Reviewer reviews changes to one commit.
type Reviewer struct {
	Model   Model
	Prompts *prompts.Set
	Blobs   Blobs
	Source  Source
	// Inquirer is nil where the review only reads. The fields below are for it.
	Inquirer Inquirer
	Bench    Bench
	Commands job.Commands
	AskFirst bool
}

type input struct {
	Error    job.TrackedError
	Diff     string
	Excerpts []excerpt
	Asked    string
	Grouped  []job.TrackedError
	Lessons  []string
}

type excerpt struct{ Path, Code string }

type answer struct {
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
}

// Review returns what speaks against the change, which is nothing when it fixes
// the cause. A review that cannot be had speaks against it too, unless the
// settings are at fault: that is an error.
func (r Reviewer) Review(
	ctx context.Context, task job.Task, change job.Change, scope job.ReviewScope,
) (standing []job.Reason, err error) {
	if scope.Earlier != nil {
		if standing, err = r.weigh(ctx, change, *scope.Earlier, nil); err != nil {
			return nil, err
		}
	}
	var (
		reply     answer
		objection *job.Objection
	)
	question, err := llm.NewQuestion(r.Prompts, "review", r.input(task, change))
	switch {
	case err != nil:
	case r.Inquirer != nil && scope.Sound && len(standing) == 0:
		objection, err = r.challenge(ctx, question, change, &reply)
	default:
		err = r.Model.Ask(ctx, question, &reply)
	}
	if job.KindOf(err) == job.Misconfigured {
		return nil, err
	}
	said := reply.reasons(ctx, err)
	if objection == nil || job.Withheld(said) {
		return append(standing, said...), nil
	}
	return r.weigh(ctx, change, *objection, said)
}

// reasons puts an answer into words, or else the failure to get one.
func (a answer) reasons(ctx context.Context, failure error) []job.Reason {
	switch {
	case failure != nil:
		text := fmt.Sprintf("The change could not be reviewed: %v", failure)
		return []job.Reason{{Code: job.ReviewUnavailable, Text: text, Transient: llm.Unavailable(failure)}}
	case a.Verdict == "fixes_cause":
		progress.Recordf(ctx, progress.Info, "the review finds that it fixes the cause: %s", a.Reason)
		return nil
	case a.Verdict == "unrelated":
		return []job.Reason{
			{Code: job.Unrelated, Text: "The review finds the change unrelated to the error: " + a.Reason},
		}
	}
	text := "The review finds that the change hides the symptom: " + a.Reason
	return []job.Reason{{Code: job.HidesSymptom, Repairable: true, Text: text}}
}

func (r Reviewer) input(task job.Task, change job.Change) input {
	return input{task.Error, string(change.Patch), r.excerpts(task, change), asked(task), task.Grouped, task.Lessons}
}

func asked(task job.Task) string {
	if task.Revision == nil {
		return ""
	}
	return task.Revision.Asked
}

// excerpts shows the code around the change, and the failing frame's if the
// change is elsewhere. A file that cannot be read is left to the diff.
func (r Reviewer) excerpts(task job.Task, change job.Change) []excerpt {
	var excerpts []excerpt
	room := codeLimit
	add := func(path string, content []byte, first, last int) {
		code := clip.Middle(clip.Excerpt(string(content), first-contextLines, last+contextLines), fileLimit)
		if len(code) <= room {
			excerpts, room = append(excerpts, excerpt{path, code}), room-len(code)
		}
	}
	if len(task.Sites) > 0 && !slices.Contains(change.Paths(), task.Sites[0].Path) {
		site := task.Sites[0]
		if content, err := r.Source.ReadFile(site.Path); err == nil {
			add(site.Path, content, site.Line, site.Line)
		}
	}
	for _, file := range change.Files {
		if file.Binary || file.Added() || file.Deleted() {
			continue
		}
		before, beforeErr := r.Blobs.ReadBlob(file.Before.Blob)
		after, afterErr := r.Blobs.ReadBlob(file.After.Blob)
		if beforeErr == nil && afterErr == nil && !bytes.Equal(before, after) {
			first, last := changedLines(strings.Split(string(before), "\n"), strings.Split(string(after), "\n"))
			add(file.Path, after, first, last)
		}
	}
	return excerpts
}

// changedLines returns the first and last line of after that differ from before.
func changedLines(before, after []string) (first, last int) {
	shorter := min(len(before), len(after))
	head, tail := 0, 0
	for head < shorter && before[head] == after[head] {
		head++
	}
	for tail < shorter-head && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	return head + 1, len(after) - tail
}
