package summarize

import (
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/phrase"
)

func (w Writer) evidence(evidence job.Evidence) page {
	if len(evidence.Checks) == 0 {
		return nil
	}
	var body page
	body.add(fmt.Sprintf("autofixd ran these itself on clean copies, starting from commit %s. No model wrote this section.", w.code(evidence.Base[:min(len(evidence.Base), 12)])))
	body.add(w.table(evidence))
	if len(evidence.NewTests) > 0 && evidence.SuiteBefore != nil {
		body.add("The suite's first count is of the base, without the new tests.")
	}
	if evidence.ShowsError {
		body.add("Without the fix, the new test **reproduces the production error**.")
	}
	tested := slices.ContainsFunc(evidence.Checks, func(check job.Check) bool { return check.Name == "test" && check.After != job.StatusNotRun })
	if tested && len(evidence.Runners) == 0 {
		body.add("This evidence is weaker than usual: only exit codes could be read, so a skipped or removed test would not show. Set `junit` to get results for each test.")
	}
	body.add(w.names("Already failing on the base, and not counted", evidence.AlreadyRed), w.names("Flaky, and not counted", evidence.Flaky))
	if evidence.Reproduce != "" {
		body.add("To see the failure yourself, run this in a checkout of the branch. It takes the fix out of your files first.", escape.Block(clip.Middle(w.Scrubber.Hide(evidence.Reproduce), bodyLimit>>w.halvings)))
	}
	body.add(w.folded("The failure without the fix", evidence.Failure))
	return body
}

func (w Writer) table(evidence job.Evidence) string {
	rows := []string{"| | Without the fix | With the fix |", "|---|---|---|"}
	row := func(name, before, after string) {
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", name, before, after))
	}
	// The tests that carry the proof come first, so that a cut keeps them.
	tests := slices.Clone(evidence.NewTests)
	slices.SortStableFunc(tests, func(a, b job.TestResult) int { return weight(b) - weight(a) })
	for _, test := range tests[:min(len(tests), listLimit)] {
		row(w.code(test.Name), string(test.Before), string(test.After))
	}
	if more := len(tests) - listLimit; more > 0 {
		row(phrase.Count(more, "more new test"), "", "")
	}
	for _, check := range evidence.Checks {
		name, before, after := check.Name, string(check.Before), string(check.After)
		if check.Name == "test" {
			name, before, after = "suite", tally(evidence.SuiteBefore, check.Before), tally(evidence.SuiteAfter, check.After)
		}
		row(name+": "+w.code(check.Command), before, after)
	}
	return strings.Join(rows, "\n")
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

func (w Writer) names(label string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	var spans []string
	for _, name := range names[:min(len(names), listLimit)] {
		spans = append(spans, w.code(name))
	}
	if more := len(names) - listLimit; more > 0 {
		spans = append(spans, fmt.Sprintf("%d more", more))
	}
	return label + ": " + strings.Join(spans, ", ") + "."
}
