package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

// maxResumes bounds how often one run is started again after Go panics.
const maxResumes = 10

var (
	goTestFunction = regexp.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)[\pL\pN_]*)\(`)
	goTestInTrace  = regexp.MustCompile(`\.(Test[\pL\pN_]*)[.( ]`)
	goFraming      = regexp.MustCompile(`^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (FAIL|PASS|SKIP):) `)
	goBuildArg     = regexp.MustCompile(`\s(-race|-tags[= ][\w,]+)\b`)
)

var goTest = runner{
	name: "go test", parse: parseGo,
	title: func(name string) string {
		function, _, _ := strings.Cut(name, "/")
		return function
	},
	command: func(t target) string {
		flags := strings.Join(goBuildArg.FindAllString(t.line, -1), "")
		return "go test" + flags + " -run " + escape.ShellWord("^"+t.title+"$") + " " + escape.ShellWord(t.local())
	},
}

// GoTestsIn lists the test functions in Go source code.
func GoTestsIn(content string) []string {
	var names []string
	for _, match := range goTestFunction.FindAllStringSubmatch(content, -1) {
		if match[1] != "TestMain" {
			names = append(names, match[1])
		}
	}
	return names
}

type goEvent struct {
	Action, Package, Test, Output string
	// ImportPath and FailedBuild tie a compiler's output to the packages that it failed.
	ImportPath, FailedBuild string
}

// goEntry is the last action, and the output, of a package or a test.
type goEntry struct {
	name, action string
	output       *clip.Buffer
}

type goPackage struct {
	goEntry
	failedBuild string
	// finished means that the test binary got as far as its closing PASS or FAIL.
	finished bool
	// panic is the output from the last line that announces one.
	panic  *clip.Buffer
	tests  []*goEntry
	byName map[string]*goEntry
}

// parseGo reads the events of `go test -json`.
func parseGo(c call) (findings, error) {
	var order []*goPackage
	packages := map[string]*goPackage{}
	builds := map[string]*clip.Buffer{}
	for line := range bytes.Lines(c.report) {
		var event goEvent
		if json.Unmarshal(line, &event) != nil {
			continue
		}
		if event.Package == "" {
			builds[event.ImportPath] = cmp.Or(builds[event.ImportPath], clip.NewBuffer(maxOutput))
			_, _ = builds[event.ImportPath].Write([]byte(event.Output))
			continue
		}
		if packages[event.Package] == nil {
			packages[event.Package] = &goPackage{goEntry: *newGoEntry(event.Package), byName: map[string]*goEntry{}}
			order = append(order, packages[event.Package])
		}
		packages[event.Package].take(event)
	}

	var found findings
	for _, pkg := range order {
		unit := c.goUnit(pkg.name)
		pkg.blameGoroutine()
		tests := pkg.results(unit)
		switch {
		case pkg.action != "fail":
		case len(tests) == 0:
			cause := c.log
			if build := builds[pkg.failedBuild]; build != nil {
				cause = build.String()
			}
			tests = []Test{
				{Key: Key{Unit: unit}, Status: job.StatusUnloaded, Output: cause + "\n" + pkg.output.String()},
			}
		case !slices.ContainsFunc(tests, Test.Red):
			found.fault += pkg.output.String()
		case !pkg.finished:
			found.crashed = append(found.crashed, unit)
		}
		found.tests = append(found.tests, tests...)
	}
	return found, nil
}

func newGoEntry(name string) *goEntry { return &goEntry{name: name, output: clip.NewBuffer(maxOutput)} }

func (p *goPackage) take(event goEvent) {
	entry := &p.goEntry
	if event.Test != "" {
		if p.byName[event.Test] == nil || event.Action == "run" {
			p.byName[event.Test] = newGoEntry(event.Test)
			p.tests = append(p.tests, p.byName[event.Test])
		}
		entry = p.byName[event.Test]
	}
	switch event.Action {
	case "output":
		p.finished = p.finished || event.Test == "" && (event.Output == "FAIL\n" || event.Output == "PASS\n")
		if strings.HasPrefix(event.Output, "panic: ") {
			p.panic = clip.NewBuffer(maxOutput)
		}
		if p.panic != nil {
			_, _ = p.panic.Write([]byte(event.Output))
		}
		if !goFraming.MatchString(event.Output) {
			_, _ = entry.output.Write([]byte(event.Output))
		}
	case "run", "pause", "cont", "pass", "fail", "skip":
		entry.action = event.Action
		p.failedBuild = event.FailedBuild
	}
}

// blameGoroutine fails a test that passed while its goroutine was panicking: the one
// that the trace names, or else the last, if no other can be the cause.
func (p *goPackage) blameGoroutine() {
	failed := slices.ContainsFunc(p.tests, func(test *goEntry) bool { return test.action == "fail" })
	if p.action != "fail" || p.panic == nil || len(p.tests) == 0 || failed && p.finished {
		return
	}
	_, trace, _ := strings.Cut(p.panic.String(), "\ngoroutine ")
	trace, _, _ = strings.Cut(trace, "\n\n")
	var culprit *goEntry
	if !failed {
		culprit = p.tests[len(p.tests)-1]
	}
	for _, match := range goTestInTrace.FindAllStringSubmatch(trace, -1) {
		culprit = cmp.Or(p.byName[match[1]], culprit)
	}
	if culprit == nil || culprit.action != "pass" {
		return
	}
	culprit.action, culprit.output = "fail", p.panic
	// A test that was only cut short is run again with the rest.
	p.tests = slices.DeleteFunc(p.tests, func(test *goEntry) bool {
		top, _, _ := strings.Cut(test.name, "/")
		parent := p.byName[top]
		return parent != nil && !strings.HasPrefix(culprit.name, top+"/") &&
			(parent.action == "run" || parent.action == "cont")
	})
}

func (p *goPackage) results(unit string) []Test {
	var tests []Test
	parents, failedParents := map[string]bool{}, map[string]bool{}
	// Subtests start after their parent, so going backwards meets them first.
	for _, entry := range slices.Backward(p.tests) {
		test := Test{Key: Key{Unit: unit, Name: entry.name}}
		switch {
		case entry.action == "pass":
			test.Status, test.Derived = job.StatusPassed, parents[entry.name]
		case entry.action == "skip":
			test.Status, test.Output = job.StatusSkipped, entry.output.String()
		case entry.action == "fail", entry.action != "pause" && p.action == "fail" && !p.finished:
			// A test with no end was running when the process died.
			test.Status, test.Derived = job.StatusFailed, failedParents[entry.name]
			test.Output = entry.output.String()
		default:
			continue
		}
		for name := entry.name; strings.Contains(name, "/"); {
			name = name[:strings.LastIndex(name, "/")]
			parents[name] = true
			failedParents[name] = failedParents[name] || test.Status == job.StatusFailed
			// A subtest's panic is printed under its parent.
			if parent := p.byName[name]; parent != nil && test.Status == job.StatusFailed {
				test.Output += parent.output.String()
			}
		}
		tests = append(tests, test)
	}
	slices.Reverse(tests)
	return tests
}

// goUnit finds a package's folder from the list of main modules.
func (c call) goUnit(importPath string) string {
	unit, longest := importPath, 0
	for line := range strings.Lines(c.modules) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		if rest, ok := strings.CutPrefix(importPath+"/", module+"/"); ok && dir != "" && len(module) > longest {
			unit, longest = c.unit(dir+"/"+rest), len(module)
		}
	}
	return unit
}

// resumeGo runs the tests that a panic kept from running. Without it one old
// panic would hide every later test of its package.
func (s Suite) resumeGo(
	ctx context.Context, workspace job.Workspace, only Selection, report *Results, crashed []string,
) error {
	for resumes := 0; len(crashed) > 0 && !report.TimedOut; resumes++ {
		unit := crashed[0]
		if resumes == maxResumes {
			report.addFault("Go tests panicked too often for the rest of " + unit + " to be run.")
			return nil
		}
		rest := Selection{units: []string{unit}, goTests: only.goTests}
		for _, test := range report.Tests {
			if test.Runner == goTest.name && test.Unit == unit {
				rest.goSkip = append(rest.goSkip, test.Title())
			}
		}
		if rest.leavesNoGoTest() {
			crashed = crashed[1:]
			continue
		}
		resumed, again, err := s.runHooked(ctx, workspace, rest)
		if err != nil {
			return err
		}
		before := len(report.Tests)
		for _, test := range resumed.Tests {
			if test.Runner == goTest.name && test.Unit == unit && !slices.Contains(rest.goSkip, test.Title()) {
				report.Tests = append(report.Tests, test)
			}
		}
		if resumed.TimedOut {
			report.TimedOut = true
			report.addFault(resumed.Fault)
		}
		if len(report.Tests) == before || !slices.Contains(again, unit) {
			crashed = crashed[1:]
		}
	}
	return nil
}
