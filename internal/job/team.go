package job

import (
	"strings"

	"autofixd/internal/forge/marker"
)

// Author is whose name the commits carry, and the lines that the team wants on each.
type Author struct {
	Name, Email string
	SignOff     bool
	// Trailers are whole lines, as "Assisted-by: autofixd".
	Trailers []string
}

// NobodysEmail is the author's where neither the config nor the forge gives one.
const NobodysEmail = "autofixd@noreply.invalid"

// Lines returns the team's trailers, each with its line break.
func (a Author) Lines() string {
	var lines strings.Builder
	for _, trailer := range a.Trailers {
		lines.WriteString(trailer + "\n")
	}
	if a.SignOff {
		lines.WriteString("Signed-off-by: " + a.Name + " <" + a.Email + ">\n")
	}
	return lines.String()
}

// CommitStyle is one of the styles below, or a pattern that holds SubjectField.
type CommitStyle string

// The styles, and the fields of a pattern.
const (
	StyleAuto         CommitStyle = "auto"
	StyleConventional CommitStyle = "conventional"
	StylePlain        CommitStyle = "plain"

	SubjectField, IDField = "{subject}", "{id}"
)

// InHand is an error that is left to a person.
type InHand struct {
	Key marker.Key `json:"key"`
	// Name is its short id, and Why a clause that says who has it.
	Name  string `json:"name"`
	Title string `json:"title"`
	Why   string `json:"why"`
	// URL is their merge request, if they have one.
	URL string `json:"url"`
}

// Lesson is something that a person who may push said or did to a fix. Its text is redacted.
type Lesson struct {
	// ID follows from its source, and so is the same when it is read from the forge again.
	ID   string `json:"id"`
	Text string `json:"text"`
}
