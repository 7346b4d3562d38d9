package job

import "time"

// Occurrence is one Sentry event.
type Occurrence struct {
	ID       string
	Title    string
	Platform string
	Release  string
	Time     time.Time
	Message  string
	// Exceptions run from the root cause to the outermost exception.
	Exceptions []Exception
	// Thread is the stack that stands in when no exception has frames.
	Thread *Thread
	// Breadcrumbs run from oldest to newest.
	Breadcrumbs []Breadcrumb
	Request     *Request
	Tags        []Pair
	// User is who met the error. It is kept only so that redaction can find
	// these values elsewhere in the event.
	User []Pair
}

// Exception is one link in a chain of exceptions.
type Exception struct {
	Type   string
	Value  string
	Frames []Frame
}

// Thread is a stack that no exception owns.
type Thread struct {
	Name   string
	Frames []Frame
}

// Frame is one call. In a stack the caller comes first and the failing frame last.
type Frame struct {
	Filename string
	AbsPath  string
	Module   string
	Function string
	Line     int
	Column   int
	// InApp is the SDK's guess, and often wrong.
	InApp bool
	// Source is the code around Line as it was when the event was sent.
	Source []SourceLine
	Vars   []Pair
}

// Path is the fullest name that the frame gives its file.
func (f Frame) Path() string {
	if len(f.AbsPath) > len(f.Filename) {
		return f.AbsPath
	}
	return f.Filename
}

// SourceLine is a numbered line of code.
type SourceLine struct {
	Number int
	Text   string
}

// Breadcrumb is something that happened before the failure.
type Breadcrumb struct {
	Time     time.Time
	Category string
	Level    string
	Message  string
	Data     []Pair
}

// Request is the HTTP request that was being served.
type Request struct {
	Method  string
	URL     string
	Query   string
	Headers []Pair
	Body    string
}

// Pair is a named value. Values that were not strings are compact JSON.
type Pair struct {
	Name, Value string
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
