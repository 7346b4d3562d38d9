package job

import (
	"regexp"
	"slices"
	"strings"
)

// Key names an error for good, as "host/organisation/numeric id". A short id
// would not do: it changes when its project is renamed.
type Key string

// Marker is the hidden line by which autofixd finds its own work on a forge.
func (k Key) Marker() string { return "<!-- autofixd:" + string(k) + " -->" }

// FixKey marks an issue that was opened to go with a merge request for this
// error, so that a missing merge request can be noticed on the forge alone.
func (k Key) FixKey() Key { return "fix/" + k }

const projectKeyPrefix = "project/"

// ProjectKey marks a merge request as one project's, in a repository that several may share.
func ProjectKey(name string) Key { return Key(projectKeyPrefix + name) }

// ForOtherProject reports whether keys name a project, and not this one.
func ForOtherProject(keys []Key, name string) bool {
	return slices.ContainsFunc(keys, func(key Key) bool { return strings.HasPrefix(string(key), projectKeyPrefix) && key != ProjectKey(name) })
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

var sentryKey = regexp.MustCompile(`^[^/]+/[^/]+/([0-9]+)$`)

// SentryID is the numeric id in an error's key, and empty for any other kind of key.
func (k Key) SentryID() string {
	if match := sentryKey.FindStringSubmatch(string(k)); match != nil {
		return match[1]
	}
	return ""
}
