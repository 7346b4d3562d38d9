package clip

import (
	"fmt"
	"slices"
	"strings"
)

// Shares divides room among parts of those sizes. Each gets an equal share, and what
// a short one does not need goes to the others, so nothing long pushes out something short.
func Shares(sizes []int, room int) []int {
	most := room
	for i, size := range slices.Sorted(slices.Values(sizes)) {
		most = room / (len(sizes) - i)
		if size > most {
			break
		}
		room -= size
	}
	shares := make([]int, len(sizes))
	for i, size := range sizes {
		shares[i] = min(size, most)
	}
	return shares
}

// leastLine is the shortest that a line is cut to. Less would say nothing.
const leastLine = 80

// Lines fits lines into about room bytes. It shortens the long ones, and leaves
// out the last only if that is not enough.
func Lines(lines []string, room int) []string {
	var sizes []int
	needed := 0
	for _, line := range lines {
		needed += min(len(line), leastLine) + 1
		if needed > room {
			break
		}
		sizes = append(sizes, len(line))
	}
	var kept []string
	for i, share := range Shares(sizes, room-len(sizes)) {
		line := lines[i]
		if len(line) > share {
			line = strings.ToValidUTF8(line[:share-len("…")], "") + "…"
		}
		kept = append(kept, line)
	}
	if len(kept) < len(lines) {
		kept = append(kept, fmt.Sprintf("[... %d more ...]", len(lines)-len(kept)))
	}
	return kept
}
