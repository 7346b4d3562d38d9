package job

import (
	"slices"

	"autofixd/internal/forge/marker"
)

// Revision is what a task adds when it goes on from an open merge request.
type Revision struct {
	MergeRequest int        `json:"merge_request"`
	Feedback     []Feedback `json:"feedback"`
	// Asked is what the team has wanted of the change so far, which is thus not unrelated.
	Asked string `json:"asked,omitzero"`
	// Diagnosis is the cause as it was found for the first version.
	Diagnosis string `json:"-"`
	// Earlier is the change on the branch. It is needed only while the fixer works.
	Earlier Change `json:"-"`
	// Laid are those of its files that the fixer finds in place, and Clashes
	// those that must be redone because the base has changed them too.
	Laid    []FileChange `json:"-"`
	Clashes []string     `json:"clashes,omitzero"`
	// Tree is the branch's, so a change with that tree is no change. It is
	// empty when there must be a commit all the same.
	Tree string `json:"tree,omitzero"`
}

// Redoes reports whether the change is made anew on a base that it conflicted with.
func (r *Revision) Redoes() bool {
	return slices.ContainsFunc(r.Feedback, func(feedback Feedback) bool { return feedback.Kind == marker.Conflict })
}

// HeardInternal reports whether the fixer was shown a note that not everyone may read.
func (r *Revision) HeardInternal() bool {
	return slices.ContainsFunc(r.Feedback, func(feedback Feedback) bool { return feedback.Internal })
}

// Leaves reports whether a change leaves the branch as it is. r may be nil.
func (r *Revision) Leaves(change Change) bool {
	return r != nil && r.Tree != "" && r.Tree == change.Tree
}

// NotRedone lists the clashes that a change leaves as the base has them. r may be nil.
func (r *Revision) NotRedone(change Change) []string {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.Clashes), func(path string) bool {
		return slices.Contains(change.Paths(), path)
	})
}

// Feedback is one thing that a revision must answer. Its texts are redacted.
type Feedback struct {
	// Kind is marker.Comment, marker.Pipeline or marker.Conflict.
	Kind marker.Kind `json:"kind"`
	// Token marks the answer, so that the forge itself knows what has had one.
	Token  marker.Key `json:"token"`
	Thread string     `json:"thread,omitzero"`
	URL    string     `json:"url,omitzero"`
	// Text is the comment or the log, and Before what its thread had said.
	Text   string `json:"text,omitzero"`
	Before string `json:"before,omitzero"`
	File   string `json:"file,omitzero"`
	Line   int    `json:"line,omitzero"`
	// Internal means that not everyone who can read the merge request may read it.
	Internal bool `json:"internal,omitzero"`
}

// Tokens returns the key that marks the answer to each point of feedback.
func Tokens(feedback []Feedback) (keys []marker.Key) {
	for _, point := range feedback {
		keys = append(keys, point.Token)
	}
	return keys
}

// Revised is what a run did about one open merge request.
type Revised struct {
	Name, URL string
	Action    RevisedAction
	// Text may hold a model's words.
	Text    string
	Failure error
	// UsedTry means that the failure ended a revision, so the next run may not meet it again.
	UsedTry bool
}

// Said is the text, or what went wrong.
func (r Revised) Said() string {
	if r.Failure != nil {
		return r.Failure.Error()
	}
	return r.Text
}

// RevisedAction is a label for the summary.
type RevisedAction string

// What can be done about a merge request.
const (
	ActionRevised  RevisedAction = "Revised"
	ActionAnswered RevisedAction = "Answered"
	ActionClosed   RevisedAction = "Closed"
	ActionLeft     RevisedAction = "Left"
	ActionWaiting  RevisedAction = "Waiting"
	ActionFailed   RevisedAction = "Failed"
)
