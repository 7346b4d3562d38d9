// Package framestest builds repositories and stacks for tests of frame mapping.
package framestest

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

// Files holds files by path.
type Files map[string]string

// EmptyFiles makes a tree of the paths in names, which spaces divide.
func EmptyFiles(names string) Files {
	files := Files{}
	for name := range strings.FieldsSeq(names) {
		files[name] = ""
	}
	return files
}

func (t Files) With(name, content string) Files {
	t[name] = content
	return t
}

func (t Files) Files() []string { return slices.Sorted(maps.Keys(t)) }

func (t Files) ReadFile(name string) ([]byte, error) {
	if content, ok := t[name]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

func WithStack(frames ...crash.Frame) *crash.Occurrence {
	return &crash.Occurrence{Exceptions: []crash.Exception{{Frames: frames}}}
}

// Places writes sites as "path:line", or "path:line?" for a guess, with spaces between them.
func Places(sites []job.Site) string {
	var all []string
	for _, site := range sites {
		place := fmt.Sprintf("%s:%d", site.Path, site.Line)
		if site.Guess {
			place += "?"
		}
		all = append(all, place)
	}
	return strings.Join(all, " ")
}

func Numbered(first int, texts ...string) []crash.SourceLine {
	var lines []crash.SourceLine
	for i, text := range texts {
		lines = append(lines, crash.SourceLine{Number: first + i, Text: text})
	}
	return lines
}
