package job

import (
	"slices"
	"time"

	"autofixd/internal/forge/marker"
)

// Resolution is what became of a merge request that was merged or closed.
type Resolution struct {
	URL      string `json:"url"`
	Declined bool   `json:"declined,omitzero"`
	// Merged is the forge's time, or where it has none when a run first saw the merge.
	Merged time.Time `json:"merged,omitzero"`
	// Recalled means that the notes on its issue have been read into the fields below.
	Recalled bool `json:"recalled,omitzero"`
	// Findings are those that its issue has a note of, oldest first.
	Findings []Finding `json:"findings,omitzero"`
	// ToldIn is the run whose summary is to have the last finding.
	ToldIn int64 `json:"told_in,omitzero"`
	// Back has an event for each error that came back from a release with the fix.
	Back []Sighting `json:"back,omitzero"`
	// Dismissed means that a person has closed its issue since.
	Dismissed bool `json:"dismissed,omitzero"`
	// Retried are errors whose next attempt is known from the issue alone.
	Retried []marker.Key `json:"retried,omitzero"`
	// Lessons are what its reviewers said and did, and Number and Title say where. An open one has these alone.
	Lessons []Lesson `json:"lessons,omitzero"`
	Number  int      `json:"number,omitzero"`
	Title   string   `json:"title,omitzero"`
	// Studied is when it was first read after its end. Changed means that it was then not as first proposed.
	Studied time.Time `json:"studied,omitzero"`
	Changed bool      `json:"changed,omitzero"`
}

// Has reports whether the issue has a note of the finding.
func (f Resolution) Has(finding Finding) bool { return slices.Contains(f.Findings, finding) }

// StaysGone reports whether the error was confirmed gone, and has not been seen since.
func (f Resolution) StaysGone() bool { return f.Has(Gone) && !f.Has(CameBack) && !f.Has(UnknownReturn) }

// Recurrence returns the event that showed an error to be back.
func (f Resolution) Recurrence(key marker.Key) (Sighting, bool) {
	if i := slices.IndexFunc(f.Back, func(event Sighting) bool { return event.Key == key }); i >= 0 {
		return f.Back[i], true
	}
	return Sighting{}, false
}

// Finding is what Sentry shows of a merged fix.
type Finding string

// The findings.
const (
	Gone           Finding = "gone"
	CameBack       Finding = "came_back"
	UnknownRelease Finding = "unknown_release"
	// UnknownReturn is an event from an unknown release, after Gone.
	UnknownReturn Finding = "unknown_return"
	// Deleted stands in for Gone when Sentry no longer has the error.
	Deleted Finding = "deleted"
)

// Sighting is an event of an error, and the release that sent it.
type Sighting struct {
	Key marker.Key `json:"key"`
	// URL is the error's page.
	URL  string    `json:"url"`
	Time time.Time `json:"time"`
	// EventID is empty where Sentry gives the event by no id.
	EventID string `json:"event_id,omitzero"`
	// Elsewhere marks an event of another environment, which may hide one that counts.
	Elsewhere bool `json:"-"`
	// Release is a stranger's text, and may be empty.
	Release string `json:"release,omitzero"`
	// Revisions are what git may know the release by, the likeliest first.
	Revisions []string `json:"-"`
}

// Confirmation is a finding, as a summary tells it.
type Confirmation struct {
	Finding Finding
	// Title is the merge request's.
	Title, MergeRequestURL, IssueURL string
}

// EarlierFix is a merged fix that did not stop its error.
type EarlierFix struct {
	MergeRequestURL string    `json:"merge_request_url"`
	Merged          time.Time `json:"merged"`
	// Diff is empty if the repository no longer shows it.
	Diff string `json:"diff"`
	// Release holds the fix, and sent the error at Seen.
	Release string    `json:"release"`
	Seen    time.Time `json:"seen"`
}
