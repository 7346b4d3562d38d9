package summarize

import (
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
)

func (w Writer) evidence(evidence job.Evidence) page {
	if len(evidence.Checks) == 0 {
		return nil
	}
	var body page
	body.add(fmt.Sprintf("autofixd ran these itself on clean copies, starting from commit %s. "+
		"No model wrote this section.", w.code(evidence.Base[:min(len(evidence.Base), 12)])))
	body.add(w.table(evidence))
	if len(evidence.NewTests) > 0 && evidence.SuiteBefore != nil {
		body.add("The suite's first count is of the base, without the new tests.")
	}
	if evidence.ShowsError {
		body.add("Without the fix, the new test **reproduces the production error**.")
	}
	body.add(weakerEvidence(evidence))
	body.add(w.names("Already failing on the base, and not counted", evidence.AlreadyRed),
		w.names("Flaky, and not counted", evidence.Flaky))
	if evidence.Reproduce != "" {
		body.add("To see the failure yourself, run this in a checkout of the branch. It takes the fix out of your "+
			"files first.", escape.Block(clip.Middle(w.Scrubber.Hide(evidence.Reproduce), bodyLimit>>w.halvings)))
	}
	body.add(w.folded("The failure without the fix", evidence.Failure))
	return body
}

func (w Writer) table(evidence job.Evidence) string {
	lines := []string{"| | Without the fix | With the fix |", "|---|---|---|"}
	for _, row := range evidenceRows(evidence, listLimit, func(text string) string { return "**" + text + "**" }) {
		name := row.label
		switch {
		case row.label == "":
			name = w.code(row.code)
		case row.code != "":
			name += ": " + w.code(row.code)
		}
		lines = append(lines, fmt.Sprintf("| %s | %s | %s |", name, row.before, row.after))
	}
	return strings.Join(lines, "\n")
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
