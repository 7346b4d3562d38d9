package job

import (
	"crypto/rand"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
)

// BugReport is a person's account of a bug, and how far it has come.
type BugReport struct {
	ID      string `json:"id"`
	Project string `json:"project"`
	// Person made it in Channel. Both are the chat's own ids.
	Person  string `json:"person"`
	Channel string `json:"channel"`
	// Text is a stranger's, with its personal data masked.
	Text  string      `json:"text"`
	Made  time.Time   `json:"made"`
	Phase ReportPhase `json:"stage"`
	// Match is the Sentry error that it describes, if one was found, and Cause that error's.
	Match marker.Key `json:"match,omitzero"`
	Cause marker.Key `json:"cause,omitzero"`
	// Tries counts the runs that were started for it at this stage, and Next is
	// when another may start.
	Tries int       `json:"tries,omitzero"`
	Next  time.Time `json:"next,omitzero"`
	Trial Trial     `json:"trial,omitzero"`
}

// NewBugReport starts a report. The caller has masked text.
func NewBugReport(project, text string, now time.Time) BugReport {
	return BugReport{
		ID: strings.ToLower(rand.Text()[:8]), Project: project, Text: text, Made: now, Phase: ReportReceived,
	}
}

// ReportPhase is how far a bug report has come.
type ReportPhase string

// The phases. Received and Approved each wait for a run.
const (
	ReportReceived ReportPhase = "received"
	ReportMatched  ReportPhase = "matched"
	ReportFiled    ReportPhase = "filed"    // it has an issue, and waits for a maintainer
	ReportApproved ReportPhase = "approved" // a fix may start from its words
	ReportTried    ReportPhase = "tried"
)

// Trial is the fix that a report's maker was asked to try on staging.
type Trial struct {
	MergeRequest int    `json:"merge_request"`
	URL          string `json:"url"`
	Commit       string `json:"commit"`
	Answer       Action `json:"answer,omitzero"`
	// Answers counts the answers given, and Noted those that the forge has.
	Answers int `json:"answers,omitzero"`
	Noted   int `json:"noted,omitzero"`
}

// Key is what the issue and merge request for the report's own words are found by.
func (r BugReport) Key() marker.Key { return marker.Report.Key(r.ID) }

// Concerns reports whether a fix with that key is one for the report.
func (r BugReport) Concerns(key marker.Key) bool {
	return key == r.Key() || key == r.Match || key == r.Cause
}

// Name labels the report as a short id labels a Sentry error.
func (r BugReport) Name() string { return "REPORT-" + strings.ToUpper(r.ID) }

// AsError is the report in the shape that the steps of a fix take.
func (r BugReport) AsError() TrackedError {
	title, _, _ := strings.Cut(strings.TrimSpace(r.Text), "\n")
	return TrackedError{Key: r.Key(), ShortID: r.Name(), Title: title, Reported: r.Text}
}

// Action is what a click asks for.
type Action string

// The actions. FixIt is a maintainer's; the others are a client's answer.
const (
	FixIt       Action = "fix"
	ItWorks     Action = "works"
	StillBroken Action = "broken"
)
