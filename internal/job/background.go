package job

import (
	"time"

	"autofixd/internal/source/crash"
)

// Background is what was gathered for the one error that is about to be fixed. It is redacted, and never stored.
type Background struct {
	crash.Surroundings
	// LastChanges are the commits that last wrote the failing lines, which their Paths name.
	LastChanges []PastCommit
	// InRelease are those that touch the error's files, and came with the first release that sent it.
	InRelease []PastCommit
}

// PastCommit is one in the base's history. It names no author, so that none is ever mentioned.
type PastCommit struct {
	Hash, Subject string
	Time          time.Time
	Paths         []string
}

// Suspect is the commit with which an error may have begun.
type Suspect struct {
	Commit string `json:"commit"`
	// Place is the file or the line that it changed.
	Place string `json:"place"`
	// InRelease means that it came with the first release that sent the error,
	// and else it was made shortly before the first event.
	InRelease bool `json:"in_release,omitzero"`
}

// Why says what speaks for the guess, with the place as given.
func (s Suspect) Why(place string) string {
	if s.InRelease {
		return "changed " + place + " in the first release that sent the error"
	}
	return "changed " + place + " shortly before the error was first seen"
}

// CaseFile is a text that a fixer can read and not write, outside the repository.
type CaseFile struct{ Name, About, Text string }
