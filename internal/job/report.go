package job

import (
	"slices"
	"time"

	"autofixd/internal/forge/marker"
)

// RunReport is what one run did.
type RunReport struct {
	Run     int64
	DryRun  bool
	Started time.Time
	// FollowUp means that the run only looked after what is open.
	FollowUp bool
	// BugReport is set if the run was started for one.
	BugReport *BugReport
	Projects  []ProjectReport
	Cost      Money
	// Failure is set when the run as a whole went wrong, as when it could not be saved.
	Failure error
	Summary string
}

// ProjectReport is one project's part of a run.
type ProjectReport struct {
	Name string
	// Window is zero unless the project's errors were listed.
	Window Window
	// Errors is all that Sentry listed, and Truncated that it has even more.
	Errors    []TrackedError
	Truncated bool
	// Handled, Paused, GivenUp and LeftOut count the errors that triage was not offered.
	Handled, Paused, GivenUp, LeftOut int
	// InHand are those that it was not offered since a person has them.
	InHand []InHand
	// Remark is triage's last word on the errors that it did not choose.
	Remark  string
	Results []Result
	// Revised is what was done about merge requests that were open already.
	Revised []Revised
	// Confirmations is what was found of merged fixes, and Unwatched what got in the way.
	Confirmations []Confirmation
	Unwatched     error
	// Watched has the addresses of the merged fixes of which it is too soon to tell.
	Watched []string
	// Held says which limit kept a new fix from starting.
	Held *Reason
	// Waiting lists the open merge requests.
	Waiting []Waiting
	Staging Staging
	// Matched is the error that the run's bug report describes.
	Matched marker.Key
	// Missing is what the copies lacked of a developer's clone.
	Missing []Missing
	// Warning is what a person must see to before it stops a run.
	Warning string
	// Failure is what ended the project's run early.
	Failure error
}

// Result is what became of one error.
type Result struct {
	Case
	// Failure is set when the outcome is Failed.
	Failure error
}

// Waiting is an open merge request.
type Waiting struct {
	Title     string    `json:"title"`
	URL       string    `json:"url"`
	Draft     bool      `json:"draft"`
	Reviewers []string  `json:"reviewers"`
	Since     time.Time `json:"since"`
	// Keys tell its errors where the data folder has no case of it.
	Keys []marker.Key `json:"keys,omitzero"`
}

// Failures lists everything that went wrong.
func (r RunReport) Failures() []error {
	var failures []error
	add := func(failure error) {
		if failure != nil {
			failures = append(failures, failure)
		}
	}
	for _, project := range r.Projects {
		for _, result := range project.Results {
			add(result.Failure)
		}
		for _, revised := range project.Revised {
			add(revised.Failure)
		}
		add(project.Failure)
	}
	add(r.Failure)
	return failures
}

// Staging is how a project's staging branch stands after a run.
type Staging struct {
	URL   string
	Fixes []StagedFix
	// Notes say what is not on it, and why.
	Notes []string
}

// StagedFix is a Ready fix that can be tried on staging.
type StagedFix struct {
	MergeRequest int
	URL, Commit  string
	Keys         []marker.Key
}

// HasNews reports whether a run did or found anything. What the next run will meet again is no news.
func (r RunReport) HasNews() bool {
	return slices.ContainsFunc(r.Projects, func(project ProjectReport) bool {
		return len(project.Confirmations) > 0 ||
			slices.ContainsFunc(project.Revised, func(revised Revised) bool {
				return revised.Failure == nil || revised.UsedTry
			}) ||
			slices.ContainsFunc(project.Results, func(result Result) bool { return !result.Phase.Resumable() })
	})
}

// Idle reports whether the run was a follow-up that had nothing to do.
func (r RunReport) Idle() bool { return r.FollowUp && !r.DryRun && !r.HasNews() && r.Cost == 0 }

// OwesALook reports whether an error of the window was held back, or waits for another try.
func (p ProjectReport) OwesALook() bool {
	waits := slices.ContainsFunc(p.Results, func(result Result) bool {
		return result.Interrupted || result.Phase.Resumable()
	})
	failed := len(RunReport{Projects: []ProjectReport{p}}.Failures()) > 0
	return p.Held != nil && p.Held.Code != "" || p.Paused > 0 || waits || failed
}
