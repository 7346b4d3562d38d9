package vcs

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autofixd/internal/job"
)

// submoduleOf returns the outermost submodule that name is, or lies in, if any.
func (c *Clone) submoduleOf(name string) (found string) {
	for ; name != "."; name = path.Dir(name) {
		if c.tracked[name].mode == filemode.Submodule {
			found = name
		}
	}
	return found
}

// foldSubmodules takes the edits in each submodule out of s, since the
// repository's tree has no place for them, and makes them one change to the
// submodule itself. Its new commit is a hash of those edits and exists nowhere:
// no such change passes the guard. The patch keeps the edits, for a person.
func (s *staging) foldSubmodules(patch *bytes.Buffer, entries map[string]entry) []job.FileChange {
	inner := map[string]*bytes.Buffer{}
	for _, name := range slices.Sorted(maps.Keys(s.edits)) {
		top, edit := s.submoduleOf(name), s.edits[name]
		if top == "" {
			continue
		}
		delete(s.edits, name)
		if inner[top] == nil {
			inner[top] = new(bytes.Buffer)
		}
		if edit.after.isLeaf() {
			edit.after.hash = plumbing.ComputeHash(plumbing.BlobObject, edit.new)
		}
		if edit.after != edit.before {
			edit.writePatch(inner[top])
		}
	}
	var files []job.FileChange
	for _, top := range slices.Sorted(maps.Keys(inner)) {
		patch.Write(inner[top].Bytes())
		entries[top] = entry{filemode.Submodule, plumbing.ComputeHash(plumbing.CommitObject, inner[top].Bytes())}
		files = append(files, job.FileChange{
			Path: top, Before: s.tracked[top].version(), After: entries[top].version(),
		})
	}
	return files
}
