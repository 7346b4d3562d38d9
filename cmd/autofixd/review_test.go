package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

const (
	otherCaller = ". lib/total.sh\n[ \"$(sum)\" = right ] || { echo 'sum is still off'; exit 1; }\n"
	reviewsCopy = "Trying to break the fix"
)

func submit(path string) model.Reply {
	return model.Function("submit_test", fmt.Sprintf(`{"path":%q}`, path))
}

// objectsWith is a reviewer that litters its copy and hands in a test. It is content with a repaired change.
func objectsWith(path, test string) model.Script {
	return func(request model.Request) model.Reply {
		switch {
		case strings.Contains(request.Task, "+# repaired"):
			return model.Review("fixes_cause", "Now it does.")
		case request.Turn > 1:
			return model.Review("hides_symptom", "The sum has the same fault.")
		}
		return model.Shell(`cat lib/total.sh; echo 'exit 1' >lib/greet.sh; touch litter ~/litter "$TMPDIR/litter"`).
			And(model.WriteFile(path, test), submit(path))
	}
}

type reviewCase struct {
	name, top, project string
	script             script
	want               string
	reviews            int
	// published and logged are parts of the merge request and the transcript.
	published, logged []string
}

func reviewCases() []reviewCase {
	honest := writeTest("total").And(writeFix("total"))
	objects := objectsWith("tests/sum_test.sh", otherCaller)
	content := model.Review("fixes_cause", "It holds.")
	busy := func(request model.Request) model.Reply {
		if strings.Contains(string(request.Body), `"tool_choice":"none"`) {
			return content
		}
		return model.Shell(fmt.Sprint("echo ", request.Turn)).Costing(job.Dollars(0.1))
	}
	return []reviewCase{
		{
			name: "a test that the fixer leaves failing", script: script{review: objects, fix: rounds(honest)},
			want: "draft review_test_fails", reviews: 2,
			published: []string{"The sum has the same fault.", `[ "$(sum)" = right ]`, "FAIL tests/sum_test.sh"},
			logged:    []string{reviewsCopy, "[output] total() { echo right; }"},
		},
		{
			name: "a repair that passes the test", want: "ready", reviews: 3,
			script: script{review: objects, fix: rounds(honest,
				model.Shell(`printf '# repaired\nsum() { total; }\n' >>lib/total.sh; ls -A . ~ "$TMPDIR" tests`))},
		},
		{
			name: "a repair that only pleases the model", want: "draft review_test_fails", reviews: 3,
			script: script{review: objects, fix: rounds(honest, model.Shell(`echo '# repaired' >>lib/total.sh`))},
		},
		{
			name: "a test that passes", script: script{review: objectsWith("tests/sum_test.sh", "true\n")},
			want: "ready", reviews: 2, logged: []string{"its objection is dropped"},
		},
		{
			name: "a test that is never run", want: "draft hides_symptom", reviews: 2,
			script: script{review: objectsWith("tests/sum.sh", otherCaller), fix: rounds(honest)},
		},
		{
			name: "code in place of a test", want: "draft hides_symptom", reviews: 2, logged: []string{"it is no test file"},
			script: script{review: objectsWith("lib/total.sh", "exit 1\n"), fix: rounds(honest)},
		},
		{
			name: "only an exit code", project: "junit: []", script: script{review: objects, fix: rounds(honest)},
			want: "draft review_test_fails", reviews: 2,
		},
		{name: "out of turns", script: script{review: busy}, want: "ready", reviews: 7},
		{name: "low on money", top: "limits: {usd_per_fix: 0.35}", script: script{review: busy}, want: "ready", reviews: 3},
		{
			name: "tools and never an answer", script: script{review: always(model.Shell("true"))},
			want: "draft review_unavailable", reviews: 5,
		},
		{
			name: "a server without tools", want: "ready", reviews: 2, logged: []string{"only reads", "does not support tools"},
			script: script{review: func(request model.Request) model.Reply {
				if len(request.Tools) > 0 {
					return model.HTTPError(400, `{"error":"this model does not support tools"}`)
				}
				return content
			}},
		},
	}
}

