package verify_test

import (
	"fmt"
	"slices"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/verify"
)

func TestOnlyAGreenBaseIsKept(t *testing.T) {
	t.Parallel()
	const measuring = "Checking the base commit"
	s := loadScenario(t, "node/flake-on-the-base-excuses-nothing")
	s.Slow = false
	p := newProject(t, s)
	for i, run := range []struct{ unlucky, measures bool }{{true, true}, {false, true}, {false, false}} {
		p.events, p.unlucky = nil, nil
		if run.unlucky {
			p.unlucky = []string{measuring}
		}
		_, err := p.verifier(s.settings())
		expect.NoError(t, err)
		if measured := slices.Contains(p.texts(progress.Step), measuring); measured != run.measures {
			t.Errorf("run %d measured the base: %t", i+1, measured)
		}
	}
}

func TestARedTestIsTriedAgainUnlessItHasStayedRed(t *testing.T) {
	t.Parallel()
	const measuring, retrying = "Checking the base commit", "Running the base's red tests again"
	s := loadScenario(t, "node/flake-on-the-base-excuses-nothing")
	p := newProject(t, s)
	for i, night := range []struct {
		what               string
		redIn              []string
		retries, regresses bool
	}{
		{"red twice", []string{measuring, retrying}, true, false},
		{"red once more", []string{measuring}, false, false},
		{"green", nil, false, true},
		{"red by chance", []string{measuring}, true, true},
		{"red by chance again", []string{measuring}, true, true},
	} {
		p.events, p.unlucky = nil, night.redIn
		base := job.Base{Commit: fmt.Sprintf("%040d", i)}
		verdict := must.Get(must.Get(verify.New(p.ctx, p, p.tree, p.mirror, base, s.settings())).Check(p.ctx, p.task, p.change))
		expect.Equal(t, night.what+": tried again", slices.Contains(p.texts(progress.Step), retrying), night.retries)
		expect.Equal(t, night.what+": a regression", verdict.Has(job.TestRegressed), night.regresses)
	}
}

func TestAPanicInTheLastWantedTestStartsNoFurtherRun(t *testing.T) {
	t.Parallel()
	s := loadScenario(t, "go/panic-without-the-fix")
	p := newProject(t, s)
	verifier := must.Get(p.verifier(s.settings()))
	p.commands = 0
	verdict := must.Get(verifier.Check(p.ctx, p.task, p.change))
	expect.Equal(t, "proven", verdict.Proven, true)
	// With the fix: the new test, and all. Without it: the new test twice, and the reviewer's command.
	expect.Equal(t, "commands", p.commands, 5)
}
