// Package forge is where autofixd opens issues and merge requests, and the
// record of what it has opened.
package forge

import (
	"context"
	"fmt"
	"strings"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/run/progress"
)

// Label is on everything that autofixd opens.
const Label = "autofix"

// DraftPrefix starts the title of a draft, where the forge has no other way to mark one.
const DraftPrefix = "Draft: "

// Forge never merges, and only as a Follower edits or closes. All else that it takes away is
// a label of our own that a note replaces. Each write first looks for its own
// result, so a caller that crashed simply repeats it. Titles and bodies arrive
// already escaped.
type Forge interface {
	// ListOwn returns everything that autofixd opened, in any state, oldest
	// first. formerAuthors are the Record.Author values of earlier calls.
	// It fails if a listing fails, or if it can tell that a write would.
	ListOwn(ctx context.Context, formerAuthors []string) (Record, error)
	// ListTheirs returns the open merge requests of people who may push, whose text is wanted. It needs a ListOwn before it.
	ListTheirs(ctx context.Context, wanted func(text string) bool) ([]Theirs, error)
	// OpenIssue opens an issue, unless one of ours carries the token.
	OpenIssue(ctx context.Context, issue NewIssue) (Issue, error)
	// Comment adds to an issue, unless one of our comments on it carries the token.
	Comment(ctx context.Context, issue int, token marker.Key, body string) error
	// CommentKeys returns the markers in our comments on an issue, oldest first.
	// Like Reopen, it needs a ListOwn before it.
	CommentKeys(ctx context.Context, issue int) ([]marker.Key, error)
	// Reopen opens a closed issue again, and leaves an open one as it is.
	Reopen(ctx context.Context, issue int) error
	// OpenMergeRequest opens a merge request, unless the branch has one, in any
	// state: then it returns ours, or failing that a person's that is not Former.
	OpenMergeRequest(ctx context.Context, request NewMergeRequest) (MergeRequest, error)
	// CommentWithLabel sets a merge request's label and adds a note to it, unless one of our
	// notes on it carries the token: then it changes nothing, so a late repeat
	// does not undo a newer note's label. It needs no ListOwn before it.
	CommentWithLabel(ctx context.Context, note LabelledComment) error
}

// Record is autofixd's work on a forge.
type Record struct {
	// Author is the id of the account that the token belongs to now.
	Author        string
	Issues        []Issue
	MergeRequests []MergeRequest
	// Warning is what a person must see to before it stops a run, or empty.
	Warning string
	// Public means that people outside the team can read the repository.
	Public bool
	// IssuesOff means that none is to be opened.
	IssuesOff bool
	// Email is the account's address, if the forge tells it.
	Email string
	// InDataFolder means that the record is lost with that folder, and with it what people declined.
	InDataFolder bool
}

// Theirs is a person's open merge request. Text is its title, description and branch.
type Theirs struct{ URL, Author, Text string }

// Issue is an issue on a forge.
type Issue struct {
	Number     int
	URL, Title string
	Open       bool
	// Keys are the markers in its body; those in comments do not count.
	Keys    []marker.Key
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
	Keys               []marker.Key
	// Reviewers are user names: the reviewers, or else the assignees.
	Reviewers []string
	Created   time.Time
	// Merged is when it was merged, and MergeCommit the commit that brought all of it
	// to the base, by whichever method. Either is zero where the forge does not tell.
	Merged      time.Time
	MergeCommit string
}

// NewIssue is an issue to open.
type NewIssue struct {
	// Token tells this issue from all others. Its marker is added if Body lacks it.
	Token       marker.Key
	Title, Body string
}

// NewMergeRequest is a merge request to open, from Branch into Base.
type NewMergeRequest struct {
	Title, Body, Branch, Base string
	Draft                     bool
	// Begun is when the work on the branch began.
	Begun time.Time
}

// Former reports whether a person's merge request was from an earlier branch of the same name.
func (n NewMergeRequest) Former(theirs MergeRequest) bool {
	return theirs.State != Opened && theirs.Created.Before(n.Begun.Truncate(time.Second))
}

// FullTitle is the title with a draft's prefix.
func (n NewMergeRequest) FullTitle() string {
	if n.Draft {
		return DraftPrefix + strings.TrimPrefix(n.Title, DraftPrefix)
	}
	return n.Title
}

// LabelledComment is a note on a merge request, with the label that goes with it.
type LabelledComment struct {
	MergeRequest int
	// Token tells this note from all others. Its marker is added if Body lacks it.
	Token marker.Key
	// Body starts with a paragraph of our own words. A public repository gets only that.
	Body string
	// Label is added, and Replaces, our opposite label, is removed. Either may be empty.
	Label, Replaces string
}

// Marked returns the body with the token's marker. It refuses a note that could
// not be written as it is meant.
func (n LabelledComment) Marked(public bool) (string, error) {
	// Labels travel joined by commas, so one with a comma would name others.
	if strings.Contains(n.Label+n.Replaces, ",") || n.Label != "" && n.Label == n.Replaces {
		return "", fmt.Errorf("the label %q cannot replace %q: they must differ, and hold no comma",
			n.Label, n.Replaces)
	}
	if public {
		n.Body, _, _ = strings.Cut(n.Body, "\n\n")
	}
	return marker.Add(n.Body, n.Token)
}

// WarnOfReviewer reports a review that could not be asked for. That never costs the merge request.
func WarnOfReviewer(ctx context.Context, name string, err error) {
	progress.Recordf(ctx, progress.Warning, "%s was not asked for a review: %v", name, err)
}
