// Package runner runs a project's test command and returns a result for each
// test, with no change to the repository.
//
// The scripts in hooks/ sit between the command and the test runners that it
// starts. Each call of a runner gets a numbered folder for its report and its
// exit code, and then exits 0, so that one red test does not stop the rest of
// an && chain or a Makefile. The hooks also narrow a call to a Selection.
package runner

import (
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

// Key identifies a test from one run to the next.
type Key struct {
	// Unit is the test's file, relative to the repository's root. For Go it is
	// the package's folder, and in JUnit XML that names no file, the class.
	Unit string
	// Name is empty for a unit that failed as a whole.
	Name string
	// Nth tells apart tests of one name.
	Nth int
}

// Test is how one test ended.
type Test struct {
	Key
	// Status is passed, failed, skipped or unloaded.
	Status job.Status
	// Derived marks a test whose status only follows from its subtests.
	Derived bool `json:",omitempty"`
	// Output is the failure of a test that is red, or the reason why one is skipped.
	Output string `json:",omitempty"`
	// Runner reported the test, and ran in Dir.
	Runner, Dir string
}

// Red reports whether the test itself failed, or did not load.
func (t Test) Red() bool {
	return !t.Derived && (t.Status == job.StatusFailed || t.Status == job.StatusUnloaded)
}

// Ran reports whether the test's body ran.
func (t Test) Ran() bool { return t.Status == job.StatusPassed || t.Status == job.StatusFailed }

// Skipped reports whether the test itself was left out.
func (t Test) Skipped() bool { return !t.Derived && t.Status == job.StatusSkipped }

// ExpectedToFail reports whether the test's own code marks it as a known failure.
func (t Test) ExpectedToFail() bool {
	return t.Skipped() && strings.HasPrefix(t.Output, "expected to fail")
}

// Spellings are the ways in which a person may name the test: as autofixd or its
// runner prints it, by its title, or by its file or class.
func (t Test) Spellings() []string {
	spellings := []string{t.Label(), t.Name, t.Title()}
	for _, separator := range []string{" ", ".", "#", "::"} {
		spellings = append(spellings, strings.ReplaceAll(t.Name, titleSeparator, separator))
	}
	for _, unit := range []string{t.Unit, strings.TrimPrefix(t.Unit, t.Dir+"/")} {
		spellings = append(spellings, unit, unit+"::"+t.Name, unit+"."+t.Name, unit+"#"+t.Name,
			unit+titleSeparator+t.Name)
	}
	return spellings
}

// Label names the test for a reader.
func (t Test) Label() string {
	switch {
	case t.Name == "":
		return t.Unit
	case t.Unit == "" || t.Unit == ".":
		return t.Name
	}
	return t.Name + " (" + t.Unit + ")"
}

// Title is the part of the test's name that its source code spells out.
func (t Test) Title() string {
	if title := runnerNamed(t.Runner).title; title != nil {
		return title(t.Name)
	}
	return lastTitle(t.Name)
}

const titleSeparator = " > "

// Results is one run of the test command.
type Results struct {
	// Runners is empty when only the exit code could be read.
	Runners []string
	Tests   []Test
	// Selective means that every runner obeys a Selection.
	Selective bool
	// Fault is the output of a failure that no red test accounts for: a step
	// before or after the runner, an unhandled rejection, a timeout.
	Fault    string
	TimedOut bool
	// ExitCode and Output are the whole command's.
	ExitCode int
	Output   string
}

// ByKey indexes the tests.
func (r Results) ByKey() map[Key]Test {
	tests := make(map[Key]Test, len(r.Tests))
	for _, test := range r.Tests {
		tests[test.Key] = test
	}
	return tests
}

// AnyRan reports whether the body of any test ran.
func (r Results) AnyRan() bool { return slices.ContainsFunc(r.Tests, Test.Ran) }

// Tally counts the tests. It is nil when only the exit code could be read.
func (r Results) Tally() *job.Tally {
	if len(r.Runners) == 0 {
		return nil
	}
	var tally job.Tally
	for _, test := range r.Tests {
		switch {
		case test.Derived:
		case test.Red():
			tally.Failed++
		case test.Ran():
			tally.Passed++
		default:
			tally.Skipped++
		}
	}
	return &tally
}

func (r *Results) add(runner, dir string, tests []Test) {
	if !slices.Contains(r.Runners, runner) {
		r.Runners = append(r.Runners, runner)
	}
	for _, test := range tests {
		test.Runner, test.Dir = runner, dir
		switch {
		case test.Red():
			test.Output = readable(test.Output)
		case test.Skipped():
			test.Output = clip.Line(readable(test.Output), maxReason)
		default:
			test.Output = ""
		}
		r.Tests = append(r.Tests, test)
	}
}

func (r *Results) addFault(output string) {
	output = strings.TrimSpace(output)
	if !strings.Contains(r.Fault, output) {
		r.Fault = readable(r.Fault + "\n" + output)
	}
}

func (r *Results) numberRepeats() {
	seen := map[Key]int{}
	for i := range r.Tests {
		key := Key{Unit: r.Tests[i].Unit, Name: r.Tests[i].Name}
		r.Tests[i].Nth = seen[key]
		seen[key]++
	}
}
