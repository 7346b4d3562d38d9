package sandbox

import (
	"strings"
	"sync"
)

// Survey lets boxes that are opened close together in time share one search for
// root's private files, which takes far longer than all else in opening a box.
// The zero value is ready.
type Survey struct {
	mu    sync.Mutex
	found map[string][]string
	// needless is for a box that runs only our own command.
	needless bool
}

func (s *Survey) private(trees []string, search func(trees []string) []string) []string {
	if s == nil {
		return search(trees)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := strings.Join(trees, "\x00")
	if _, searched := s.found[key]; !searched && !s.needless {
		s.found = map[string][]string{key: search(trees)}
	}
	return s.found[key]
}
