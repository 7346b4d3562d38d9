package vcs

import (
	"bytes"
	"crypto/sha256"
	"path"
	"regexp"
)

// A command's output often differs from run to run only in a stamp: a date, a
// duration, a process number.
var (
	stampInName = regexp.MustCompile(`[0-9]{4,}([-_.:T][0-9]+)*`)
	digits      = regexp.MustCompile(`[0-9]+`)
)

// unstamped is the same for the names that a report gets in different runs.
func unstamped(name string) string {
	dir, file := path.Split(name)
	return dir + stampInName.ReplaceAllString(file, "\x00")
}

// shape hashes a rewritten file without the lines in which only numbers have
// changed, and is empty if there are none. It keeps where those lines are, so a
// number edited on any other line gives another shape.
func shape(old, current []byte) string {
	oldLines, lines := linesOf(old), linesOf(current)
	if len(oldLines) != len(lines) {
		return ""
	}
	stamped, stamp := false, []byte{0}
	for i, line := range lines {
		was := oldLines[i]
		if !bytes.Equal(line, was) && bytes.Equal(digits.ReplaceAll(line, stamp), digits.ReplaceAll(was, stamp)) {
			stamped, lines[i] = true, stamp
		}
	}
	if !stamped {
		return ""
	}
	sum := sha256.Sum256(bytes.Join(lines, []byte("\n")))
	return string(sum[:])
}

// linesOf drops the line ends, in which a file may differ from its blob.
func linesOf(text []byte) [][]byte {
	return bytes.Split(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"))
}
