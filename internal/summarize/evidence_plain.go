package summarize

import (
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

const (
	plainTests = 5
	plainWidth = 160
)

// PlainEvidence is the evidence as lines for a terminal.
func PlainEvidence(evidence job.Evidence) []string {
	if len(evidence.Checks) == 0 {
		return nil
	}
	lines := []string{"Checked on clean copies:"}
	add := func(line string) {
		if line != "" {
			lines = append(lines, "  "+line)
		}
	}
	for _, row := range evidenceRows(evidence, plainTests, strings.Clone) {
		name := row.code
		switch {
		case row.code == "":
			add("and " + row.label)
			continue
		case row.label != "":
			name = fmt.Sprintf("%s `%s`", row.label, row.code)
		}
		add(fmt.Sprintf("%s: %s before, %s after", clip.Line(name, plainWidth), row.before, row.after))
	}
	for line := range strings.Lines(clip.Middle(evidence.Expectations, plainTests*plainWidth)) {
		add(clip.Line(line, plainWidth))
	}
	add(weakerEvidence(evidence))
	if evidence.ShowsError {
		add("Without the fix, the new test reproduces the event's error.")
	}
	add(OnBase(evidence))
	add(evidence.Refusal)
	return lines
}
