package job

import (
	"context"
	"slices"
)

// Outcome is what became of one error.
type Outcome string

// The outcomes, as `run --json` prints them.
const (
	Ready     Outcome = "ready"
	Draft     Outcome = "draft"
	IssueOnly Outcome = "issue_only"
	Skipped   Outcome = "skipped"
	Failed    Outcome = "failed"
)

// Verdict is Go's judgment of a change.
type Verdict struct {
	Outcome Outcome `json:"outcome"`
	// Proven means that the proof holds and nothing speaks against the change.
	Proven bool `json:"proven"`
	// Reasons say why the outcome is not Ready.
	Reasons  []Reason `json:"reasons"`
	Evidence Evidence `json:"evidence"`
	// Stopped means that it failed only because its run was ended.
	Stopped bool `json:"stopped,omitzero"`
}

// FailedVerdict is the verdict on work that err has ended.
func FailedVerdict(ctx context.Context, err error) Verdict {
	return Verdict{Outcome: Failed, Reasons: []Reason{FailureReason(err)}, Stopped: ctx.Err() != nil}
}

// Add records reasons against the change, and lowers the outcome to what the
// gravest of them allows.
func (v *Verdict) Add(reasons ...Reason) {
	for _, reason := range reasons {
		v.Reasons = append(v.Reasons, reason)
		v.Proven = false
		switch {
		case reason.Code.withholds():
			v.Outcome = IssueOnly
		case v.Outcome != IssueOnly:
			v.Outcome = Draft
		}
	}
}

// Publishes reports whether the change is pushed.
func (v Verdict) Publishes() bool { return v.Outcome == Ready || v.Outcome == Draft }

// Has reports whether one of the reasons has this code.
func (v Verdict) Has(code ReasonCode) bool {
	return slices.ContainsFunc(v.Reasons, func(reason Reason) bool { return reason.Code == code })
}
