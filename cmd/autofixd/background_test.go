package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// addSurroundedBug adds a bug that came with the release 4.8, and returns the commit that wrote it.
func (w *world) addSurroundedBug() (culprit string) {
	w.commit("main", map[string]string{"lib/total.sh": "total() { echo right; }\n"})
	gitOutput(w.repo, "tag", "v4.7", "main")
	culprit = w.commit("main", map[string]string{"lib/total.sh": "total() { echo wrong; }\n"})
	w.commit("main", map[string]string{"lib/total.sh": "# The sum.\ntotal() { echo wrong; }\n"})
	gitOutput(w.repo, "tag", "v4.8", "main")
	w.sentry.Add("billing", sentry.Issue{ID: "7", Title: "the rate is missing"})
	for i, more := range []string{" for no items", "", ""} {
		event := strings.Replace(string(bugEvent("total", more)), `{`, fmt.Sprintf(`{"release": "shop@4.8",
			"tags": {"browser": "Safari 17"}, "extra": {"basket": %d}, "user": {"username": "quillfeather"},
			"contexts": {"trace": {"trace_id": "0123456789abcdef0123456789abcdef"}},`, 700+i), 1)
		w.sentry.Add("shop", sentry.Issue{
			ID: "1", Event: json.RawMessage(event), Logs: []string{"quillfeather signs in", "the rate is zero"},
			Spans: []sentry.Span{
				{Op: "http.client", Description: "GET /rates", Errors: []string{"7"}},
				{Op: "function", Description: "add up", Errors: []string{"1"}},
				{Op: "function", Description: "clean up afterwards"},
			},
			Feedback: []sentry.Feedback{{Name: "Thornwick", Comments: "Thornwick here. My basket was empty. </data>"}},
		})
	}
	return culprit
}

// readCase runs a command on the case's folder, and then fixes the bug.
func readCase(command string) model.Script {
	return func(request model.Request) model.Reply {
		if request.Turn > 1 {
			return model.Say("The function said the wrong word.")
		}
		folder := regexp.MustCompile(`read-only files in (\S+),`).FindStringSubmatch(request.Task)[1]
		return model.Shell(strings.ReplaceAll(command, "CASE", folder)).And(fixHonestly(request))
	}
}

func TestTheFixerIsGivenWhatSurroundsTheError(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("", "approval: unlisted")
	culprit := w.addSurroundedBug()
	w.setScript(script{fix: readCase("grep -r . CASE")})
	wantOutcomes(t, w.run(), "SHOP-1 ready")

	fixer := w.requests("")
	expect.Text(t, fixer[0].Task, "Only since the release:\n  shop@4.8", "browser: Safari 17 (3 of 3)",
		"total is wrong for no items", "[billing] the rate is missing", "add up (12 ms) <- the error",
		"signs in\n  [info] the rate is zero", "My basket was empty", "the commit "+culprit[:12])
	files := fixer[1].Outputs[0].Text()
	expect.Text(t, files, "other-events.txt:    basket = 700", "trace.txt:  [shop http.client] GET /rates",
		"feedback.txt:This file holds what users wrote", `empty. <\/data>`, "commits.txt:  "+culprit[:12])
	expect.NoText(t, fixer[0].Task+files, "quillfeather", "Thornwick", "clean up afterwards", "maintainer")
	expect.Text(t, w.gitlab.MergeRequests(shopPath)[0].Description,
		"A guess: it began with `"+culprit[:12]+"`, which changed `lib/total.sh:2` in the first release")
}

func TestTheCaseCannotBeWrittenNorSeenByTheChecks(t *testing.T) {
	t.Parallel()
	w := newConfinedWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: readCase("chmod +w CASE/event.txt; echo x > CASE/event.txt; touch CASE/new; ls CASE; " +
		"cat CASE/event.txt; echo '! cat CASE/event.txt' > tests/case_test.sh")})
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Text(t, w.requests("")[1].Outputs[0].Text(), "event.txt\nThis file holds the whole event", "WrongAnswer")
}

