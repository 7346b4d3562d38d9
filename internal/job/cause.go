package job

import (
	"crypto/sha256"
	"fmt"
	"regexp"

	"autofixd/internal/forge/marker"
)

// Cause is a key that errors of the same type at the same mapped frame share.
// It is empty for an error with no exception or no mapped frame.
func (t Task) Cause() Key {
	latest := t.Error.Latest
	if latest == nil || len(latest.Exceptions) == 0 || len(t.Sites) == 0 {
		return ""
	}
	site := t.Sites[0]
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %d", latest.Exceptions[0].kind(), site.Path, site.Function, site.Line))
	return marker.Cause.Key(fmt.Sprintf("%x", sum[:8]))
}

// Go's plain errors have no type of their own, and their stack is that of the
// place where they were reported, which many unrelated ones share.
var (
	plainGoError = regexp.MustCompile(`^\*(errors\.(errorString|joinError)|fmt\.wrapErrors?)$`)
	particulars  = regexp.MustCompile(`"[^"]*"|\S*\d\S*`)
)

// kind is an exception's type, or where that says nothing its wording.
func (e Exception) kind() string {
	if plainGoError.MatchString(e.Type) {
		return particulars.ReplaceAllString(e.Value, "_")
	}
	return e.Type
}
