package verify_test

import (
	"slices"
	"testing"

	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/expect"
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
