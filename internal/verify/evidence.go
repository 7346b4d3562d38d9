package verify

import (
	"cmp"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
	"autofixd/internal/verify/runner"
)

// The names of the checks.
const (
	checkBuild = "build"
	checkLint  = "lint"
	checkTest  = "test"
)

// maxListed bounds each list of tests in the evidence.
const maxListed = 50

func statusOf(ok bool) job.Status {
	if ok {
		return job.StatusPassed
	}
	return job.StatusFailed
}

// baseEvidence is what is known before a change is looked at.
func (v *Verifier) baseEvidence() job.Evidence {
	commands, suite := v.settings.Commands, v.base.Suite
	evidence := job.Evidence{Base: v.commit, SuiteBefore: suite.Tally(), AlreadyRed: first(labels(v.base.alreadyRed()))}
	evidence.Refusal = v.refusalsOnBase()
	for _, check := range []job.Check{
		{Name: checkBuild, Command: commands.Build, Before: job.StatusPassed},
		{Name: checkLint, Command: commands.Lint, Before: statusOf(v.base.LintFailure == "")},
		{Name: checkTest, Command: commands.Test, Before: statusOf(suite.Fault == "" && len(v.base.alreadyRed()) == 0)},
	} {
		if check.Command != "" {
			check.After = job.StatusNotRun
			evidence.Checks = append(evidence.Checks, check)
		}
	}
	return evidence
}

func (t *trial) setAfter(name string, status job.Status) {
	for i, check := range t.verdict.Evidence.Checks {
		if check.Name == name {
			t.verdict.Evidence.Checks[i].After = status
		}
	}
}

func (t *trial) finishEvidence() {
	evidence := &t.verdict.Evidence
	evidence.Runners = slices.Compact(
		slices.Sorted(slices.Values(slices.Concat(t.base.Suite.Runners, t.first.Runners, t.whole.Runners))))
	flakyOnBase := except(red(t.base.Suite.Tests), slices.Concat(t.base.alreadyRed(), t.flaky))
	evidence.Flaky = first(labels(slices.Concat(t.flaky, flakyOnBase)))

	fresh := slices.Concat(t.failingWithout(),
		where(except(t.first.Tests, t.base.Suite.Tests), func(test runner.Test) bool {
			return !test.Derived && test.Name != ""
		}))
	isFlaky, listed := among(t.flaky), map[runner.Key]bool{}
	without, onFix, inSuite := t.without.ByKey(), t.first.ByKey(), t.whole.ByKey()
	notLoaded := unitsOf(where(t.without.Tests, unloaded))
	for _, test := range slices.Concat(t.proving, fresh) {
		if listed[test.Key] || len(listed) == maxListed {
			continue
		}
		listed[test.Key] = true
		result := job.TestResult{
			Name: clip.Line(test.Name, maxName), File: test.Unit,
			Before: cmp.Or(without[test.Key].Status, job.StatusNotRun),
			After:  cmp.Or(inSuite[test.Key].Status, onFix[test.Key].Status, job.StatusNotRun),
		}
		result.Old = slices.ContainsFunc(t.base.Suite.Tests, func(old runner.Test) bool {
			return old.Unit == test.Unit && old.Title() == test.Title()
		})
		if f, found := t.tests.holding(test); found {
			result.File = f.Path
		}
		if result.Before == job.StatusNotRun && (notLoaded[test.Unit] || notLoaded[""]) {
			result.Before = job.StatusUnloaded
		}
		if isFlaky(test) && result.Before == job.StatusFailed {
			result.Before = job.StatusFlaky
		} else if isFlaky(test) {
			result.After = job.StatusFlaky
		}
		evidence.NewTests = append(evidence.NewTests, result)
	}
}

func first(labels []string) []string { return labels[:min(len(labels), maxListed)] }
