package crash

import (
	"slices"
	"strings"

	"autofixd/internal/text/clip"
)

// section is a part of a text that has its own share of the room.
type section struct {
	heading string
	lines   []string
	// keepLast drops the first lines where not all fit.
	keepLast bool
}

// headingLimit is for a heading that holds an address or a line of code.
const headingLimit = 400

// write gives the sections whole.
func write(sections []section) string {
	var text strings.Builder
	for _, part := range sections {
		text.WriteString(part.heading + "\n")
		for _, line := range part.lines {
			text.WriteString("  " + line + "\n")
		}
	}
	return text.String()
}

// writeWithin gives the sections in about room bytes.
func writeWithin(sections []section, room int) string {
	sections = slices.Clone(sections)
	sizes := make([]int, len(sections))
	for i, part := range sections {
		sections[i].heading = clip.Line(part.heading, headingLimit)
		room -= len(sections[i].heading)
		for _, line := range part.lines {
			sizes[i] += len(line) + 1
		}
	}
	for i, share := range clip.Shares(sizes, max(room, 0)) {
		lines := slices.Clone(sections[i].lines)
		if sections[i].keepLast {
			slices.Reverse(lines)
		}
		sections[i].lines = clip.Lines(lines, share)
		if sections[i].keepLast {
			slices.Reverse(sections[i].lines)
		}
	}
	return write(sections)
}

// filled leaves out the sections that have no lines.
func filled(sections ...section) []section {
	return slices.DeleteFunc(sections, func(part section) bool { return len(part.lines) == 0 })
}

func each[T any](items []T, line func(T) string) []string {
	var lines []string
	for _, item := range items {
		lines = append(lines, line(item))
	}
	return lines
}
