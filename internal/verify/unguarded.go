package verify

import (
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/verify/runner"
)

// judgeUnguarded looks at the tests that were red or skipped on the base and do
// not pass with the change either. Whatever they guard, the change could break unseen.
func (t *trial) judgeUnguarded() {
	stillRed := t.notKnown(except(red(t.whole.Tests), t.flaky))
	skipped := t.notKnown(where(t.base.Suite.Tests, runner.Test.Skipped))
	skipped = slices.DeleteFunc(except(skipped, passedIn(t.whole, skipped)), runner.Test.ExpectedToFail)

	different := where(stillRed, func(test runner.Test) bool { return !t.base.failedLike(test) })
	if len(different) > 0 {
		t.note(job.TestFailsDifferently, "Tests that are red on the base fail in another way with the change: "+
			names(different)+". "+orList, t.describeBoth(different))
	}
	if near := t.nearChange(except(stillRed, different)); len(near) > 0 {
		t.note(job.TestRedOnBase, "Tests that are nearest to the change are red on the base, so they do not guard it: "+
			names(near)+". "+orList, describeFailures(near, ""))
	}
	if near := t.nearChange(t.notKnown(t.turnedRed)); len(near) > 0 {
		t.note(job.TestFlaky,
			"Tests that are nearest to the change are flaky: they passed on the base at first and now "+
				"fail there too, so they do not guard it: "+names(near)+". "+orList, describeFailures(near, ""))
	}
	if near := t.nearChange(skipped); len(near) > 0 {
		t.note(job.TestSkippedOnBase,
			"Tests that are nearest to the change are skipped on the base, so they do not guard it: "+
				names(near)+". "+orList, describeSkips(near))
	}
}

const orList = "Make them pass, or list them under `known_failures`."

func (t *trial) describeBoth(tests []runner.Test) string {
	old := where(t.base.Suite.Tests, among(tests))
	return "With the change:\n" + describeFailures(tests, "") + "\n\nOn the base:\n" + describeFailures(old, "")
}

// notKnown leaves out the tests that the project lists under known_failures.
func (v *Verifier) notKnown(tests []runner.Test) []runner.Test {
	if len(v.settings.KnownFailures) == 0 {
		return tests
	}
	var patterns []string
	for _, entry := range v.settings.KnownFailures {
		// Only a star is special: names hold brackets and the like.
		patterns = append(patterns, strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(entry, "./")), `\*`, ".*"))
	}
	known := regexp.MustCompile("^(?s:" + strings.Join(patterns, "|") + ")$")
	return where(tests, func(test runner.Test) bool {
		return !slices.ContainsFunc(test.Spellings(), known.MatchString)
	})
}

var (
	// traces are where a runner shows code and its places, which any change may move:
	// Python's frames, Go's goroutines, and the numbered excerpts of Jest and Vitest.
	traces = regexp.MustCompile(`(?m)^ *File ".*\n(?: {4,}.*\n)*|^goroutine \d+ (?s:.*)|^\s*(?:>? *\d* *\||❯ ).*$`)
	// incidentals are line numbers, times, durations, addresses and long ids.
	incidentals = regexp.MustCompile(
		`:\d+|\bline \d+|\d{4}-\d\d-\d\d\S*|[\d.]+ ?[mµn]?s\b|\b0x[0-9a-f]+|\b[0-9a-f]{8,}\b`)
)

// failureWords is what a failure says. Small numbers stay, since a wrong total is one.
func failureWords(test runner.Test) []string {
	return strings.Fields(incidentals.ReplaceAllString(traces.ReplaceAllString(withoutStack(test), ""), ""))
}

// failedLike reports whether a failure is one that the base has too. Words that
// differ between the base's own two runs, such as a random name, do not count.
func (b baseline) failedLike(now runner.Test) bool {
	words := failureWords(now)
	return slices.ContainsFunc(red(b.Suite.Tests), func(old runner.Test) bool {
		if old.Unit != now.Unit || old.Status != now.Status || familyOf(old) != familyOf(now) {
			return false
		}
		first := failureWords(old)
		second := first
		if again, retried := b.retried[old.Key]; retried && again.Red() {
			second = failureWords(again)
		}
		steady := slices.DeleteFunc(slices.Clone(first), func(word string) bool {
			return !slices.Contains(second, word)
		})
		return containsAll(words, steady) && len(words) <= max(len(first), len(second))
	})
}
