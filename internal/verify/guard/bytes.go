package guard

import (
	"fmt"
	"regexp"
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
	case isBinary(old) && !utf8.ValidString(now):
		return "", nil // any bytes may come up in it
	case !utf8.ValidString(old) && strings.Count(now, replacement) > strings.Count(old, replacement):
		return "it is not UTF-8, and now has U+FFFD in place of its own bytes", nil
	case isBinary(old):
		return "", nil
	}
	if line := firstMisread(old, now); line > 0 {
		return fmt.Sprintf("what was line %d differs only in its characters outside ASCII", line), nil
	}
	if !utf8.ValidString(old) && utf8.ValidString(now) && utf8.RuneCountInString(now) < len(now) {
		return "it was not UTF-8, and now is", nil
	}
	return "", nil
}

// foreign matches a run of characters outside ASCII, or of bytes that are not UTF-8.
var foreign = regexp.MustCompile(`[^\x00-\x7f]+`)

// mostCompared bounds the lines that are each looked for among all the added ones.
const mostCompared = 200

// firstMisread returns the number of the first line of old that now has with something
// else for each run outside ASCII, or zero. In UTF-8 that may be a mended spelling,
// unless the line is no longer readable.
func firstMisread(old, now string) int {
	removed, added := difference(old, now)
	if utf8.ValidString(old) {
		added = slices.DeleteFunc(added, func(line string) bool { return !strings.ContainsRune(line, utf8.RuneError) })
	}
	removed = slices.DeleteFunc(removed, func(line numbered) bool { return !foreign.MatchString(line.text) })
	for _, line := range removed[:min(len(removed), mostCompared)] {
		text := strings.TrimRight(line.text, "\r\n")
		parts := foreign.Split(text, -1)
		for i, part := range parts {
			parts[i] = regexp.QuoteMeta(part)
		}
		// A decoder leaves nothing, a question mark or an escape; a model guesses a letter.
		misread, err := regexp.Compile(`^` + strings.Join(parts, `(?:[^\x00-\x7f]|\?|\\\w+)*[A-Za-z]{0,2}`) + `\r?\n?$`)
		if err == nil && slices.ContainsFunc(added, func(other string) bool {
			body := strings.TrimRight(other, "\r\n")
			return body != text && strings.TrimSpace(body) != "" && misread.MatchString(other)
		}) {
			return line.number
		}
	}
	return 0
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
	order, unit := utf16Order(old), "\xfd\xff"
	if order == "\xfe\xff" {
		unit = "\xff\xfd"
	}
	count := func(text string) (n int) {
		for i := 0; i+1 < len(text); i += 2 {
			if text[i:i+2] == unit {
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

// changedFormat finds a lost byte-order mark, and lines that differ only in their ends.
func (g *Guard) changedFormat(file job.FileChange) (string, error) {
	old, now, err := g.versions(file)
	if err != nil || isBinary(old) || isBinary(now) {
		return "", err
	}
	if strings.HasPrefix(old, utf8Mark) && !strings.HasPrefix(now, utf8Mark) {
		return "its byte-order mark is gone", nil
	}
	// A last line with no end may get one.
	old, now = old[:strings.LastIndex(old, "\n")+1], now[:strings.LastIndex(now, "\n")+1]
	removed, added := difference(old, now)
	bodies := map[string]bool{}
	for _, line := range added {
		bodies[strings.TrimRight(line, "\r\n")] = true
	}
	for _, line := range removed {
		if bodies[strings.TrimRight(line.text, "\r\n")] {
			return fmt.Sprintf("what was line %d differs only in its end, LF or CRLF", line.number), nil
		}
	}
	return "", nil
}

type numbered struct {
	number int
	text   string
}

// difference returns the lines that only one of two texts has, wherever the others have moved.
func difference(old, now string) (removed []numbered, added []string) {
	surplus := map[string]int{}
	for line := range strings.Lines(now) {
		surplus[line]++
	}
	for i, line := range slices.Collect(strings.Lines(old)) {
		if surplus[line]--; surplus[line] < 0 {
			removed = append(removed, numbered{i + 1, line})
		}
	}
	for line, count := range surplus {
		if count > 0 {
			added = append(added, line)
		}
	}
	return removed, added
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
