package summarize

import (
	"fmt"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/text/phrase"
)

// Row is one test or command, without the fix and with it. Code is the project's own text.
type Row struct {
	Label  string `json:"label"`
	Code   string `json:"code"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// rowsOf has the tests, then the commands.
func rowsOf(verdict job.Verdict) (rows []Row) {
	evidence := verdict.Evidence
	// The tests that carry the proof come first, so that a cut keeps them.
	tests := slices.Clone(evidence.NewTests)
	slices.SortStableFunc(tests, func(a, b job.TestResult) int { return weight(b) - weight(a) })
	for _, test := range tests[:min(len(tests), listLimit)] {
		rows = append(rows, Row{Code: test.Name, Before: string(test.Before), After: string(test.After)})
	}
	if more := len(tests) - listLimit; more > 0 {
		rows = append(rows, Row{Label: phrase.Count(more, "more new test")})
	}
	for _, check := range evidence.Checks {
		row := Row{check.Name, check.Command, string(check.Before), string(check.After)}
		if check.Name != "test" {
			rows = append(rows, row)
			continue
		}
		if len(evidence.Runners) == 0 && (verdict.Proven || evidence.Reproduce != "") {
			rows = append(rows, Row{"suite with the change's tests", check.Command, string(job.StatusFailed), row.After})
		}
		rows = append(rows, Row{
			"suite", check.Command, tally(evidence.SuiteBefore, check.Before), tally(evidence.SuiteAfter, check.After),
		})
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

func tally(counts *job.Tally, status job.Status) string {
	if counts == nil {
		return string(status)
	}
	text := fmt.Sprintf("%d passed", counts.Passed)
	if counts.Failed > 0 {
		text += fmt.Sprintf(", **%d failed**", counts.Failed)
	}
	if counts.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", counts.Skipped)
	}
	if status == job.StatusFailed && counts.Failed == 0 {
		text += ", but the command **fails**"
	}
	return text
}
