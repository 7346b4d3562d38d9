// Package source has what all error trackers share. Each tracker is a package below it.
package source

import (
	"errors"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

// Ref is an error as a person names it.
type Ref struct {
	// ID is a numeric id, or a short id in upper case.
	ID string
	// Host and Org are set as far as a URL gave them.
	Host, Org string
}

func (r Ref) String() string { return r.ID }

// The tag that autofixd puts on the reports of its own failures.
const (
	ReporterTag  = "reporter"
	ReporterName = "autofixd"
)

// IsOwnReport tells whether autofixd sent the occurrence. Errors leaves these
// out, but an error that is asked for by id may be one.
func IsOwnReport(occurrence *crash.Occurrence) bool {
	return occurrence != nil && slices.Contains(occurrence.Tags, crash.Pair{Name: ReporterTag, Value: ReporterName})
}

// Listing is a window's unresolved errors, the most frequent first.
type Listing struct {
	Errors []job.TrackedError
	// Truncated means that Sentry has more, all rarer than these, or on GlitchTip older.
	Truncated bool
}

var (
	// ErrNotFound is in the chain of a problem about something that Sentry does not have.
	ErrNotFound = errors.New("not found in Sentry")
	// ErrOtherProject is in the chain of a problem about an error of another
	// project, organisation or server than the client's.
	ErrOtherProject = errors.New("belongs to another Sentry project")
	// ErrDeleted means that Sentry no longer has an error. Its silence then proves
	// nothing, since a new event would start another.
	ErrDeleted = errors.New("deleted in Sentry")
)
