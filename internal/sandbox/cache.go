package sandbox

import (
	"strings"
	"sync"
)

// Cache lets boxes that are opened close together in time share a root daemon's
// search for files that only root may read, which takes ten times as long as
// all else in opening a box. The zero value is ready.
type Cache struct {
	mu      sync.Mutex
	private map[string][]string
	// skip is for a box that runs only autofixd's own command, and so has nothing to hide.
	skip bool
}

// privatePaths returns what search found in the same trees before, if it has run.
func (c *Cache) privatePaths(trees []string, search func([]string) []string) []string {
	if c == nil {
		return search(trees)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	key := strings.Join(trees, "\x00")
	if _, known := c.private[key]; !known && !c.skip {
		if c.private == nil {
			c.private = map[string][]string{}
		}
		c.private[key] = search(trees)
	}
	return c.private[key]
}
