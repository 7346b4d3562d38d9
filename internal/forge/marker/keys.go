package marker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Kind is the first part of a key, which says what the rest names.
type Kind string

// The kinds of key that have one value.
const (
	// Case and a case's id mark its issue.
	Case Kind = "case"
	// Cause and a digest mark the posts of errors that have one type and fail at one place.
	Cause Kind = "cause"
	// Report and an id name a bug that a person described.
	Report Kind = "report"
	// Fix and an error's key mark an issue that is to have a merge request, so that a missing one shows on the
	// forge alone.
	Fix Kind = "fix"
	// Project and a name mark a merge request, in a repository that several projects may share.
	Project Kind = "project"
	// Ready and a commit mark a merge request. Only that commit goes to staging, whatever people do to the title.
	Ready Kind = "ready"
	// Verdict and Evidence, with digests, mark the blocks of a description that a revision replaces.
	Verdict  Kind = "verdict"
	Evidence Kind = "evidence"
	// Revision and a commit mark the replies that tell of it.
	Revision Kind = "revision"
	// Comment with its id, and Pipeline and Conflict with a commit, mark the answer to that feedback.
	Comment  Kind = "comment"
	Pipeline Kind = "pipeline"
	Conflict Kind = "conflict"
	// Edit and a number mark what a dry run would have changed.
	Edit Kind = "edit"
)

// The keys that have no value.
const (
	// Withdrawn tells a merge request that autofixd closed from one that a person declined.
	Withdrawn Key = "withdrawn"
	// Reopened replaces it once a person has opened the merge request again.
	Reopened Key = "reopened"
	// Closing marks the reply that says why it is withdrawn.
	Closing Key = "closing"

	// These mark the one reply that says why there is no revision.
	LimitAutoMerge Key = "limit/auto-merge"
	LimitRevisions Key = "limit/revisions"
	LimitMoney     Key = "limit/money"
	LimitRewritten Key = "limit/rewritten"
	LimitNoJob     Key = "limit/no-job"
)

// Key returns the key of this kind for a value.
func (k Kind) Key(value string) Key { return Key(string(k) + "/" + value) }

// Keys returns those of keys that are of this kind.
func (k Kind) Keys(keys []Key) []Key {
	return slices.DeleteFunc(slices.Clone(keys), func(key Key) bool { return k.In(key) == "" })
}

// In returns the value of the first of keys that is of this kind, or "".
func (k Kind) In(keys ...Key) string {
	for _, key := range keys {
		if value, ok := strings.CutPrefix(string(key), string(k)+"/"); ok {
			return value
		}
	}
	return ""
}

// ForOtherProject reports whether keys name a project, and not this one.
func ForOtherProject(keys []Key, name string) bool {
	return slices.ContainsFunc(Project.Keys(keys), func(key Key) bool { return key != Project.Key(name) })
}

// Error names a tracked error for good. Its short id would not do: that changes when its project is renamed.
func Error(host, organisation, id string) Key { return Key(host + "/" + organisation + "/" + id) }

var errorKey = regexp.MustCompile(`^[^/]+/[^/]+/([0-9]+|[0-9a-f-]{36})$`)

// ErrorID is the tracker's id in an error's key, and empty for any other key.
func (k Key) ErrorID() string {
	if match := errorKey.FindStringSubmatch(string(k)); match != nil {
		return match[1]
	}
	return ""
}

// Finding marks the comment on what was found after a merge request was merged.
func Finding(mergeRequest int, finding string) Key {
	return Key(fmt.Sprintf("merged/%d/%s", mergeRequest, finding))
}

// Answer marks the comment with a client's nth answer on trying the fix for their report.
func Answer(report string, mergeRequest, nth int) Key {
	return Key(fmt.Sprintf("answer/%s/%d/%d", report, mergeRequest, nth))
}
