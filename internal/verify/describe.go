package verify

import (
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/verify/runner"
)

const (
	// maxNamed bounds the tests or files that one sentence names.
	maxNamed = 5
	// maxName bounds one such name, in characters.
	maxName = 160
	// maxDetail bounds the output that goes to the fixer and the reviewer, in bytes.
	maxDetail = 8000
)

func list(items []string) string { return clip.Names(items, maxNamed, maxName) }

// labels leaves out a test that only groups others, unless there are no others.
func labels(tests []runner.Test) []string {
	if leaves := where(tests, func(test runner.Test) bool { return !test.Derived }); len(leaves) > 0 {
		tests = leaves
	}
	var all []string
	for _, test := range tests {
		all = append(all, clip.Line(test.Label(), maxName))
	}
	return slices.Compact(all)
}

func names(tests []runner.Test) string { return list(labels(tests)) }

// describeFailures shares the room evenly among the first few failures.
func describeFailures(failures []runner.Test, fault string) string {
	var sections []string
	for _, test := range failures[:min(len(failures), maxNamed)] {
		sections = append(sections, "FAIL "+clip.Line(test.Label(), maxName)+"\n"+test.Output)
	}
	if fault != "" {
		sections = append(sections, fault)
	}
	for i, section := range sections {
		sections[i] = clip.Middle(section, maxDetail/len(sections))
	}
	return strings.Join(sections, "\n\n")
}

// describeSkips gives the reasons of the first few skipped tests that have one.
func describeSkips(skipped []runner.Test) string {
	var lines []string
	for _, test := range skipped {
		if test.Output != "" && len(lines) < maxNamed {
			lines = append(lines, "SKIP "+clip.Line(test.Label(), maxName)+": "+test.Output)
		}
	}
	return strings.Join(lines, "\n")
}

func describeOutput(output job.Output) string {
	ending := fmt.Sprintf("(exit code %d)", output.ExitCode)
	if output.TimedOut {
		ending = "(timed out)"
	}
	return strings.TrimSpace(clip.Middle(output.Text(), maxDetail) + "\n" + ending)
}

func describeRun(report runner.Results) string {
	tally := report.Tally()
	switch {
	case report.TimedOut:
		return "The tests timed out"
	case tally == nil:
		return fmt.Sprintf("The test command exited with code %d", report.ExitCode)
	}
	return fmt.Sprintf("%s: %d passed, %d failed, %d skipped", strings.Join(report.Runners, ", "), tally.Passed,
		tally.Failed, tally.Skipped)
}
