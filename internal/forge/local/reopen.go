package local

import (
	"context"
	"path/filepath"
	"regexp"
	"strconv"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

var stateField = regexp.MustCompile(`(?m)^state:[ \t]*\S+`)

// CommentKeys implements forge.Forge.
func (f *Forge) CommentKeys(_ context.Context, issue int) ([]marker.Key, error) {
	comments, err := readFolder(filepath.Join(f.dir, "comments", "issue-"+strconv.Itoa(issue)))
	var keys []marker.Key
	for _, comment := range comments {
		keys = append(keys, marker.Keys(comment.body)...)
	}
	return keys, err
}

// Reopen implements forge.Forge. The issue need not be here: in a dry run it is
// on the real forge.
func (f *Forge) Reopen(_ context.Context, issue int) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	issues, err := readFolder(filepath.Join(f.dir, issuesFolder))
	for _, old := range issues {
		if old.number != issue || old.head.State == forge.Opened {
			continue
		}
		// Only that word changes, which keeps what a person has added.
		front := stateField.ReplaceAllString(old.front[1:], "state: "+string(forge.Opened))
		if err := old.writeUnder([]byte(front)); err != nil {
			return cannotWrite(old.path, err)
		}
	}
	return err
}
