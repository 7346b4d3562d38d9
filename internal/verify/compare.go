package verify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

func where(tests []runner.Test, keep func(runner.Test) bool) []runner.Test {
	var kept []runner.Test
	for _, test := range tests {
		if keep(test) {
			kept = append(kept, test)
		}
	}
	return kept
}

func red(tests []runner.Test) []runner.Test { return where(tests, runner.Test.Red) }

func unloaded(test runner.Test) bool { return test.Status == job.StatusUnloaded }

// withStatus returns those of tests that ended a certain way in another run.
func withStatus(report runner.Results, status job.Status, tests []runner.Test) []runner.Test {
	results := report.ByKey()
	return where(tests, func(test runner.Test) bool { return results[test.Key].Status == status })
}

// passedIn returns those of tests that did well in another run. A unit that
// failed as a whole did well if its tests ran.
func passedIn(report runner.Results, tests []runner.Test) []runner.Test {
	results, ran := report.ByKey(), unitsOf(where(report.Tests, runner.Test.Ran))
	return where(tests, func(test runner.Test) bool {
		result, reported := results[test.Key]
		return result.Status == job.StatusPassed || !reported && unloaded(test) && ran[test.Unit]
	})
}

// among returns a filter for the tests that have the key of one of tests.
func among(tests []runner.Test) func(runner.Test) bool {
	keys := make(map[runner.Key]bool, len(tests))
	for _, test := range tests {
		keys[test.Key] = true
	}
	return func(test runner.Test) bool { return keys[test.Key] }
}

func except(tests, others []runner.Test) []runner.Test {
	return slices.DeleteFunc(slices.Clone(tests), among(others))
}

func unitsOf(tests []runner.Test) map[string]bool {
	units := map[string]bool{}
	for _, test := range tests {
		units[test.Unit] = true
	}
	return units
}

// numbers include the hexadecimal ones of ids, hashes and addresses.
var numbers = regexp.MustCompile(
	`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?:0x[0-9a-f]+|[0-9a-f]{8,})\b|#?\d+`)

// family is what stays of a test's key when a row is put above it in a table:
// runners and authors number rows, and repeated names.
type family struct{ unit, name string }

func familyOf(test runner.Test) family {
	return family{test.Unit, numbers.ReplaceAllString(test.Name, "")}
}

var stackFrames = regexp.MustCompile(`(?m)^\s+at .*\n?`)

// withoutStack is a failure's own words. Node's stack depends on a row's place in
// its table, and pytest prints the whole table.
func withoutStack(test runner.Test) string {
	output := cmp.Or(strings.Join(pytestError.FindAllString(test.Output, -1), "\n"), test.Output)
	return stackFrames.ReplaceAllString(output, "")
}

// complaint is what stays of a failure's output when its row moves.
func complaint(test runner.Test) string { return numbers.ReplaceAllString(withoutStack(test), "") }

// newFailures returns the red tests of a run that were not red on the base.
// Each of the base's failures excuses one at most. In the edited files rows may
// have moved, so there an old failure is first looked for by what it printed.
func newFailures(base []runner.Test, report runner.Results, edited files) []runner.Test {
	failures, unused := red(report.Tests), slices.Clone(base)
	excuse := func(same func(old, now runner.Test) bool) {
		failures = slices.DeleteFunc(failures, func(now runner.Test) bool {
			i := slices.IndexFunc(unused, func(old runner.Test) bool { return same(old, now) })
			if i >= 0 {
				unused = slices.Delete(unused, i, i+1)
			}
			return i >= 0
		})
	}
	excuse(func(old, now runner.Test) bool {
		return old.Unit == now.Unit && edited.inUnit(now.Unit) && familyOf(old) == familyOf(now) &&
			complaint(old) == complaint(now)
	})
	excuse(func(old, now runner.Test) bool { return old.Key == now.Key && old.Status == now.Status })
	return failures
}

// lost returns the tests that ran on the base and are now absent, or skipped.
func lost(base, after runner.Results, edited files) (removed, skipped []runner.Test) {
	ranGrowth, skipGrowth, unitGrowth := map[family]int{}, map[family]int{}, map[string]int{}
	count := func(tests []runner.Test, sign int) {
		for _, test := range tests {
			if test.Ran() {
				ranGrowth[familyOf(test)] += sign
				unitGrowth[test.Unit] += sign
			} else if test.Status == job.StatusSkipped {
				skipGrowth[familyOf(test)] += sign
			}
		}
	}
	count(base.Tests, -1)
	count(after.Tests, +1)

	results := after.ByKey()
	for _, test := range where(base.Tests, runner.Test.Ran) {
		result, present := results[test.Key]
		grew := ranGrowth[familyOf(test)]
		// A name changes innocently when a new row renumbers it, or when an
		// untouched file puts a date or a random number in it.
		renumbered := grew > 0 || grew == 0 && (unitGrowth[test.Unit] > 0 || !edited.inUnit(test.Unit))
		switch {
		case !present && !renumbered:
			removed = append(removed, test)
		case result.Status == job.StatusSkipped && skipGrowth[familyOf(test)] > 0:
			skipped = append(skipped, test)
		}
	}
	// The subtests of a skipped test are absent for that reason.
	skippedUnits := unitsOf(skipped)
	return where(removed, func(test runner.Test) bool { return !skippedUnits[test.Unit] }), skipped
}
