package crash

import "regexp"

// Go's plain errors have no type of their own, and their stack is that of the
// place where they were reported, which many unrelated ones share.
var (
	plainGoError = regexp.MustCompile(`^\*(errors\.(errorString|joinError)|fmt\.wrapErrors?)$`)
	particulars  = regexp.MustCompile(`"[^"]*"|\S*\d\S*`)
)

// Kind is an exception's type, or where that says nothing its wording.
func (e Exception) Kind() string {
	if plainGoError.MatchString(e.Type) {
		return particulars.ReplaceAllString(e.Value, "_")
	}
	return e.Type
}
