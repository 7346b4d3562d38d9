package fixer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// A model reads and writes UTF-8, and sees U+FFFD for each byte that is not.
// What it writes back must not take the place of those bytes.

const (
	byteOrderMark = "\ufeff"
	editInPlace   = "change only ASCII text with edit_file, or use the shell with iconv"
)

var (
	errNotText = errors.New("it is UTF-16 or binary, which this tool would damage; use the shell, with iconv for text")
	errNotUTF8 = errors.New("it is not UTF-8, so text outside ASCII cannot be matched or written; " + editInPlace)
	// unreadable also matches bytes that are not UTF-8.
	unreadable = regexp.MustCompile(`\x{FFFD}+`)
)

func isText(content string) bool {
	return !strings.ContainsRune(content[:min(len(content), 8000)], 0) &&
		!strings.HasPrefix(content, "\xff\xfe") && !strings.HasPrefix(content, "\xfe\xff")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// asShown is a line as a model knows it, without its end.
func asShown(line string) string {
	return unreadable.ReplaceAllString(strings.TrimRight(line, "\r\n"), "\ufffd")
}

// rewrite returns a file's new content, with the old bytes in each line that reads as before.
func rewrite(before, written string) (string, error) {
	if rest, marked := strings.CutPrefix(before, byteOrderMark); marked {
		after, err := rewrite(rest, strings.TrimPrefix(written, byteOrderMark))
		return byteOrderMark + after, err
	}
	if usesCRLF(before) {
		written = toCRLF(written)
	}
	isUTF8 := utf8.ValidString(before)
	if isUTF8 && (usesCRLF(before) || !strings.Contains(before, "\r\n")) {
		return written, nil
	}
	old, lines := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(written))
	originals := match(old, lines)
	for i, line := range lines {
		switch original := originals[i]; {
		case original == "" && !isUTF8 && !isASCII(line):
			return "", fmt.Errorf("it is not UTF-8, and the bytes of line %d would be lost; %s", i+1, editInPlace)
		case original == "":
		case strings.HasSuffix(original, "\n") == strings.HasSuffix(line, "\n"):
			lines[i] = original
		default:
			lines[i] = strings.TrimRight(original, "\r\n") + line[len(strings.TrimRight(line, "\r\n")):]
		}
	}
	return strings.Join(lines, ""), nil
}

// match returns for each line the old one that it stands for, or nothing. Old lines
// that differ but read alike are matched in order, and only if none was added or removed.
func match(old, lines []string) []string {
	alike, counts := map[string][]string{}, map[string]int{}
	for _, line := range old {
		alike[asShown(line)] = append(alike[asShown(line)], line)
	}
	for _, line := range lines {
		counts[asShown(line)]++
	}
	for shown, candidates := range alike {
		differs := func(other string) bool {
			return strings.TrimRight(other, "\r\n") != strings.TrimRight(candidates[0], "\r\n")
		}
		if counts[shown] != len(candidates) && slices.ContainsFunc(candidates, differs) {
			delete(alike, shown)
		}
	}
	originals := make([]string, len(lines))
	for i, line := range lines {
		if candidates := alike[asShown(line)]; len(candidates) > 0 {
			originals[i], alike[asShown(line)] = candidates[0], candidates[min(1, len(candidates)-1):]
		}
	}
	return originals
}
