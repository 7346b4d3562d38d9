package job

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Event is one row of a run's transcript. Steps fill in Kind, Text and Usage;
// the context adds Project and Task, and the recorder Number and Time.
type Event struct {
	Number  int64     `json:"number"`
	Time    time.Time `json:"time"`
	Project string    `json:"project,omitempty"`
	Task    string    `json:"task,omitempty"`
	Kind    EventKind `json:"kind"`
	Text    string    `json:"text"`
	Usage   *Usage    `json:"usage,omitempty"`
}

// EventKind tells a front end how to show an event.
type EventKind string

// The kinds of event.
const (
	EventStep      EventKind = "step"      // a step of the run begins
	EventNote      EventKind = "note"      // what a step found
	EventWarning   EventKind = "warning"   // something went wrong and the run goes on
	EventPrompt    EventKind = "prompt"    // what a model was told
	EventReasoning EventKind = "reasoning" // a model's summary of its thinking
	EventMessage   EventKind = "message"   // what a model answered
	EventCommand   EventKind = "command"   // a command starts
	EventOutput    EventKind = "output"    // what it printed, and how it ended
	EventEdit      EventKind = "edit"      // a file tool ran: a line that says so, then its diff
	EventRead      EventKind = "read"      // the path of a file that the fixer was shown or has read
	EventDiff      EventKind = "diff"      // the whole change so far, as a patch
	EventQuestion  EventKind = "question"  // a command waits for a person's leave
	EventDecision  EventKind = "decision"  // the Decision on it
	EventUsage     EventKind = "usage"     // a model call ended
	EventSummary   EventKind = "summary"   // the morning summary
)

// Bulky reports whether events of this kind are shown only in a full transcript.
func (k EventKind) Bulky() bool {
	return slices.Contains([]EventKind{EventPrompt, EventReasoning, EventOutput, EventRead, EventDiff}, k)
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
	if e.Kind == EventEdit {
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

// WithScope returns a context whose events belong to a project and a task.
// An inner scope wins over an outer one.
func WithScope(ctx context.Context, project, task string) context.Context {
	return WithRecorder(ctx, func(event Event) {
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
func Recordf(ctx context.Context, kind EventKind, format string, args ...any) {
	Record(ctx, Event{Kind: kind, Text: fmt.Sprintf(format, args...)})
}
