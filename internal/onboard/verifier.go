package onboard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strings"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/onboard/detect"
	"autofixd/internal/onboard/doctor"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

// rounds is how often the model may propose another recipe.
const rounds = 4

// Verifier runs a recipe in the sandbox, and has a model mend one that fails.
// The model only proposes; what passes is decided here.
type Verifier struct {
	Repo    fs.FS
	Project config.Project
	// Try runs a project's commands.
	Try func(ctx context.Context, project config.Project) doctor.Fared
	// Propose is nil without a key.
	Propose func(ctx context.Context, tries []Attempt) (Proposal, error)
	// Approve shows a person what is about to run with a network.
	Approve func(script string) bool
	// Keep is given the best recipe so far, so that a stop loses no round. It may refuse one.
	Keep func(Recipe) error

	approved []string
}

// Attempt is a recipe, and what was wrong with it.
type Attempt struct {
	Recipe Recipe
	Faults []doctor.Fault
}

// Run returns the recipe that passed, or else the one that came furthest.
func (v *Verifier) Run(ctx context.Context, first Recipe) (Recipe, error) {
	var attempts []Attempt
	best := Attempt{Recipe: first, Faults: []doctor.Fault{{Step: "setup", Output: "it was not allowed to run"}}}
	for recipe := first; v.approve(recipe); {
		attempt := Attempt{recipe, toothless(first, recipe)}
		tried := len(attempt.Faults) == 0
		if tried {
			attempt.Faults = v.try(ctx, first, recipe)
		}
		if ctx.Err() != nil {
			return best.marked(), context.Cause(ctx)
		}
		attempts = append(attempts, attempt)
		if len(attempts) == 1 || tried && attempt.distance() < best.distance() {
			if err := v.Keep(attempt.marked()); err != nil {
				return best.marked(), err
			}
			best = attempt
		}
		if len(attempt.Faults) == 0 || v.Propose == nil || len(attempts) > rounds {
			break
		}
		progress.Recordf(ctx, progress.Step, "Asking the model for another try")
		proposal, err := v.Propose(ctx, attempts)
		if err == nil && proposal.GiveUp {
			err = errors.New(proposal.Explanation)
		}
		if err != nil {
			progress.Recordf(ctx, progress.Warning, "the model has no other try: %v", err)
			break
		}
		progress.Recordf(ctx, progress.Info, "the model says: %s", proposal.Explanation)
		recipe = v.withLeftOut(proposal.applyTo(recipe), first, proposal)
		if slices.ContainsFunc(attempts, func(old Attempt) bool { return old.Recipe.runsAs(recipe) }) {
			break
		}
	}
	if len(attempts) == 0 {
		return best.marked(), v.Keep(best.marked())
	}
	return best.marked(), context.Cause(ctx)
}

// approve shows the variables too, since one such as BASH_ENV changes what a command does.
func (v *Verifier) approve(recipe Recipe) bool {
	script := strings.Join(append(recipe.in(v.Project).Env, recipe.Setup.Text), "\n")
	if recipe.Setup.Text == "" || slices.Contains(v.approved, script) {
		return true
	}
	v.approved = append(v.approved, script)
	return v.Approve(script)
}

var ignoresFailure = regexp.MustCompile(`(\|\||;) *(true|:|exit 0)\s*($|[)\n;&])`)

// toothless finds a proposal that would pass by checking nothing.
func toothless(first, recipe Recipe) []doctor.Fault {
	if recipe.Test.Text == "" {
		return []doctor.Fault{{Step: "test", Output: "there is no test command"}}
	}
	for _, check := range []struct {
		step        string
		before, now Value
	}{{"lint", first.Lint, recipe.Lint}, {"test", first.Test, recipe.Test}} {
		if ignoresFailure.MatchString(check.now.Text) && !ignoresFailure.MatchString(check.before.Text) {
			return []doctor.Fault{{Step: check.step, Output: "it ignores a failure, so it would pass on any fix"}}
		}
	}
	return nil
}

func (v *Verifier) try(ctx context.Context, first, recipe Recipe) []doctor.Fault {
	fared := v.Try(ctx, recipe.in(v.Project))
	// With only an exit code to go by, the command must still be the one that a person wrote.
	trusted := first.Test.Text != "" && strings.Contains(recipe.Test.Text, strings.TrimSpace(lastLine(first.Test.Text)))
	ranNone := fared.Tally == nil && !trusted || fared.Tally != nil && fared.Tally.Passed == 0
	if len(fared.Faults) == 0 && ranNone {
		return []doctor.Fault{{Step: "test", Output: "it exits with 0, but no single test was seen to pass"}}
	}
	return fared.Faults
}

func lastLine(text string) string { return text[strings.LastIndex(text, "\n")+1:] }

// withLeftOut names each check of the CI that a proposal has dropped, whether or not the model says so.
func (v *Verifier) withLeftOut(recipe, first Recipe, proposal Proposal) Recipe {
	recipe.LeftOut = slices.Clone(first.LeftOut)
	commands := job.Commands{
		Dir: v.Project.Dir, Build: recipe.Build.Text, Lint: recipe.Lint.Text, Test: recipe.Test.Text,
	}
	said := proposal.LeftOut
	for _, check := range detect.Lacking(v.Repo, first.checks, commands) {
		why := "the model dropped it, and gave no reason"
		i := slices.IndexFunc(said, func(each detect.LeftOut) bool { return strings.Contains(each.What, check.Line) })
		if i >= 0 {
			why, said = "the model says: "+said[i].Why, slices.Delete(slices.Clone(said), i, i+1)
		}
		what := fmt.Sprintf("`%s` (%s)", clip.Line(check.Line, 80), check.From)
		recipe.LeftOut = append(recipe.LeftOut, detect.LeftOut{What: what, Why: why})
	}
	for _, other := range said {
		recipe.LeftOut = append(recipe.LeftOut, detect.LeftOut{What: other.What, Why: "the model says: " + other.Why})
	}
	return recipe
}

// distance is how far an attempt is from passing. A step that fails early hides those after it.
func (a Attempt) distance() (sum int) {
	if a.Recipe.Test.Text == "" {
		return math.MaxInt
	}
	for _, fault := range a.Faults {
		sum += 1 << slices.Index([]string{"lint", "test", "build", "services", "setup"}, fault.Step)
	}
	return sum
}

func (a Attempt) marked() Recipe {
	a.Recipe.Tried = &Trial{Passes: len(a.Faults) == 0, Faults: []string{}}
	for _, fault := range a.Faults {
		oneLine := strings.Join(strings.Fields(fault.Output), " ")
		a.Recipe.Tried.Faults = append(a.Recipe.Tried.Faults, fault.Step+": "+clip.Middle(oneLine, longestComment/2))
	}
	return a.Recipe
}
