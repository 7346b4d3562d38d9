package summarize

import (
	"fmt"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/text/phrase"
)

// evidenceRow is one test or command, without the fix and with it. code is the project's own text.
type evidenceRow struct{ label, code, before, after string }

// evidenceRows has at most limit tests, then the commands. strong marks what a reader must not miss.
func evidenceRows(evidence job.Evidence, limit int, strong func(string) string) (rows []evidenceRow) {
	// The tests that carry the proof come first, so that a cut keeps them.
	tests := slices.Clone(evidence.NewTests)
	slices.SortStableFunc(tests, func(a, b job.TestResult) int { return weight(b) - weight(a) })
	for _, test := range tests[:min(len(tests), limit)] {
		rows = append(rows, evidenceRow{code: test.Name, before: string(test.Before), after: string(test.After)})
	}
	if more := len(tests) - limit; more > 0 {
		rows = append(rows, evidenceRow{label: phrase.Count(more, "more new test")})
	}
	for _, check := range evidence.Checks {
		row := evidenceRow{check.Name, check.Command, string(check.Before), string(check.After)}
		if check.Name == "test" {
			row.label = "suite"
			row.before = tally(evidence.SuiteBefore, check.Before, strong)
			row.after = tally(evidence.SuiteAfter, check.After, strong)
		}
		rows = append(rows, row)
	}
	return rows
}

func weight(test job.TestResult) int {
	switch {
	case test.Before != test.After:
		return 2
	case test.After != job.StatusPassed:
		return 1
	}
	return 0
}

func tally(counts *job.Tally, status job.Status, strong func(string) string) string {
	if counts == nil {
		return string(status)
	}
	text := fmt.Sprintf("%d passed", counts.Passed)
	if counts.Failed > 0 {
		text += ", " + strong(fmt.Sprintf("%d failed", counts.Failed))
	}
	if counts.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", counts.Skipped)
	}
	if status == job.StatusFailed && counts.Failed == 0 {
		text += ", but the command " + strong("fails")
	}
	return text
}

// weakerEvidence is empty unless the tests ran and gave only an exit code.
func weakerEvidence(evidence job.Evidence) string {
	tested := slices.ContainsFunc(evidence.Checks, func(check job.Check) bool {
		return check.Name == "test" && check.After != job.StatusNotRun
	})
	if !tested || len(evidence.Runners) > 0 {
		return ""
	}
	return "This evidence is weaker than usual: only exit codes could be read, so a skipped or removed test " +
		"would not show. Set `junit` to get results for each test."
}