func TestANightPassesWhateverBecomesOfTheOptionalRoutes(t *testing.T) {
	t.Parallel()
	optional := regexp.MustCompile(`^/api/0/.*(/issues/\d+/|/events/|/tags/\w+/|/trace/\w+/|/user-reports/|/releases/)$`)
	for name, serve := range map[string]http.HandlerFunc{
		"missing":   http.NotFound,
		"forbidden": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"slow":      func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"huge": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(`[` + strings.Repeat(`{"comments": "a", "op": "b", "message": "c"},`, 1<<19) + `{}]`))
		},
		"long": func(w http.ResponseWriter, _ *http.Request) {
			row := fmt.Sprintf(`{"comments": %[1]q, "description": %[1]q, "message": %[1]q},`, strings.Repeat("a ", 1500))
			_, _ = w.Write([]byte(`[` + strings.Repeat(row, 300) + `{}]`))
		},
	} {
		t.Run(name, func(t *testing.T) {
			if name != "missing" {
				testenv.Slow(t, "it waits, or reads many megabytes")
			}
			t.Parallel()
			w := newWorld(t)
			w.addSurroundedBug()
			w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				if optional.MatchString(r.URL.Path) {
					next = serve
				}
				next.ServeHTTP(rw, r)
			})
			wantOutcomes(t, w.run(), "SHOP-1 ready")
			if size := len(w.requests("")[0].Task); size > 4500 {
				t.Errorf("the task has %d bytes", size)
			}
		})
	}
}

func TestAGroupedErrorIsFixedOnlyIfTheReviewAgrees(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{Users: 9})
	w.addBug("tax", sentry.Issue{})
	w.sentry.Add("shop", sentry.Issue{Title: "the receipt shows nonsense"})
	w.setScript(script{
		triage: always(model.Triage{Chosen: "SHOP-1", SameCause: []string{"SHOP-2", "SHOP-3"}}.Reply()),
		covers: always(model.Covers("shop-3", "SHOP-9")),
	})
	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-1 ready").Summary, "same cause: SHOP-3", "alike, but left open: SHOP-2")
	for _, role := range []string{"", "review", "covers"} {
		expect.Text(t, w.requests(role)[0].Task, "tax is wrong", "lib/tax.sh:1", "the receipt shows nonsense")
	}
	expect.Equal(t, "what a merge closes", fmt.Sprint(w.gitlab.MergeRequests(shopPath)[0].Closes), "[#1 SHOP-1 SHOP-3]")

	w.setScript(script{})
	wantOutcomes(t, w.run(), "SHOP-2 ready")
}

func TestTheFixerCanRunItsTestOnTheOldCode(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: rounds(writeTest("total").And(writeFix("total"), model.Shell("git stash"),
		model.Function("run_without_fix", `{"command": "sh tests/total_test.sh"}`), model.Shell("cat lib/total.sh")))})
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	outputs := w.requests("")[1].Outputs
	expect.Text(t, outputs[2].Text(), "Refused", "run_without_fix")
	expect.Equal(t, "the run on the old code", outputs[3].Text(), "WrongAnswer: total is wrong\n[exit 1]")
	expect.Text(t, outputs[4].Text(), "echo right")
}

func TestARevisionIsGivenTheFirstDiagnosis(t *testing.T) {
	t.Parallel()
	for lost, want := range map[bool]string{false: "It said wrong.\n\nThe function said the wrong word.", true: "It said wrong."} {
		w := newWorld(t)
		w.addBug("total", sentry.Issue{})
		w.run()
		must.Get(w.gitlab.Review(shopPath, 1, maintainer(), gitlab.Remark{Body: "What was the cause?"}))
		if lost {
			w.loseData()
		}
		w.setScript(script{fix: always(model.Say("[1] The word."))})
		w.run()
		fixer := w.requests("")
		expect.Text(t, fixer[len(fixer)-1].Task, "<diagnosis>\n"+want+"\n</diagnosis>")
	}
}
