package clip

import (
	"fmt"
	"strings"
)

// longestLine keeps one minified line from filling an excerpt.
const longestLine = 400

// Excerpt returns the lines first to last of text, numbered from 1. Lines that
// do not exist are left out.
func Excerpt(text string, first, last int) string {
	var excerpt strings.Builder
	number := 0
	for line := range strings.Lines(text) {
		if number++; number > last {
			break
		}
		if number < first {
			continue
		}
		line = strings.TrimRight(line, "\r\n")
		if len(line) > longestLine {
			line = line[:longestLine] + "…"
		}
		fmt.Fprintf(&excerpt, "%4d| %s\n", number, strings.ToValidUTF8(line, ""))
	}
	return excerpt.String()
}
