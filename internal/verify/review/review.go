// Package review asks a model whether a change fixes an error's cause. It sees
// the event and the code, but not the fixer's story, which would argue the case.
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
}

type input struct {
	Error    job.TrackedError
	Diff     string
	Excerpts []excerpt
	Asked    string
}

type excerpt struct{ Path, Code string }

type answer struct {
	Verdict string `json:"verdict"`
	Reason  string `json:"reason"`
}

// Review returns what speaks against the change, which is nothing when it fixes
// the cause. A review that cannot be had speaks against it too, unless the
// settings are at fault: that is an error.
func (r Reviewer) Review(ctx context.Context, task job.Task, change job.Change) ([]job.Reason, error) {
	var reply answer
	question, err := llm.NewQuestion(r.Prompts, "review", input{task.Error, string(change.Patch), r.excerpts(task, change), asked(task)})
	if err == nil {
		err = r.Model.Ask(ctx, question, &reply)
	}
	if job.KindOf(err) == job.Misconfigured {
		return nil, err
	}
	if err != nil {
		text := fmt.Sprintf("The change could not be reviewed: %v", err)
		return []job.Reason{{Code: job.ReviewUnavailable, Text: text, Transient: llm.Unavailable(err)}}, nil
	}
	switch reply.Verdict {
	case "fixes_cause":
		progress.Recordf(ctx, progress.Info, "the review finds that it fixes the cause: %s", reply.Reason)
		return nil, nil
	case "unrelated":
		return []job.Reason{{Code: job.Unrelated, Text: "The review finds the change unrelated to the error: " + reply.Reason}}, nil
	}
	return []job.Reason{{Code: job.HidesSymptom, Repairable: true, Text: "The review finds that the change hides the symptom: " + reply.Reason}}, nil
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
