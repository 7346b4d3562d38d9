package forge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
)

// A browser or an editor that saves the body may add a carriage return.
var markerLine = regexp.MustCompile(`^<!-- autofixd:([a-zA-Z0-9._:/-]+) -->[ \t\r\n]*$`)

// Keys returns the keys whose markers stand alone on a line of body, each once.
func Keys(body string) []job.Key {
	var keys []job.Key
	for line := range strings.Lines(body) {
		if !strings.HasPrefix(line, "<!--") {
			continue
		}
		if match := markerLine.FindStringSubmatch(line); match != nil && !slices.Contains(keys, job.Key(match[1])) {
			keys = append(keys, job.Key(match[1]))
		}
	}
	return keys
}

// Carries reports whether body has token's marker.
func Carries(body string, token job.Key) bool { return slices.Contains(Keys(body), token) }

// Marked returns body with token's marker. It refuses a token that could not be
// read back, since every repeat of that write would make a duplicate.
func Marked(body string, token job.Key) (string, error) {
	if !Carries(token.Marker(), token) {
		return "", fmt.Errorf("%q cannot be a marker: it must be made of letters, digits and . _ : / -", token)
	}
	if Carries(body, token) {
		return body, nil
	}
	return strings.TrimRight(body, "\n") + "\n\n" + token.Marker(), nil
}
