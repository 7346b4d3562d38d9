package job

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
)

// Case is one error on its way from triage to the forge. It is saved before
// each step that costs money or writes to the outside, so that a later run can
// take it up where a killed one left it.
type Case struct {
	// ID is random. It marks the case's issue, so that a repeated write finds the first.
	ID      string `json:"id"`
	Project string `json:"project"`
	Phase   Phase  `json:"stage"`
	Task    Task   `json:"task"`
	// Others are errors with the same cause, which share the issue and the merge request.
	// Those that the review does not find fixed leave it with the verdict, and LeftOpen has their short ids.
	Others   []TrackedError `json:"others,omitzero"`
	LeftOpen []string       `json:"left_open,omitzero"`
	Judgment Judgment       `json:"judgment"`
	Fix      Fix            `json:"fix"`
	Verdict  Verdict        `json:"verdict"`
	Words    Words          `json:"words"`
	Model    string         `json:"model"`
	// Cost includes the triage call that chose the error.
	Cost Money `json:"cost_ticks"`
	// InputTokens and CachedTokens are those of the calls in Cost.
	InputTokens  int `json:"input_tokens,omitzero"`
	CachedTokens int `json:"cached_tokens,omitzero"`
	// Proposed is when the merge request was opened.
	Proposed time.Time `json:"proposed,omitzero"`
	// Carried is what earlier tries on the error spent, which counts against its cap.
	Carried Money     `json:"carried_ticks,omitzero"`
	Opened  time.Time `json:"opened"`
	// Failures are the times at which the case failed through its error's own fault.
	Failures []time.Time `json:"setbacks,omitzero"`
	// Interrupted means that it was abandoned through no fault of its error, so its cost is not carried on.
	Interrupted bool `json:"interrupted,omitzero"`
	// ToldIn is the run whose summary is to say that the case was published.
	ToldIn int64 `json:"told_in,omitzero"`
	// Commit is set once the change is committed, and StagingURL if it went to staging.
	Commit     string `json:"commit,omitzero"`
	StagingURL string `json:"staging_url,omitzero"`
	PatchPath  string `json:"patch_path,omitzero"`
	IssueURL   string `json:"issue_url,omitzero"`
	// NoIssue says why the case has none.
	NoIssue         string `json:"no_issue,omitzero"`
	MergeRequestURL string `json:"merge_request_url,omitzero"`
}

// Phase is how far a case has come.
type Phase string

// The phases, in order. A case that ends early is Abandoned.
const (
	PhaseFixing    Phase = "fixing"
	PhaseFixed     Phase = "staged"    // the fix is paid for and saved
	PhaseJudged    Phase = "judged"    // only publishing is left
	PhasePublished Phase = "published" // the error is handled
	PhaseAbandoned Phase = "abandoned"
)

// Resumable reports whether a later run goes on with the case, and does not start again.
func (s Phase) Resumable() bool { return s == PhaseFixed || s == PhaseJudged }

// Errors lists every error that the case covers, its own first.
func (c *Case) Errors() []TrackedError { return append([]TrackedError{c.Task.Error}, c.Others...) }

// Title is the best that the case has so far.
func (c *Case) Title() string {
	return cmp.Or(c.Words.Title, c.Judgment.IssueTitle, c.Task.Error.Title)
}

// Covers reports whether the error with that key is one of the case's.
func (c *Case) Covers(key marker.Key) bool {
	return slices.ContainsFunc(c.Errors(), func(covered TrackedError) bool { return covered.Key == key })
}

// Token is the key that only this case's issue carries.
func (c *Case) Token() marker.Key { return marker.Case.Key(c.ID) }

// Keys are what the case's issue and merge request are found by.
func (c *Case) Keys() []marker.Key {
	var keys []marker.Key
	for _, covered := range c.Errors() {
		keys = append(keys, covered.Key)
	}
	if cause := c.Task.Cause(); cause != "" {
		keys = append(keys, cause)
	}
	return keys
}

// Judgment is what triage said of the error that it chose.
type Judgment struct {
	Fixable          bool   `json:"fixable"`
	NotFixableReason string `json:"not_fixable_reason"`
	IssueTitle       string `json:"issue_title"`
	IssueBody        string `json:"issue_body"`
}

// Fix is a staged change and how its fixer ended.
type Fix struct {
	Change Change `json:"change"`
	Ending Ending `json:"ending"`
	// Answer is what the fixer said to a revision's feedback, before any repair.
	Answer string `json:"answer,omitzero"`
	// Sites are set if the base's build has source maps that fit the event. The task
	// keeps its own, since its Cause must be the one that a later night works out.
	Sites []Site `json:"sites,omitzero"`
}

// Words describe a change.
type Words struct {
	Title     string `json:"title"`
	RootCause string `json:"root_cause"`
	Change    string `json:"change"`
	// BeforeDeploy is what a person must still do or decide. It is nil if no model was asked for that.
	BeforeDeploy *string `json:"before_deploy,omitzero"`
}

// ToDo is BeforeDeploy, or empty.
func (w Words) ToDo() string {
	if w.BeforeDeploy == nil {
		return ""
	}
	return strings.TrimSpace(*w.BeforeDeploy)
}

// Ending is how a fixer's reply to one prompt ended.
type Ending struct {
	// Account is the fixer's last message: its own story, never evidence.
	Account string `json:"account,omitzero"`
	// Limit is set when something stopped the fixer before it had finished.
	Limit *Reason `json:"limit,omitzero"`
	// Turns counts the model's turns in the whole conversation so far.
	Turns int `json:"turns,omitzero"`
}
