package backtest

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
)

// Case is what became of one commit. Its JSON is public, and is stored.
type Case struct {
	Commit  string `json:"commit"`
	Subject string `json:"subject"`
	// Skipped says why the commit is no case, or is empty.
	Skipped string       `json:"skipped"`
	Outcome job.Outcome  `json:"outcome"`
	Reasons []job.Reason `json:"reasons"`
	// Right means that the real fix's tests pass on the change.
	Right   bool    `json:"right"`
	Turns   int     `json:"turns"`
	CostUSD float64 `json:"cost_usd"`
	// Given is the headline of what the fixer was told, and Note what makes the case hard to get right.
	Given string `json:"given"`
	Note  string `json:"note"`
	// Folder has the two patches and the transcript.
	Folder string `json:"folder"`
}

// Total counts the cases. Cases leaves out the skipped.
type Total struct {
	Cases      int     `json:"cases"`
	Skipped    int     `json:"skipped"`
	Right      int     `json:"right"`
	Ready      int     `json:"ready"`
	ReadyRight int     `json:"ready_right"`
	Turns      int     `json:"turns"`
	CostUSD    float64 `json:"cost_usd"`
}

// Report is a whole backtest.
type Report struct {
	Upstream bool   `json:"upstream"`
	Cases    []Case `json:"cases"`
	Total    Total  `json:"total"`
	Folder   string `json:"folder"`
	// Unfinished says what stopped it before its end, or is empty.
	Unfinished string `json:"unfinished"`
}

func (r *Report) add(c Case) {
	if c.Skipped != "" {
		c.Outcome = job.Skipped
	}
	r.Cases = append(r.Cases, c)
	count := func(total *int, holds bool) {
		if holds {
			*total++
		}
	}
	count(&r.Total.Cases, c.Skipped == "")
	count(&r.Total.Skipped, c.Skipped != "")
	count(&r.Total.Right, c.Right)
	count(&r.Total.Ready, c.Outcome == job.Ready)
	count(&r.Total.ReadyRight, c.Outcome == job.Ready && c.Right)
	r.Total.Turns += c.Turns
	r.Total.CostUSD += c.CostUSD
}

const subjectWidth = 50

// String is a table of the cases, and the totals.
func (r Report) String() string {
	var text strings.Builder
	if r.Total.Cases > 0 {
		r.writeTable(&text)
	}
	for _, c := range r.Cases {
		if c.Skipped != "" {
			fmt.Fprintf(&text, "Skipped %.10s, %s: %s\n", c.Commit, clip.Line(c.Subject, subjectWidth), c.Skipped)
		} else if c.Note != "" {
			fmt.Fprintf(&text, "Of %.10s: %s.\n", c.Commit, c.Note)
		}
	}
	text.WriteString("\n" + r.totals())
	if len(r.Cases) > 0 {
		fmt.Fprintf(&text,
			"\nEach case's patches and transcript are under %s. Delete that folder to start afresh.", r.Folder)
	}
	if r.Unfinished != "" {
		text.WriteString("\nIt is not finished. The same command goes on from here.")
	}
	return strings.TrimSpace(text.String())
}

func (r Report) writeTable(text *strings.Builder) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	measures := func(columns string) string {
		if r.Upstream {
			return ""
		}
		return columns
	}
	fmt.Fprintf(table, "COMMIT\tSUBJECT\t%sOUTCOME\n", measures("RIGHT\tTURNS\tCOST\t"))
	for _, c := range r.Cases {
		if c.Skipped != "" {
			continue
		}
		outcome, right := string(c.Outcome), "no"
		for _, reason := range c.Reasons {
			outcome += " " + string(reason.Code)
		}
		if c.Right {
			right = "yes"
		}
		fmt.Fprintf(table, "%.10s\t%s\t%s%s\n", c.Commit, clip.Line(c.Subject, subjectWidth),
			measures(fmt.Sprintf("%s\t%d\t%s\t", right, c.Turns, job.Dollars(c.CostUSD))), outcome)
	}
	_ = table.Flush() // a Builder takes all
}

func (r Report) totals() string {
	total := r.Total
	switch {
	case total.Cases == 0:
		return "No commit has been measured."
	case r.Upstream:
		return fmt.Sprintf("Ready: %d of the maintainers' own %d. No model was called, so nothing was reviewed.",
			total.Ready, total.Cases)
	}
	return fmt.Sprintf("Right: %d of %d. Ready: %d of %d. Of the Ready, right: %d of %d. It took %s and %s.\n",
		total.Right, total.Cases, total.Ready, total.Cases, total.ReadyRight, total.Ready,
		phrase.Count(total.Turns, "turn"), job.Dollars(total.CostUSD)) +
		"Right means that the real fix's tests pass. That is a lower bound, " +
		"since a good fix may behave a little otherwise.\n" +
		"If the repository is public, the model may have seen its fixes."
}
