package summarize_test

import (
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/summarize"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

func TestATemplateIsFilledAndOnlyWhatWasCheckedIsTicked(t *testing.T) {
	writer := summarize.Writer{Scrubber: redact.NewScrubber(), Template: `## What does this do?
<!-- Say it here.
@lead -->
Closes #

**Why**

## Type of change
- [x] New feature

## Checklist
* [ ] I have added tests that prove my fix is effective
* [ ] Lint passes
* [ ] I added tests and updated the [docs](https://shop.example/docs)
* [ ] I tested it by hand
* [ ] Tests
* [ ] Existing tests cover this change
* [ ] Added tests cover 100%

## Additional context

/merge
/assign @lead
`}
	c := &job.Case{Words: job.Words{RootCause: "It said wrong.", Change: "It says right.", BeforeDeploy: new("")}}
	c.Verdict = job.Verdict{Outcome: job.Ready, Proven: true}
	body := writer.MergeRequest(c, 1).Body
	expect.Text(t, body, `## What does this do?

It says right.

### Why

It said wrong.

## Type of change

- [ ] New feature

## Checklist

- [x] I have added tests that prove my fix is effective
- [ ] Lint passes
- [ ] I added tests and updated the docs
- [ ] I tested it by hand
- [ ] Tests
- [ ] Existing tests cover this change
- [ ] Added tests cover 100%

`)
	expect.NoText(t, body, "lead", "/merge", "### Cause", "Before you deploy")
	expect.Text(t, summarize.CauseIn(body), "It said wrong.")

	c.Words.BeforeDeploy = new("Run the migration.")
	expect.Text(t, writer.RevisedBody(c, body), "### Before you deploy\n\nIn the model's words", "Run the migration.\n\n---\n\n**Ready")
	c.Verdict.Add(job.Reason{Code: job.LintFailed})
	expect.Equal(t, "a Draft's ticks", strings.Count(writer.MergeRequest(c, 1).Body+writer.RevisedBody(c, body), "[x]"), 0)
}
