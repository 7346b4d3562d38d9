package sentry

import (
	"strings"

	"autofixd/internal/source/crash"
	"autofixd/internal/text/clip"
)

// What is kept of an event. Anyone may send one, so every list and every text
// has a bound, each above what a real application sends.
const (
	maxExceptions      = 20
	maxFrames          = 250 // in one stack
	maxBreadcrumbs     = 100
	maxBreadcrumbPairs = 20
	maxTags            = 200
	maxPairs           = 60 // variables, headers, fields of the user

	// Lengths in characters.
	maxTitle      = 300
	maxName       = 500
	maxSourceLine = 300

	// Lengths in bytes.
	maxValue = 2 << 10
	maxProse = 16 << 10
	// maxFrameDetail is shared by the source lines and variables of all frames.
	maxFrameDetail = 512 << 10
)

type budget int

func (b *budget) spend(kept string) { *b -= budget(len(kept)) }

// name bounds an identifier or a path, and keeps it on one line.
func name[T ~string](s T) string { return clip.Line(string(s), maxName) }

// value bounds a variable, a header or a log line.
func value[T ~string](s T) string { return clip.Middle(string(s), maxValue) }

// prose bounds a message or a request's body.
func prose[T ~string](s T) string { return clip.Middle(string(s), maxProse) }

// sourceText bounds a line of code and keeps its indentation.
func sourceText(line string) string {
	line = strings.TrimRight(line, "\r\n")
	if characters := []rune(line); len(characters) > maxSourceLine {
		return string(characters[:maxSourceLine]) + " " + crash.Snip
	}
	return line
}

func boundedPairs(all pairs, limit int) []crash.Pair {
	var kept []crash.Pair
	for _, pair := range all[:min(len(all), limit)] {
		kept = append(kept, crash.Pair{Name: name(pair.Name), Value: value(pair.Value)})
	}
	return kept
}

// ends keeps limit items from both ends of a list: a runaway recursion shows
// how it began at one end and how it failed at the other.
func ends[T any](items []T, limit int) (first, last []T, omitted int) {
	if len(items) <= limit {
		return items, nil, 0
	}
	return items[:limit/2], items[len(items)-(limit-limit/2):], len(items) - limit
}
