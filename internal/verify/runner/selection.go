package runner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Selection narrows a run to some of what the test command would run. A runner
// may run more than was selected. The zero value is the whole suite.
type Selection struct {
	units []string
	// goTests are top-level Go tests; with none, the packages run whole.
	goTests []string
	goSkip  []string
}

// Whole reports whether the selection leaves nothing out.
func (s Selection) Whole() bool { return len(s.units) == 0 }

// UnitOf returns the unit under which the tests of a file are reported.
func UnitOf(file string) string {
	if strings.HasSuffix(file, "_test.go") {
		return path.Dir(file)
	}
	return file
}

// Units selects files and Go packages whole.
func Units(units ...string) Selection { return Selection{units: units} }

// AddFile selects the tests that a file holds.
func (s *Selection) AddFile(file, content string) {
	s.units = append(s.units, UnitOf(file))
	if UnitOf(file) != file {
		s.goTests = append(s.goTests, GoTestsIn(content)...)
	}
}

// Alone selects as little as can be run around some tests: their files, or in
// Go their top-level functions.
func Alone(tests []Test) Selection {
	var selection Selection
	wholePackages := false
	for _, test := range tests {
		if test.Unit == "" {
			return Selection{}
		}
		selection.units = append(selection.units, test.Unit)
		if test.Runner == goTest.name {
			selection.goTests = append(selection.goTests, test.Title())
			wholePackages = wholePackages || test.Name == ""
		}
	}
	if wholePackages {
		selection.goTests = nil
	}
	return selection
}

// Expecting is for a command that selects one test by itself. If that panics, no other is left to run.
func Expecting(test Test) Selection { return Selection{goTests: Alone([]Test{test}).goTests} }

func (s Selection) leavesNoGoTest() bool {
	isLeft := func(name string) bool { return !slices.Contains(s.goSkip, name) }
	return len(s.goTests) > 0 && !slices.ContainsFunc(s.goTests, isLeft)
}

// goFlags are words for the go shim. The names in them are identifiers.
func (s Selection) goFlags() string {
	if len(s.goTests) == 0 {
		return ""
	}
	return "-run=" + anyOf(s.goTests)
}

// anyOf is empty for no names.
func anyOf(names []string) string {
	if len(names) == 0 {
		return ""
	}
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	slices.Sort(quoted)
	return "^(" + strings.Join(slices.Compact(quoted), "|") + ")$"
}
