package job_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestTheTableHasEachReasonOnce(t *testing.T) {
	var declared, listed []string
	for _, match := range regexp.MustCompile(`ReasonCode = "(\w+)"`).FindAllStringSubmatch(read(t, "reason.go"), -1) {
		declared = append(declared, match[1])
	}
	for _, rule := range job.Reasons() {
		listed = append(listed, string(rule.Code))
	}
	equal(t, slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(declared)))
}

func TestTheManualListsEachReasonUnderItsOutcome(t *testing.T) {
	inManual := map[job.ReasonRule]bool{}
	add := func(outcome, cell string) {
		for _, code := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(cell, -1) {
			inManual[job.ReasonRule{Code: job.ReasonCode(code[1]), Outcome: job.Outcome(strings.Trim(outcome, " `"))}] = true
		}
	}
	tables := read(t, "../../docs/reasons.md")
	outcome := ""
	for line := range strings.Lines(tables) {
		switch cells := strings.Split(line, "|"); {
		case len(cells) < 4:
		case cells[2] == " Meaning ":
			outcome = cells[1]
		default:
			add(outcome, cells[1])
		}
	}
	// The day's budget skips an error, where a fix's own makes a Draft.
	delete(inManual, job.ReasonRule{Code: job.CostLimit, Outcome: job.Skipped})
	for _, rule := range job.Reasons() {
		if !inManual[rule] {
			t.Errorf("the manual lacks %s under %s", rule.Code, rule.Outcome)
		}
		delete(inManual, rule)
	}
	if len(inManual) > 0 {
		t.Errorf("the table lacks %v", inManual)
	}
}

func TestAReasonThatTheTableLacksPushesNothing(t *testing.T) {
	verdict := job.Verdict{Outcome: job.Ready, Proven: true}
	verdict.Add(job.Reason{Code: "overlooked"})
	equal(t, verdict.Publishes(), false)
}
