package job

import "strings"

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
	Keys         []Key
}

const readyKeyPrefix = "ready/"

// ReadyKey marks a merge request with the commit that was judged Ready. Only
// that commit is staged, whatever people later do to the title or the branch.
func ReadyKey(commit string) Key { return Key(readyKeyPrefix + commit) }

// ReadyCommit returns the commit of the ReadyKey among keys, or "".
func ReadyCommit(keys []Key) string {
	for _, key := range keys {
		if commit, ok := strings.CutPrefix(string(key), readyKeyPrefix); ok {
			return commit
		}
	}
	return ""
}
