package vcs

import (
	"maps"
	"slices"
)

// Names lists what was created, a folder as one name with a slash, and the
// tracked files that were rewritten or deleted.
func (b Byproducts) Names() (created, rewritten []string) {
	for _, name := range b.tops() {
		if b.Folders[name] {
			name += "/"
		}
		created = append(created, name)
	}
	return created, slices.Sorted(maps.Keys(b.Rewritten))
}
