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
	oldLines, lines := bytes.Split(old, []byte("\n")), bytes.Split(current, []byte("\n"))
	if len(oldLines) != len(lines) {
		return ""
	}
	stamped, stamp := false, []byte{0}
	for i, line := range lines {
		if !bytes.Equal(line, oldLines[i]) && bytes.Equal(digits.ReplaceAll(line, stamp), digits.ReplaceAll(oldLines[i], stamp)) {
			stamped, lines[i] = true, stamp
		}
	}
	if !stamped {
		return ""
	}
	sum := sha256.Sum256(bytes.Join(lines, []byte("\n")))
	return string(sum[:])
}