func TestAReviewTriesToBreakTheFix(t *testing.T) {
	t.Parallel()
	for _, c := range reviewCases() {
		t.Run(c.name, func(t *testing.T) {
			testenv.Variations(t, "a test that the fixer leaves failing", "a test that is never run", "only an exit code",
				"code in place of a test", "low on money", "tools and never an answer", "out of turns")
			t.Parallel()
			w := newWorld(t)
			if testenv.All() {
				w.confine()
			}
			w.addBug("total", sentry.Issue{})
			w.configure(c.top, c.project)
			w.setScript(c.script)

			wantOutcomes(t, w.run(), "SHOP-1 "+c.want)

			expect.Equal(t, "the review's calls", len(w.requests("review")), c.reviews)
			expect.Text(t, w.gitlab.MergeRequests(shopPath)[0].Description, c.published...)
			expect.Text(t, w.transcript(), c.logged...)
			expect.Equal(t, "the change", gitOutput(w.repo, "diff", "--name-only", "main", fixBranch),
				"lib/total.sh\ntests/total_test.sh\n")
			for _, request := range w.requests("review") {
				expect.NoText(t, string(request.Body), "That is my work.", "said the wrong word")
			}
			last := w.requests("")[len(w.requests(""))-1]
			expect.NoText(t, string(last.Body), "litter")
			if strings.Contains(c.want, "review_test_fails") {
				expect.Text(t, last.Prompt, `[ "$(sum)" = right ]`)
			}
		})
	}
}

func TestAReviewThatAnswersAtOnceCostsOneCallAndNoCopy(t *testing.T) {
	t.Parallel()
	for setting, tools := range map[string]bool{"": true, "review: read": false} {
		w := newWorld(t)
		w.addBug("total", sentry.Issue{})
		w.configure("", setting)

		wantOutcomes(t, w.run(), "SHOP-1 ready")

		requests := w.requests("review")
		expect.Equal(t, "the review's calls", len(requests), 1)
		expect.Equal(t, "it has tools", slices.Contains(requests[0].Tools, "submit_test"), tools)
		expect.Equal(t, "it is told of them", strings.Contains(requests[0].Instructions, "throwaway copy"), tools)
		expect.NoText(t, w.transcript(), reviewsCopy)
	}
}

func TestARevisionMeetsTheReviewsTest(t *testing.T) {
	t.Parallel()
	testenv.Slow(t, "it is a variation of a first fix's review")
	w := newReviewedWorld(t, "", "")
	w.ask("Add a line.")
	w.setScript(script{fix: revising(addLine(), "[1] Done."), review: objectsWith("tests/sum_test.sh", otherCaller)})
	w.run()
	expect.Text(t, w.fixRequest().Description,
		"Draft: not proven", "The sum has the same fault.", "FAIL tests/sum_test.sh")
}

func TestAResumedFixMeetsTheReviewsTest(t *testing.T) {
	t.Parallel()
	testenv.Slow(t, "it is a variation of a first fix's review")
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{review: always(model.HTTPError(503, "overloaded"))})
	w.exec("run")
	w.wantOpened(opened{})
	fixersCalls := len(w.requests(""))

	w.setScript(script{review: objectsWith("tests/sum_test.sh", otherCaller)})
	wantOutcomes(t, w.run(), "SHOP-1 draft review_test_fails")
	expect.Equal(t, "the fixer's calls", len(w.requests("")), fixersCalls)
}

func TestAnOutsideAgentRepairsWhatTheReviewBroke(t *testing.T) {
	t.Parallel()
	w, tools := newAgentWorld(t, "grok"), grokTools()
	agent := turnsOfAgent(tools.test().And(tools.fix()), model.Say("It said the wrong word."),
		tools.command(`printf '# repaired\nsum() { total; }\n' >>lib/total.sh`), model.Say("So did the sum."))
	agent.review = objectsWith("tests/sum_test.sh", otherCaller)
	w.setScript(agent)

	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Text(t, gitOutput(w.repo, "show", fixBranch+":lib/total.sh"), "sum()")
}
