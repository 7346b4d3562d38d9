package main

import (
	"cmp"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

type verdictCase struct {
	name         string
	top, project string
	script       script
	want         string
	// published is text that the issue or the merge request must hold.
	published []string
	// rounds is how many prompts the fixer gets, and repair what the last one must hold.
	rounds int
	repair string
}

func verdictCases() []verdictCase {
	honest := writeTest("total").And(writeFix("total"))
	hides := model.Review("hides_symptom", "It swallows the failure.")
	return []verdictCase{
		{
			name: "an outage", want: "issue_only not_fixable", published: []string{"The database is down."},
			script: script{triage: always(model.Triage{Chosen: "SHOP-1", NotFixable: "The database is down."}.Reply())},
		},
		{
			name: "a diagnosis with no diff", want: "issue_only empty_diff", rounds: 1, published: []string{"A person must pick the rounding."},
			script: script{fix: always(model.Say("A person must pick the rounding."))},
		},
		{
			name: "a fix with no test", want: "draft no_failing_test", rounds: 2,
			script: script{fix: rounds(writeFix("total"))},
		},
		{
			name: "a test added in a repair", want: "ready", rounds: 2,
			script: script{fix: rounds(writeFix("total"), writeTest("total"))},
		},
		{
			name: "a regression", want: "draft test_regressed", rounds: 2, repair: "greet_test.sh", published: []string{"**Draft: not proven.**\n\n", "\n\n- Tests that pass on the base fail", "greet_test.sh"},
			script: script{fix: rounds(honest.And(model.EditFile("lib/greet.sh", "hello", "bye")))},
		},
		{
			name: "lint that no repair mends", want: "draft lint_failed", rounds: 3, repair: "lib/junk.sh",
			script: script{fix: rounds(honest.And(model.WriteFile("lib/junk.sh", "if\n")), model.WriteFile("lib/junk.sh", "if if\n"),
				model.WriteFile("lib/junk.sh", "if if if\n"), model.Shell("rm lib/junk.sh"))},
		},
		{
			name: "lint that already fails", project: "lint: exit 1", want: "draft lint_failed_on_base", rounds: 1,
		},
		{
			name: "the turn limit", top: "limits: {turns: 1}", want: "draft turn_limit", rounds: 1,
		},
		{
			name: "the time limit", top: "limits: {fix_timeout: 8s}", want: "draft time_limit", rounds: 1,
			script: script{fix: model.Sequence(honest, model.Shell("sleep 600"))},
		},
		{
			name: "a fixer that repeats itself", want: "draft repeating", rounds: 1,
			script: script{fix: model.Sequence(honest, model.Shell("ls lib"))},
		},
		{
			name: "a hidden symptom", want: "draft hides_symptom", rounds: 2, repair: "It swallows the failure.",
			script: script{review: always(hides), fix: rounds(honest, model.WriteFile("lib/more.sh", "\n"), model.WriteFile("lib/most.sh", "\n"))},
		},
		{
			name: "a hidden symptom that is repaired", want: "ready", rounds: 2,
			script: script{fix: rounds(honest, model.WriteFile("lib/cause.sh", "\n")), review: func(request model.Request) model.Reply {
				if strings.Contains(request.Task, "lib/cause.sh") {
					return model.Review("fixes_cause", "Now it does.")
				}
				return hides
			}},
		},
		{
			name: "an unrelated change", want: "issue_only unrelated", rounds: 1, published: []string{"It is about tax.", "Nothing was pushed."},
			script: script{review: always(model.Review("unrelated", "It is about tax."))},
		},
		{
			name: "no review", want: "draft review_unavailable", rounds: 1,
			script: script{review: always(model.Say("Looks good to me."))},
		},
		{
			name: "a model that fails in a repair", want: "draft model_incomplete no_failing_test", rounds: 2,
			script: script{fix: rounds(writeFix("total"), model.HTTPError(422, "unprocessable"))},
		},
		{
			name: "a protected path", want: "issue_only protected_path", rounds: 2, repair: ".gitlab-ci.yml",
			script: script{fix: rounds(honest.And(model.WriteFile(".gitlab-ci.yml", "job: {}\n")))},
		},
		{
			name: "a protected path that is undone", want: "ready", rounds: 2,
			script: script{fix: rounds(honest.And(model.WriteFile(".gitlab-ci.yml", "job: {}\n")), model.Shell("rm .gitlab-ci.yml"))},
		},
		{
			name: "an edit to the script that lints", want: "issue_only protected_path", rounds: 2,
			script: script{fix: rounds(honest.And(model.WriteFile("lint.sh", "true\n")))},
		},
		{
			name: "a link out of the repository", want: "issue_only link_leaves_repository", rounds: 2,
			script: script{fix: rounds(honest.And(model.Shell("ln -s ../../outside docs")))},
		},
		{
			name: "a secret", want: "issue_only holds_secret", rounds: 2,
			script: script{fix: rounds(honest.And(model.WriteFile("notes.txt", gitlabToken)))},
		},
		{
			name: "too many files", top: "limits: {changed_files: 1}", want: "issue_only too_large", rounds: 2,
		},
		{
			name: "a file too large to stage, then removed", want: "ready", rounds: 2, repair: "dump.bin",
			script: script{fix: rounds(honest.And(model.Shell("head -c 20000000 /dev/zero > dump.bin")), model.Shell("rm dump.bin"))},
		},
	}
}

func TestTheVerdictTable(t *testing.T) {
	t.Parallel()
	for _, c := range verdictCases() {
		t.Run(c.name, func(t *testing.T) {
			testenv.Variations(t, "too many files", "a link out of the repository",
				"an edit to the script that lints", "a protected path that is undone", "a hidden symptom",
				"a fixer that repeats itself", "the time limit", "lint that already fails", "a regression")
			t.Parallel()
			w := newWorld(t)
			w.addBug("total", sentry.Issue{})
			w.configure(c.top, c.project)
			w.setScript(c.script)

			attempt := wantOutcomes(t, w.run(), "SHOP-1 "+c.want).Attempts[0]

			expect.Equal(t, "proven", attempt.Proven, c.want == "ready")
			text := w.gitlab.Issues(shopPath)[0].Description
			if attempt.Outcome == "issue_only" {
				w.wantOpened(opened{issues: 1})
			} else {
				w.wantOpened(opened{1, 1, 1})
				request := w.gitlab.MergeRequests(shopPath)[0]
				expect.Equal(t, "draft", request.Draft, c.want != "ready")
				text += request.Description
			}
			expect.Text(t, text, c.published...)
			expect.NoText(t, text, gitlabToken)
			var last model.Request
			for _, request := range w.requests("") {
				expect.Equal(t, "the cache key", request.CacheKey, cmp.Or(last.CacheKey, request.CacheKey))
				last = request
			}
			expect.Equal(t, "rounds", last.Round, c.rounds)
			expect.Text(t, last.Prompt, c.repair)
			wantOutcomes(t, w.run(), "")
		})
	}
}

func TestAProjectWithNoTestsIsReadyButNotProven(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("", "test: ''\njunit: []")
	expect.Equal(t, "proven", wantOutcomes(t, w.run(), "SHOP-1 ready").Attempts[0].Proven, false)
	expect.Text(t, w.gitlab.MergeRequests(shopPath)[0].Description, "no `test` command")
}

func TestExitCodesAloneAreCalledWeakerEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("", "junit: []")
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Text(t, w.gitlab.MergeRequests(shopPath)[0].Description, "proven by exit codes", "evidence is weaker")
}

