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
	// Guess means that the frame is in a built file, and that no source map vouches for this place.
	Guess bool `json:"guess,omitzero"`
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

// Place is the path, with the line if there is one.
func (s Site) Place() string {
	if s.Line == 0 {
		return s.Path
	}
	return fmt.Sprintf("%s:%d", s.Path, s.Line)
}

func (s Site) String() string {
	place := s.Place()
	if s.Function != "" {
		place += " in " + s.Function
	}
	if s.Guess {
		place += " (a guess)"
	}
	return place
}

// SitesOf gives the best that is known of a task's sites once the fix has been begun.
func (f Fix) SitesOf(task Task) []Site {
	if len(f.Sites) > 0 {
		return f.Sites
	}
	return task.Sites
}
