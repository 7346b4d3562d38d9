// Package linediff finds the lines in which two versions of a text differ.
package linediff

import (
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// patience bounds the search for the smallest edits. After it they are only larger.
const patience = 2 * time.Second

// Edit is a run of lines that gave way to others. One side may be empty.
type Edit struct {
	// Line is where it starts in the new text.
	Line           int
	Removed, Added string
}

// Edits lists what turns before into after, from the top.
func Edits(before, after string) []Edit {
	var edits []Edit
	line, open := 1, false
	for _, part := range diff.DoWithTimeout(before, after, patience) {
		if !open && part.Type != diffmatchpatch.DiffEqual {
			edits = append(edits, Edit{Line: line})
		}
		open = part.Type != diffmatchpatch.DiffEqual
		switch part.Type {
		case diffmatchpatch.DiffDelete:
			edits[len(edits)-1].Removed += part.Text
			continue
		case diffmatchpatch.DiffInsert:
			edits[len(edits)-1].Added += part.Text
		}
		line += strings.Count(part.Text, "\n")
	}
	return edits
}

// Added joins the lines that are new in after.
func Added(before, after string) string {
	var lines strings.Builder
	for _, edit := range Edits(before, after) {
		lines.WriteString(edit.Added)
	}
	return lines.String()
}

// Origin returns the number that a line of after had in before, or zero if it is new.
func Origin(before, after string, line int) int {
	origin := line
	for _, edit := range Edits(before, after) {
		added := count(edit.Added)
		switch {
		case line < edit.Line:
		case line < edit.Line+added:
			return 0
		default:
			origin += count(edit.Removed) - added
		}
	}
	return origin
}

func count(text string) int { return len(slices.Collect(strings.Lines(text))) }

// String marks the lines as a patch does.
func (e Edit) String() string { return marked("-", e.Removed) + marked("+", e.Added) }

func marked(mark, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(mark + strings.TrimRight(line, "\r\n") + "\n")
	}
	return lines.String()
}
