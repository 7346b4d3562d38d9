// Package richtext describes a chat message apart from any service's markup.
package richtext

import "autofixd/internal/job"

// Message is a chat message, before any service's markup. Its first line can
// stand alone as a notification, and its last is kept however long it is.
type Message struct {
	Lines []Line `json:"lines"`
	// Log is shown last, in a fixed-width block that loses its start if it must.
	Log     string   `json:"log,omitzero"`
	Buttons []Button `json:"buttons,omitzero"`
}

// Line is one line of a message. One with no spans is blank.
type Line struct {
	Spans []Span `json:"spans,omitzero"`
	// Detail lines are the first to go when the message is too long.
	Detail bool `json:"detail,omitzero"`
}

// Span is text in one style. Whatever the style, it is never read as markup.
type Span struct {
	Text  string `json:"text"`
	Style Style  `json:"style,omitzero"`
	// URL makes the span a link, if it is an HTTP or HTTPS address.
	URL string `json:"url,omitzero"`
}

// Style is how a span looks.
type Style string

// The styles. Quoted is for what a stranger or a model wrote: in it not even a
// bare address becomes a link.
const (
	Strong Style = "strong"
	Quoted Style = "quoted"
)

// Say returns a message of one plain line.
func Say(text string) Message { return Message{Lines: []Line{{Spans: []Span{{Text: text}}}}} }

// Add appends a line.
func (m *Message) Add(spans ...Span) { m.Lines = append(m.Lines, Line{Spans: spans}) }

// AddDetail appends a line that may be left out.
func (m *Message) AddDetail(spans ...Span) {
	m.Lines = append(m.Lines, Line{Spans: spans, Detail: true})
}

// Button offers an action on a bug report.
type Button struct {
	Label  string     `json:"label"`
	Action job.Action `json:"action"`
	Report string     `json:"report"`
}
