package job

import "fmt"

// Site is a frame of an error's stack that maps to a tracked file.
type Site struct {
	// Path is relative to the repository's root.
	Path string `json:"path,omitzero"`
	// Line is where the frame's line is now, or zero if the frame has none.
	Line     int    `json:"line,omitzero"`
	Function string `json:"function,omitzero"`
	Drift    Drift  `json:"drift,omitzero"`
}

// Drift says whether a frame's line has changed since the event was sent.
type Drift string

// The kinds of drift, in words that a prompt can use.
const (
	DriftUnknown Drift = "unknown"   // the event carries no source to compare
	DriftNone    Drift = "unchanged" // the same text on the same line
	DriftMoved   Drift = "moved"     // the same text on another line
	DriftChanged Drift = "changed"   // the text is gone
)

func (s Site) String() string {
	place := s.Path
	if s.Line > 0 {
		place = fmt.Sprintf("%s:%d", place, s.Line)
	}
	if s.Function == "" {
		return place
	}
	return place + " in " + s.Function
}
