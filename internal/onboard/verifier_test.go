package onboard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/onboard/ci"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/onboard/doctor"
)

// verification is a project whose steps fail if they hold "bad", and a model that makes proposals in turn.
type verification struct {
	Verifier
	first      Recipe
	shown, ran []string
	kept       Recipe
}

func newVerification(setup string, proposals ...Proposal) *verification {
	repo := fstest.MapFS{".gitlab-ci.yml": {Data: []byte("ci: {script: [npm ci, npm run lint, npm test]}")}}
	v := &verification{}
	v.first.take(detect.InFreshClone(repo, "."))
	v.first.Setup.Text = setup
	v.Verifier = Verifier{
		Repo: repo,
		Approve: func(script string) bool {
			v.shown = append(v.shown, script)
			return !strings.Contains(script, "curl")
		},
		Keep: func(recipe Recipe) error { v.kept = recipe; return nil },
		Try: func(_ context.Context, project config.Project) (fared doctor.Fared) {
			v.ran = append(v.ran, project.Setup)
			for step, line := range map[string]string{"setup": project.Setup, "lint": project.Lint, "test": project.Test} {
				if strings.Contains(line, "bad") {
					fared.Faults = append(fared.Faults, doctor.Fault{Step: step, Output: "no\ngood"})
				}
			}
			if project.Test != "true" && !strings.HasPrefix(project.Test, "quietly") {
				fared.Tally = &job.Tally{Passed: 1}
			}
			return fared
		},
		Propose: func(_ context.Context, attempts []Attempt) (Proposal, error) {
			if len(attempts) > len(proposals) {
				return Proposal{}, errors.New("over budget")
			}
			return proposals[len(attempts)-1], nil
		},
	}
	return v
}

func proposing(setup, lint, test string) Proposal {
	return Proposal{Setup: setup, Lint: lint, Test: test}
}

func TestGoDecidesWhatPasses(t *testing.T) {
	const lint, test = "npm run lint", "npm test"
	endless := make([]Proposal, 20)
	for i := range endless {
		endless[i] = proposing(fmt.Sprint("bad ", i), lint, test)
	}
	for name, c := range map[string]struct {
		setup     string
		proposals []Proposal
		want      string
	}{
		"at once":                {"good", nil, "good true [] ran 1"},
		"mended":                 {"bad", []Proposal{proposing("good", lint, test)}, "good true [] ran 2"},
		"the furthest is kept":   {"bad", []Proposal{proposing("good", "bad "+lint, test), endless[0]}, "good false [lint: no good] ran 3"},
		"only a few rounds":      {"bad", endless, "bad false [setup: no good] ran 5"},
		"the same again":         {"bad", []Proposal{proposing("bad", lint, test)}, "bad false [setup: no good] ran 1"},
		"the model gives up":     {"bad", []Proposal{{GiveUp: true}}, "bad false [setup: no good] ran 1"},
		"a setup that is denied": {"bad", []Proposal{proposing("curl", lint, test)}, "bad false [setup: no good] ran 1"},
		"the first is denied":    {"curl", nil, "curl false [setup: it was not allowed to run] ran 0"},
		"a test that tests nothing": {"bad", []Proposal{proposing("good", lint, "true")},
			"good false [test: it exits with 0, but no single test was seen to pass] ran 2"},
		"only an exit code, of the CI's own command": {"bad", []Proposal{proposing("good", lint, "quietly "+test)}, "good true [] ran 2"},
		"a failure is ignored":                       {"bad", []Proposal{proposing("good", lint+" || true", test)}, "bad false [setup: no good] ran 1"},
	} {
		v := newVerification(c.setup, c.proposals...)
		if _, err := v.Run(t.Context(), v.first); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(v.kept.Setup.Text, " ", v.kept.Tried.Passes, v.kept.Tried.Faults, " ran ", len(v.ran)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestACheckThatTheModelDropsIsNamed(t *testing.T) {
	v := newVerification("bad", proposing("good", "", "npm test"))
	recipe, _ := v.Run(t.Context(), v.first)
	text, err := recipe.YAML()
	if err != nil || !strings.Contains(text, "#   `npm run lint` (.gitlab-ci.yml, job ci): the model dropped it") {
		t.Error(text, err)
	}
}

func TestAChangedVariableIsShownAgain(t *testing.T) {
	same, other := proposing("good", "bad too", "npm test"), proposing("good", "", "npm test")
	other.Env = append(other.Env, ci.Variable{Name: "BASH_ENV", Value: "x"})
	v := newVerification("good", same, other)
	v.first.Lint.Text = "bad"
	if _, err := v.Run(t.Context(), v.first); err != nil || fmt.Sprintf("%q", v.shown) != `["good" "BASH_ENV=x\ngood"]` {
		t.Errorf("%q, %v", v.shown, err)
	}
}
