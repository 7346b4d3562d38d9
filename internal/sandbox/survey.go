package sandbox

import (
	"fmt"
	"sync"
)

// Survey lets boxes that are opened close together in time share the searches
// of the host's folders, which take longer than all else in opening a box. The
// zero value is ready.
type Survey struct {
	mu        sync.Mutex
	installed answers[readable]
	private   answers[[]string]
	// ownCommand is for a box that runs no other, and so has nothing to hide.
	ownCommand bool
}

// readable is what commands may read. Landlock can only allow, and only whole
// trees, so a tree with a hole in it is given entry by entry.
type readable struct {
	// trees are files, and folders with all that is under them.
	trees []string
	// listings are folders whose names, at any depth, may be listed.
	listings []string
}

// answers keeps what a search found, by all that it depends on.
type answers[T any] map[string]T

func (a *answers[T]) to(question [][]string, search func() T) T {
	key := fmt.Sprintf("%q", question)
	if _, known := (*a)[key]; !known {
		if *a == nil {
			*a = answers[T]{}
		}
		(*a)[key] = search()
	}
	return (*a)[key]
}
