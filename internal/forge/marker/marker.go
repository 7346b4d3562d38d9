// Package marker spells and parses all that autofixd leaves on a forge to find
// its own work again: the hidden lines in posts, and the trailers of commits.
// These are a stored format, and what one version wrote every later one must read.
package marker

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Key names an error, or something that autofixd has done. A marker is the hidden line that carries it.
type Key string

// A browser or an editor that saves a post may add a carriage return.
var markerLine = regexp.MustCompile(`(?m)^<!-- autofixd:([a-zA-Z0-9._:/-]+) -->[ \t\r]*(?:\n|$)`)

// Lines returns a marker for each key.
func Lines(keys ...Key) string {
	lines := make([]string, len(keys))
	for i, key := range keys {
		lines[i] = "<!-- autofixd:" + string(key) + " -->"
	}
	return strings.Join(lines, "\n")
}

// Keys returns the keys whose markers stand alone on a line of body, each once.
func Keys(body string) []Key {
	var keys []Key
	for _, match := range markerLine.FindAllStringSubmatch(body, -1) {
		if key := Key(match[1]); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Carries reports whether body has key's marker.
func Carries(body string, key Key) bool { return slices.Contains(Keys(body), key) }

// Add returns body with key's marker. It refuses a key that could not be read
// back, since every repeat of that write would make a duplicate.
func Add(body string, key Key) (string, error) {
	if !Carries(Lines(key), key) {
		return "", fmt.Errorf("%q cannot be a marker: it must be made of letters, digits and . _ : / -", key)
	}
	if Carries(body, key) {
		return body, nil
	}
	return strings.TrimRight(body, "\n") + "\n\n" + Lines(key), nil
}

// Replace returns body without the markers of stale, and with those of fresh after its last.
func Replace(body string, stale []Key, fresh ...Key) string {
	body = strings.ReplaceAll(body, "\r\n", "\n")
	var kept strings.Builder
	end := 0
	for _, at := range markerLine.FindAllStringSubmatchIndex(body, -1) {
		kept.WriteString(body[end:at[0]])
		if key := Key(body[at[2]:at[3]]); !slices.Contains(stale, key) && !slices.Contains(fresh, key) {
			kept.WriteString(Lines(key) + "\n")
		}
		end = at[1]
	}
	for _, key := range fresh {
		kept.WriteString(Lines(key) + "\n")
	}
	return kept.String() + body[end:]
}
