package verify_test

import (
	"slices"
	"testing"

	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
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
