// Package crash describes one event of an error, whichever source it came from.
package crash

import "time"

// Occurrence is one Sentry event.
type Occurrence struct {
	ID       string    `json:"id,omitzero"`
	Title    string    `json:"title,omitzero"`
	Platform string    `json:"platform,omitzero"`
	Release  string    `json:"release,omitzero"`
	Time     time.Time `json:"time,omitzero"`
	Message  string    `json:"message,omitzero"`
	// Exceptions run from the root cause to the outermost exception.
	Exceptions []Exception `json:"exceptions,omitzero"`
	// Thread is the stack that stands in when no exception has frames.
	Thread *Thread `json:"thread,omitzero"`
	// Breadcrumbs run from oldest to newest.
	Breadcrumbs []Breadcrumb `json:"breadcrumbs,omitzero"`
	Request     *Request     `json:"request,omitzero"`
	Tags        []Pair       `json:"tags,omitzero"`
	// Extra and Contexts are what the application attached. A context's fields are named as "runtime.version".
	Extra    []Pair `json:"extra,omitzero"`
	Contexts []Pair `json:"contexts,omitzero"`
	TraceID  string `json:"-"`
	// User is who met the error. It is kept only so that redaction can find
	// these values elsewhere in the event.
	User []Pair `json:"user,omitzero"`
}

// Exception is one link in a chain of exceptions, or one member of a group.
type Exception struct {
	Type   string  `json:"type,omitzero"`
	Value  string  `json:"value,omitzero"`
	Frames []Frame `json:"frames,omitzero"`
	// Parent is the index of the later exception that holds this one. Zero stands for the next.
	Parent int `json:"parent,omitzero"`
	// Member means that it is one of its parent's several failures, and not its cause.
	Member bool `json:"member,omitzero"`
}

// Thread is a stack that no exception owns.
type Thread struct {
	Name   string  `json:"name,omitzero"`
	Frames []Frame `json:"frames,omitzero"`
}

// Frame is one call. In a stack the caller comes first and the failing frame last.
type Frame struct {
	Filename string `json:"filename,omitzero"`
	AbsPath  string `json:"abs_path,omitzero"`
	Module   string `json:"module,omitzero"`
	Function string `json:"function,omitzero"`
	Line     int    `json:"line,omitzero"`
	Column   int    `json:"column,omitzero"`
	// InApp is the SDK's guess, and often wrong.
	InApp bool `json:"in_app,omitzero"`
	// Source is the code around Line as it was when the event was sent.
	Source []SourceLine `json:"source,omitzero"`
	Vars   []Pair       `json:"vars,omitzero"`
}

// Path is the fullest name that the frame gives its file.
func (f Frame) Path() string {
	if len(f.AbsPath) > len(f.Filename) {
		return f.AbsPath
	}
	return f.Filename
}

// SourceRadius is how many lines either side of a frame's own are kept.
const SourceRadius = 10

// Snip is Sentry's mark on a source line that it shortened.
const Snip = "{snip}"

// SourceLine is a numbered line of code.
type SourceLine struct {
	Number int    `json:"number,omitzero"`
	Text   string `json:"text,omitzero"`
}

// Breadcrumb is something that happened before the failure.
type Breadcrumb struct {
	Time     time.Time `json:"time,omitzero"`
	Category string    `json:"category,omitzero"`
	Level    string    `json:"level,omitzero"`
	Message  string    `json:"message,omitzero"`
	Data     []Pair    `json:"data,omitzero"`
}

// Request is the HTTP request that was being served.
type Request struct {
	Method  string `json:"method,omitzero"`
	URL     string `json:"url,omitzero"`
	Query   string `json:"query,omitzero"`
	Headers []Pair `json:"headers,omitzero"`
	Body    string `json:"body,omitzero"`
}

// Pair is a named value. Values that were not strings are compact JSON.
type Pair struct {
	Name  string `json:"name,omitzero"`
	Value string `json:"value,omitzero"`
}

// Stacks returns every stack of the occurrence, the root cause's first.
func (o *Occurrence) Stacks() [][]Frame {
	var stacks [][]Frame
	for _, exception := range o.Exceptions {
		if len(exception.Frames) > 0 {
			stacks = append(stacks, exception.Frames)
		}
	}
	if o.Thread != nil && len(o.Thread.Frames) > 0 {
		stacks = append(stacks, o.Thread.Frames)
	}
	return stacks
}
