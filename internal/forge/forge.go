// Package forge is where autofixd opens issues and merge requests, and the
// record of what it has opened.
package forge

import (
	"context"
	"strings"
	"time"

	"autofixd/internal/job"
)

// Label is on everything that autofixd opens.
const Label = "autofix"

// DraftPrefix starts the title of a draft.
const DraftPrefix = "Draft: "

// Forge only ever adds: it never edits, relabels, closes or merges. Each write
// first looks for its own result, so a caller that crashed simply repeats it.
// Titles and bodies arrive already escaped.
type Forge interface {
	// Survey returns everything that autofixd opened, in any state, oldest
	// first. formerAuthors are the Record.Author values of earlier surveys.
	// It fails if a listing fails, or if it can tell that a write would.
	Survey(ctx context.Context, formerAuthors []string) (Record, error)
	// OpenIssue opens an issue, unless one of ours carries the token.
	OpenIssue(ctx context.Context, issue NewIssue) (Issue, error)
	// Comment adds to an issue, unless one of our comments on it carries the token.
	Comment(ctx context.Context, issue int, token job.Key, body string) error
	// OpenMergeRequest opens a merge request, unless the branch has one, in any
	// state: then it returns ours, or failing that a person's.
	OpenMergeRequest(ctx context.Context, request NewMergeRequest) (MergeRequest, error)
}

// Record is autofixd's work on a forge.
type Record struct {
	// Author is the id of the account that the token belongs to now.
	Author        string
	Issues        []Issue
	MergeRequests []MergeRequest
	// Warning is what a person must see to before it stops a run, or empty.
	Warning string
}

// Issue is an issue on a forge.
type Issue struct {
	Number     int
	URL, Title string
	Open       bool
	// Keys are the markers in its body; those in comments do not count.
	Keys    []job.Key
	Created time.Time
}

// State is what has become of a merge request.
type State string

// The states of a merge request.
const (
	Opened State = "opened"
	Merged State = "merged"
	Closed State = "closed"
)

// MergeRequest is a merge request on a forge.
type MergeRequest struct {
	Number int
	// Title is as the forge shows it, with a draft's prefix.
	URL, Title, Branch string
	State              State
	Draft              bool
	Keys               []job.Key
	// Reviewers are user names: the reviewers, or else the assignees.
	Reviewers []string
	Created   time.Time
}

// NewIssue is an issue to open.
type NewIssue struct {
	// Token tells this issue from all others. Its marker is added if Body lacks it.
	Token       job.Key
	Title, Body string
}

// NewMergeRequest is a merge request to open, from Branch into Base.
type NewMergeRequest struct {
	Title, Body, Branch, Base string
	Draft                     bool
}

// FullTitle is the title with a draft's prefix.
func (n NewMergeRequest) FullTitle() string {
	if n.Draft {
		return DraftPrefix + strings.TrimPrefix(n.Title, DraftPrefix)
	}
	return n.Title
}