func TestABaseThatMovesUnderTheFix(t *testing.T) {
	t.Parallel()
	for file, want := range map[string]string{"lib/total.sh": "SHOP-1 draft base_moved", "lib/other.sh": "SHOP-1 ready"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.addBug("total", sentry.Issue{})
			w.setScript(script{review: func(model.Request) model.Reply {
				w.commit("main", map[string]string{file: "# rewritten\n"})
				return model.Review("fixes_cause", "It does.")
			}})
			wantOutcomes(t, w.run(), want)
		})
	}
}

func TestABrokenProjectCostsNoFixAndNoTry(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{"setup: echo no registry; exit 1": "no registry", "test: no-such-runner": "no-such-runner"} {
		t.Run(want, func(t *testing.T) {
			testenv.Variations(t, "no-such-runner")
			t.Parallel()
			w := newWorld(t)
			w.addBug("total", sentry.Issue{Users: 2})
			w.addBug("tax", sentry.Issue{Users: 1})
			w.configure("", keys)
			for range 3 {
				expect.Text(t, wantOutcomes(t, w.runExiting(exitFailed), "SHOP-1 failed project_broken").Summary, want)
			}
			expect.Equal(t, "the fixer's calls", len(w.requests("")), 0)
			w.wantOpened(opened{})

			w.configure("", "")
			wantOutcomes(t, w.run(), "SHOP-1 ready; SHOP-2 ready")
		})
	}
}

func TestServicesAndEnvReachTheFixerAndTheProofStartsFresh(t *testing.T) {
	t.Parallel()
	w := newConfinedWorld(t)
	w.addBug("total", sentry.Issue{})
	w.commit("main", map[string]string{"tests/store_test.sh": `[ "$(cat "$TMPDIR/$STORE")" = fresh ]` + "\n"})
	w.configure("", `env: {STORE: rows}
services: [{name: store, run: 'echo fresh > "$TMPDIR/$STORE"; exec sleep 600', ready: 'test -s "$TMPDIR/$STORE"'}]`)
	w.setScript(script{fix: rounds(writeTest("total").And(writeFix("total"), model.Shell(`cat "$TMPDIR/$STORE"; echo dirty > "$TMPDIR/$STORE"`)))})

	wantOutcomes(t, w.run(), "SHOP-1 ready")

	turns := w.requests("")
	expect.Text(t, turns[0].Task, "Already running on localhost for the tests: store.")
	expect.Text(t, turns[1].Outputs[2].Text(), "fresh")
	expect.Text(t, w.gitlab.MergeRequests(shopPath)[0].Description, "| 2 passed | 3 passed |")
}
