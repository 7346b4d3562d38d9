package job

import (
	"slices"
	"time"

	"autofixd/internal/forge/marker"
)

// State is what is so of an error now, as the last run found it.
type State string

// The states, as JSON has them.
const (
	StateWaiting  State = "waiting"
	StateMerged   State = "merged"
	StateGone     State = "gone"
	StateCameBack State = "came_back"
	StateDeclined State = "declined"
	// StateClosed is a merge request that ended with no person's word on it, as when the base passes its test.
	StateClosed     State = "closed"
	StateFiled      State = "filed"
	StateInHand     State = "in_hand"
	StateUnfinished State = "unfinished"
	StateGivenUp    State = "given_up"
)

// Label is the state as every front end writes it.
func (s State) Label() string {
	return map[State]string{
		StateWaiting: "Waiting for review", StateMerged: "Merged", StateGone: "Gone", StateCameBack: "Came back",
		StateDeclined: "Declined", StateClosed: "Closed", StateFiled: "Issue", StateInHand: "In a person's hands",
		StateUnfinished: "Unfinished", StateGivenUp: "Given up",
	}[s]
}

// Standing is the state of one piece of work on an error.
type Standing struct {
	Project string `json:"project"`
	// Name is empty for a merge request whose case was lost with the data folder.
	Name  string       `json:"name"`
	Title string       `json:"title"`
	Keys  []marker.Key `json:"-"`
	State State        `json:"state"`
	Label string       `json:"label"`
	// Draft, Proven and Reviewers are those of a merge request that waits.
	Proven    bool     `json:"proven"`
	Draft     bool     `json:"draft"`
	Reviewers []string `json:"reviewers,omitzero"`
	// Returned means that the error came back after a fix, and that nobody has settled that since.
	Returned bool `json:"returned"`
	// Why says who has it in hand.
	Why string `json:"why,omitzero"`
	// BeforeDeploy is in a model's words, and is kept until the fix is known to be deployed.
	BeforeDeploy    string    `json:"before_deploy,omitzero"`
	Since           time.Time `json:"since,omitzero"`
	MergeRequestURL string    `json:"merge_request_url"`
	IssueURL        string    `json:"issue_url"`
	// Run is the one that told of it, or zero.
	Run int64 `json:"run"`
}

// NeedsAPerson reports whether someone should look at it.
func (s Standing) NeedsAPerson() bool {
	return s.State == StateWaiting || s.Returned || s.BeforeDeploy != ""
}

// Caption is the label, with what a reviewer must know of a change that waits.
func (s Standing) Caption() string {
	switch {
	case s.Draft:
		return s.Label + " (Draft)"
	case s.State == StateWaiting && !s.Proven:
		return s.Label + " (not proven)"
	}
	return s.Label
}

// Standings have the oldest first.
type Standings []Standing

// Of returns an error's current standing, or nil. An open merge request counts before all else.
func (all Standings) Of(key marker.Key) (current *Standing) {
	for i, one := range all {
		if slices.Contains(one.Keys, key) && (current == nil || current.State != StateWaiting || one.State == StateWaiting) {
			current = &all[i]
		}
	}
	return current
}

// Current leaves out what later work on the same error has replaced, and has the newest first.
func (all Standings) Current() (current Standings) {
	for i, one := range slices.Backward(all) {
		if one.State == StateWaiting || slices.ContainsFunc(one.Keys, func(key marker.Key) bool {
			return all.Of(key) == &all[i]
		}) {
			current = append(current, one)
		}
	}
	return current
}

// Visit is what a whole night left to people in one project.
type Visit struct {
	Project string `json:"project"`
	Run     int64  `json:"run"`
	// Holds are sentences that say what held it up.
	Holds  []string `json:"holds"`
	InHand []InHand `json:"in_hand"`
}
