package summarize

import (
	"slices"
	"strings"

	"autofixd/internal/job"
)

// Headline is a verdict in a few words, and what those mean.
type Headline struct {
	Label   string `json:"label"`
	Meaning string `json:"meaning"`
}

func (h Headline) String() string { return strings.TrimSpace(h.Label + ". " + h.Meaning) }

func (h Headline) markdown() string { return strings.TrimSpace("**" + h.Label + ".** " + h.Meaning) }

func headlineOf(c *job.Case) Headline {
	verdict, changed := c.Verdict, !c.Fix.Change.Empty() || c.PatchPath != ""
	ended := "Failed"
	if verdict.Stopped {
		ended = "Stopped"
	}
	switch {
	case verdict.Publishes():
		return publishedHeadline(verdict)
	case verdict.Outcome == job.Failed && changed:
		return Headline{ended, "The patch so far is kept, and is not checked."}
	case verdict.Outcome == job.Failed:
		return Headline{ended, "No change was checked or kept."}
	case verdict.Outcome == job.Skipped:
		return Headline{Label: "Skipped"}
	case changed:
		return Headline{"Refused", "Read the patch with care before you use any of it."}
	}
	return Headline{Label: "No fix"}
}

func publishedHeadline(verdict job.Verdict) Headline {
	switch {
	case onlyExpectations(verdict):
		return Headline{"Draft: it changes what an old test expects",
			"All else holds: a test fails without the fix and passes with it, and no other check objects."}
	case verdict.Outcome == job.Draft:
		return Headline{Label: "Draft: not proven"}
	case !verdict.Proven:
		return Headline{"Ready, but untested", "The project has no `test` command, so no test was run and nothing is proven."}
	case len(verdict.Evidence.Runners) == 0:
		return Headline{"Ready: proven by exit codes",
			"The tests fail with only the change's test files, and pass with the whole change."}
	}
	kind := "changed"
	if slices.ContainsFunc(verdict.Evidence.NewTests, func(test job.TestResult) bool {
		return !test.Old && test.Before == job.StatusFailed
	}) {
		kind = "new"
	}
	return Headline{"Ready: proven",
		"A " + kind + " test fails without the fix and passes with it, and every test that passed before still passes."}
}

// onlyExpectations reports whether a changed expectation is all that stands between a fix and Ready.
func onlyExpectations(verdict job.Verdict) bool {
	return verdict.Evidence.Expectations != "" && len(verdict.Reasons) == 1 && verdict.Has(job.TestEdited)
}
