package frames

import (
	"encoding/json"
	"math"
	"net/url"
	"slices"

	"github.com/go-sourcemap/sourcemap"
)

// sourceMap is a script's map, in sections. The library reads each, but cannot choose
// among sections that share a line, which is how Turbopack writes them.
type sourceMap []*section

type section struct {
	// Offset counts both from zero.
	Offset struct{ Line, Column int }
	Map    json.RawMessage
	parsed *sourcemap.Consumer
}

// original is a place in a source, as a map names it.
type original struct {
	file string
	line int
	// text is the file's content when it was built, if the map has it.
	text string
}

func parseSourceMap(data []byte) sourceMap {
	var index struct{ Sections sourceMap }
	if json.Unmarshal(data, &index) != nil {
		return nil
	}
	if len(index.Sections) == 0 {
		return sourceMap{{Map: data}}
	}
	return slices.DeleteFunc(index.Sections, func(s *section) bool { return s == nil })
}

// original takes a frame's line and column, which count from one.
func (m sourceMap) original(line, column int) (original, bool) {
	line, column = line-1, max(column-1, 0)
	for _, s := range slices.Backward(m) {
		switch {
		case s.Offset.Line < line:
			return s.original(line-s.Offset.Line+1, column)
		case s.Offset.Line == line && s.Offset.Column <= column:
			return s.original(1, column-s.Offset.Column)
		}
	}
	return original{}, false
}

func (s *section) original(line, column int) (place original, found bool) {
	// The library trusts a map's indexes, and a section with no source has wrong ones.
	defer func() { found = recover() == nil && found }()
	if s.parsed == nil {
		var err error
		if s.parsed, err = sourcemap.Parse("", s.Map); err != nil {
			return original{}, false
		}
	}
	file, _, sourceLine, sourceColumn, found := s.parsed.Source(line, column)
	// For code that has no source, the library answers with the end of an earlier line.
	earlierFile, _, earlierLine, earlierColumn, _ := s.parsed.Source(line-1, math.MaxInt32)
	if !found || file == earlierFile && sourceLine == earlierLine && sourceColumn == earlierColumn {
		return original{}, false
	}
	place = original{file: file, line: sourceLine, text: s.parsed.SourceContent(file)}
	if unescaped, err := url.PathUnescape(file); err == nil {
		place.file = unescaped
	}
	return place, true
}
