package summarize_test

import (
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/summarize"
	"autofixd/internal/testenv/expect"
)

func TestAChangedExpectationComesFirst(t *testing.T) {
	const lines = "age_test.go:4\n-want(false)\n+want(true)"
	c := ready()
	c.Verdict.Evidence.Expectations = lines
	c.Verdict.Add(job.Reason{Code: job.TestEdited, Text: "A person must decide."})

	start, _, _ := strings.Cut(summarize.Writer{}.MergeRequest(c, 3).Body, "A person must decide.")
	expect.Text(t, start, "All else holds", "```\n"+lines+"\n```")

	c.Verdict.Add(job.Reason{Code: job.ReviewUnavailable})
	body := summarize.Writer{}.MergeRequest(c, 3).Body
	expect.Text(t, body, "Draft: not proven.", lines)
	expect.NoText(t, body, "All else holds")
}

func TestATestThatOnlyGainedCasesIsNotCalledNew(t *testing.T) {
	c := ready()
	c.Verdict.Evidence.NewTests[1].Old = true
	expect.Text(t, summarize.Writer{}.MergeRequest(c, 3).Body, "**Ready: proven.** A changed test fails")
}
