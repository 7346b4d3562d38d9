package main

import (
	"os"
	"testing"

	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

func TestTheDemoShowsAReadyADraftAndAnIssue(t *testing.T) {
	t.Parallel()
	testenv.Slow(t, "it compiles Go's standard library in the sandbox")
	w := newConfinedWorld(t)
	w.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "TMPDIR=" + w.dir}

	result := w.exec("demo", "--json").wantCode(exitOK)

	run := wantOutcomes(t, decode[runJSON](result), "SHOP-1 ready; SHOP-2 draft test_regressed; SHOP-3 issue_only not_fixable")
	expect.Text(t, run.Summary, "SCRIPTED MODEL", "3 errors (1 fatal, 2 error), spike on POST /api/orders")
	expect.Text(t, readFile(run.Attempts[0].MergeRequestURL), "**Ready: proven.**", "reproduces the production error", "`scripted-model`")
	expect.Text(t, readFile(run.Attempts[1].MergeRequestURL), "Draft: ", "TestInstalmentsAreEqual")
	expect.Text(t, readFile(run.Attempts[2].IssueURL), "This needs a person")
	expect.Equal(t, "the cost", run.CostUSD, 0)
}
