package guard

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"autofixd/internal/job"
)

const (
	utf8Mark    = "\ufeff"
	replacement = "\ufffd"
)

// damagedText finds what a fixer does to a file by reading it as UTF-8 and writing
// back what it saw. It judges the change alone, so it holds for any tool or agent.
func (g *Guard) damagedText(file job.FileChange) (string, error) {
	old, now, err := g.versions(file)
	switch {
	case err != nil || old == "" || now == "":
		return "", err
	case utf16Order(old) != "":
		return damagedUTF16(old, now), nil
	case isBinary(old):
		return "", nil
	case strings.HasPrefix(old, utf8Mark) && !strings.HasPrefix(now, utf8Mark):
		return "its byte-order mark is gone", nil
	case utf8.ValidString(old):
		return "", nil
	case strings.Count(now, replacement) > strings.Count(old, replacement):
		return "it is not UTF-8, and now has U+FFFD in place of its own bytes", nil
	}
	if line := firstRewritten(old, now, asciiOf); line > 0 {
		return fmt.Sprintf("it is not UTF-8, and only bytes outside ASCII differ in what was line %d", line), nil
	}
	if utf8.ValidString(now) && utf8.RuneCountInString(now) < len(now) {
		return "it was not UTF-8, and now is", nil
	}
	return "", nil
}

// copiedDamage finds U+FFFD in a new file, where it came with text that was moved out of another.
func (g *Guard) copiedDamage(change job.Change) func(job.FileChange) (string, error) {
	fromOtherEncoding := slices.ContainsFunc(change.Files, func(file job.FileChange) bool {
		old, _ := g.read(file.Before) // what is too large to read was not copied by hand
		return !isBinary(old) && !utf8.ValidString(old)
	})
	return func(file job.FileChange) (string, error) {
		if !file.Added() || !fromOtherEncoding {
			return g.damagedText(file)
		}
		now, err := g.read(file.After)
		if !isBinary(now) && strings.Contains(now, replacement) {
			return "it has U+FFFD, and the change takes text from a file that is not UTF-8", err
		}
		return "", err
	}
}

func damagedUTF16(old, now string) string {
	order := utf16Order(old)
	count := func(text string) (n int) {
		for i := 0; i+1 < len(text); i += 2 {
			if text[i:i+2] == map[string]string{"\xff\xfe": "\xfd\xff", "\xfe\xff": "\xff\xfd"}[order] {
				n++
			}
		}
		return n
	}
	switch {
	case utf16Order(now) != order || len(now)%2 != len(old)%2:
		return "it was UTF-16, and no longer is"
	case count(now) > count(old):
		return "it now has U+FFFD"
	}
	return ""
}

// changedLineEnds finds lines that differ in nothing else.
func (g *Guard) changedLineEnds(file job.FileChange) (string, error) {
	old, now, err := g.versions(file)
	if err != nil || isBinary(old) || isBinary(now) {
		return "", err
	}
	// A last line with no end may get one.
	old, now = old[:strings.LastIndex(old, "\n")+1], now[:strings.LastIndex(now, "\n")+1]
	if line := firstRewritten(old, now, func(line string) string { return strings.TrimRight(line, "\r\n") }); line > 0 {
		return fmt.Sprintf("first in what was line %d", line), nil
	}
	return "", nil
}

// firstRewritten returns the number of the first line of old that now has only in
// another form, or zero. Lines are forms of each other if their essence is the same.
func firstRewritten(old, now string, essence func(string) string) int {
	surplus := map[string]int{}
	for line := range strings.Lines(now) {
		surplus[line]++
	}
	lines := slices.Collect(strings.Lines(old))
	var removed []int
	for i, line := range lines {
		if surplus[line]--; surplus[line] < 0 {
			removed = append(removed, i)
		}
	}
	added := map[string]bool{}
	for line, count := range surplus {
		if count > 0 {
			added[essence(line)] = true
		}
	}
	for _, i := range removed {
		if added[essence(lines[i])] {
			return i + 1
		}
	}
	return 0
}

// asciiOf also drops what a decoder puts in place of bytes that it does not know.
func asciiOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf || r == '?' || r == '\r' {
			return -1
		}
		return r
	}, text)
}

// versions is empty for a file that is not there, and for an old one that is too large to read.
func (g *Guard) versions(file job.FileChange) (old, now string, err error) {
	if file.Added() || file.Deleted() {
		return "", "", nil
	}
	old, _ = g.read(file.Before)
	now, err = g.read(file.After)
	return old, now, err
}

// utf16Order returns the byte-order mark of UTF-16, if the text begins with one.
func utf16Order(text string) string {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return text[:2]
	}
	return ""
}

// isBinary is git's own test.
func isBinary(text string) bool { return strings.Contains(text[:min(len(text), 8000)], "\x00") }
