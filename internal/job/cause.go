package job

import (
	"crypto/sha256"
	"fmt"

	"autofixd/internal/forge/marker"
)

// Cause is a key that errors of the same type at the same mapped frame share.
// It is empty for an error with no exception or no mapped frame, and where
// the place is a guess, which two different bugs may share.
func (t Task) Cause() marker.Key {
	latest := t.Error.Latest
	if latest == nil || len(latest.Exceptions) == 0 || len(t.Sites) == 0 || t.Sites[0].Guess {
		return ""
	}
	site := t.Sites[0]
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", latest.Exceptions[0].Kind(), site.Path,
		site.Function, site.Line))
	return marker.Cause.Key(fmt.Sprintf("%x", sum[:8]))
}
