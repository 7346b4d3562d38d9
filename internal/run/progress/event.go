// Package progress carries what a step reports, and what it asks, to whoever follows the run.
package progress

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"autofixd/internal/job"
)

// Event is one row of a run's transcript. Steps fill in Kind, Text and Usage;
// the context adds Project and Task, and the recorder Number and Time.
type Event struct {
	Number  int64      `json:"number"`
	Time    time.Time  `json:"time"`
	Project string     `json:"project,omitempty"`
	Task    string     `json:"task,omitempty"`
	Kind    Kind       `json:"kind"`
	Text    string     `json:"text"`
	Usage   *job.Usage `json:"usage,omitempty"`
}

// Kind tells a front end how to show an event.
type Kind string

// The kinds of event.
const (
	Step      Kind = "step"      // a step of the run begins
	Info      Kind = "note"      // what a step found
	Warning   Kind = "warning"   // something went wrong and the run goes on
	Prompt    Kind = "prompt"    // what a model was told
	Reasoning Kind = "reasoning" // a model's summary of its thinking
	Message   Kind = "message"   // what a model answered
	Command   Kind = "command"   // a command starts
	Output    Kind = "output"    // what it printed, and how it ended
	Edit      Kind = "edit"      // a file tool ran: a line that says so, then its diff
	Read      Kind = "read"      // the path of a file that the fixer was shown or has read
	Diff      Kind = "diff"      // the whole change so far, as a patch
	Question  Kind = "question"  // a command waits for a person's leave
	Answer    Kind = "decision"  // the Decision on it
	Usage     Kind = "usage"     // a model call ended
	Summary   Kind = "summary"   // the morning summary
)

// Bulky reports whether events of this kind are shown only in a full transcript.
func (k Kind) Bulky() bool {
	return slices.Contains([]Kind{Prompt, Reasoning, Output, Read, Diff}, k)
}

// Scope is a prefix that says whose event this is, or empty.
func (e Event) Scope() string {
	if scope := strings.TrimSpace(e.Project + " " + e.Task); scope != "" {
		return scope + ": "
	}
	return ""
}

// WithoutDiff leaves only the first line of an edit, which says what was done.
func (e Event) WithoutDiff() Event {
	if e.Kind == Edit {
		e.Text, _, _ = strings.Cut(e.Text, "\n")
	}
	return e
}

// Recorder keeps events.
type Recorder func(Event)

type recorderKey struct{}

// WithRecorder returns a context whose events go to recorder. It travels in
// the context so that an event is filed under the run, project and task that
// caused it, however deep the call.
func WithRecorder(ctx context.Context, recorder Recorder) context.Context {
	return context.WithValue(ctx, recorderKey{}, recorder)
}

type scopeKey struct{}

type scope struct{ project, task string }

// WithScope returns a context whose events and activities belong to a project and a task.
// An inner scope wins over an outer one.
func WithScope(ctx context.Context, project, task string) context.Context {
	return WithRecorder(context.WithValue(ctx, scopeKey{}, scope{project, task}), func(event Event) {
		if event.Project == "" {
			event.Project, event.Task = project, task
		}
		Record(ctx, event)
	})
}

// Record hands event to the context's recorder, if it has one.
func Record(ctx context.Context, event Event) {
	if recorder, ok := ctx.Value(recorderKey{}).(Recorder); ok {
		recorder(event)
	}
}

// Recordf records a formatted event.
func Recordf(ctx context.Context, kind Kind, format string, args ...any) {
	Record(ctx, Event{Kind: kind, Text: fmt.Sprintf(format, args...)})
}
