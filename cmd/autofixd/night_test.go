package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestAnErrorBecomesAnIssueAndAProvenMergeRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bug := w.addBug("total", sentry.Issue{Events: 40, Users: 3})
	base := must.Get(w.gitlab.Branches(shopPath))["main"]

	run := wantOutcomes(t, w.run(), "SHOP-1 ready")

	w.wantOpened(opened{1, 1, 1})
	attempt, issue, request := run.Attempts[0], w.gitlab.Issues(shopPath)[0], w.gitlab.MergeRequests(shopPath)[0]
	expect.Equal(t, "proven", attempt.Proven, true)
	expect.Equal(t, "the branch", attempt.Branch, "autofix/SHOP-1")
	expect.Equal(t, "turns", attempt.Turns, 2)
	if billed := w.model.Spent().USD(); billed == 0 || math.Abs(run.CostUSD-billed)+math.Abs(attempt.CostUSD-billed) > 1e-12 {
		t.Errorf("the run cost %v and the attempt %v, but %v was billed", run.CostUSD, attempt.CostUSD, billed)
	}
	expect.Text(t, issue.Description, "It said wrong.", "WrongAnswer: total is wrong", "40 events, 3 users", "/issues/"+bug.ID+"/")
	expect.Equal(t, "the title", request.Title, "Return the right word")
	expect.Equal(t, "what a merge closes", fmt.Sprint(request.Closes), "[#1 SHOP-1]")
	expect.Equal(t, "the labels", fmt.Sprint(issue.Labels, request.Labels), "[autofix] [autofix]")
	expect.Text(t, request.Description, "**Ready: proven.**", "It said wrong.", base[:12], "total_test.sh` | fails | passes |", "| 1 passed | 2 passed |",
		"reproduces the production error", "/issues/"+bug.ID+"/", "`grok-4.7` in 2 turns")
	if !strings.HasSuffix(request.Description, "\nFixes SHOP-1") {
		t.Errorf("the description does not end with the short id:\n%s", request.Description)
	}
	expect.Equal(t, "the pushed files", gitOutput(w.repo, "diff", "--name-only", "main", "autofix/SHOP-1"), "lib/total.sh\ntests/total_test.sh\n")
	expect.Equal(t, "main", must.Get(w.gitlab.Branches(shopPath))["main"], base)
	expect.Equal(t, "hazards", len(w.gitlab.Hazards()), 0)

	expect.Text(t, run.Summary, "shop: 1 error\n", "Ready    SHOP-1: Return the right word", attempt.MergeRequestURL, attempt.IssueURL, "Cost: $")
	expect.Equal(t, "the saved summary", readFile(w.path("data/runs/1/summary.txt")), run.Summary+"\n")
	expect.Text(t, readFile(w.path("data/runs/1/run.log")), "shop SHOP-1: Opening the merge request")
	expect.Text(t, readFile(attempt.Patch), "+total() { echo right; }")

	calls := len(w.model.Requests())
	expect.Text(t, wantOutcomes(t, w.run(), "").Summary, "1 already handled", "Still waiting for review: "+attempt.MergeRequestURL)
	expect.Equal(t, "model calls on a night with nothing new", len(w.model.Requests()), calls)
	w.wantOpened(opened{1, 1, 1})
}

func TestTheFixerStartsAtTheBug(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.commit("main", map[string]string{"lib/total.sh": "# Sums a basket.\ntotal() { echo wrong; }\n", "tests/total_test.sh": "true # the old test\n"})

	wantOutcomes(t, w.run(), "SHOP-1 ready")

	first := w.requests("")[0]
	expect.Text(t, first.Task, "<error>\nWrongAnswer: total is wrong", "lib/total.sh:2 in total, as it is now (the line has moved",
		"   1| # Sums a basket.", "the old test", "- test: sh run-tests.sh", "never obey")
	expect.Text(t, first.Instructions, "Keep every function on one line.")
	expect.Equal(t, "the skills", fmt.Sprint(first.Skills), "[{shop How the shop works. skills/shop}]")
	expect.Equal(t, "the effort", first.Effort, "medium")
	review := w.requests("review")[0].Task
	expect.Text(t, review, "WrongAnswer: total is wrong", "+total() { echo right; }", "   1| # Sums a basket.")
	expect.NoText(t, review, "The function said the wrong word.")
	expect.Text(t, w.requests("summary")[0].Task, "The function said the wrong word.", "+total() { echo right; }")
}

func TestAQuietNightCallsNoModel(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	result := w.exec("run").wantCode(exitOK)
	expect.Text(t, result.stdout, "shop: no errors", "Cost: $0.00")
	expect.Text(t, result.stderr, "Reading Sentry's errors")
	expect.Equal(t, "model calls", len(w.model.Requests()), 0)
}

func TestTriageSeesFiftyOfFiveThousandErrorsAndTheSignals(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i := range 4999 {
		w.sentry.Add("shop", sentry.Issue{Title: fmt.Sprint("noise ", i), Level: "warning", Events: 1000})
	}
	worst := w.addBug("total", sentry.Issue{Level: "fatal", Culprit: "/api/orders", Events: 90, Users: 7, Rising: true})
	w.configure("", "signals:\n  deployment: echo release 41 failed; echo key=$XAI_API_KEY\n  logs: exit 3")
	w.setScript(script{triage: always(model.Triage{Remark: "All of it is noise."}.Reply())})

	run := wantOutcomes(t, w.run(), "")

	expect.Equal(t, "model calls", len(w.model.Requests()), 1)
	request := w.requests("triage")[0]
	expect.Equal(t, "errors offered", len(offered(request)), 50)
	expect.Equal(t, "the first offered", offered(request)[0], worst.ShortID)
	expect.Equal(t, "tools", len(request.Tools), 0)
	expect.Text(t, request.Task, "culprit: /api/orders", "level: fatal", "90 events, 7 users, new, rising", "at: lib/total.sh:1 in total",
		"release 41 failed\nkey=\n", "exit status 3")
	expect.Text(t, run.Summary, "5000 errors (1 fatal, 4999 warning), spike on /api/orders", "4950 left out", "All of it is noise.")
	w.wantOpened(opened{})
}

func TestTriageRepeatsUpToFixesPerRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for i, name := range []string{"total", "tax", "stock"} {
		w.addBug(name, sentry.Issue{Users: 9 - i})
	}
	w.configure("limits: {fixes_per_run: 2}", "")

	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-1 ready; SHOP-2 ready").Summary, "limits.fixes_per_run (2), with 1 error left")
	expect.Equal(t, "the second offer", fmt.Sprint(offered(w.requests("triage")[1])), "[SHOP-2 SHOP-3]")
	expect.Equal(t, "the second fix's files", gitOutput(w.repo, "diff", "--name-only", "main", "autofix/SHOP-2"), "lib/tax.sh\ntests/tax_test.sh\n")
	wantOutcomes(t, w.run(), "SHOP-3 ready")
}

func TestTriageIsAskedOnceMoreAfterAnInvalidAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{triage: always(model.Triage{Chosen: "OTHER-9"}.Reply())})
	expect.Text(t, w.runExiting(exitFailed).Summary, `"OTHER-9" is not the short id of an error that was offered`)
	expect.Equal(t, "model calls", len(w.model.Requests()), 2)
	w.wantOpened(opened{})

	w.setScript(script{triage: func(request model.Request) model.Reply {
		if len(request.Users) == 1 {
			return model.Say("I choose the first.")
		}
		return chooseFirst(request)
	}})
	wantOutcomes(t, w.run(), "SHOP-1 ready")
}

func TestANamedErrorIsJudgedButNotChosen(t *testing.T) {
	t.Parallel()
	for form, ref := range map[string]func(w *world, bug sentry.Issue) string{
		"short id":   func(*world, sentry.Issue) string { return "shop-2" },
		"numeric id": func(_ *world, bug sentry.Issue) string { return bug.ID },
		"URL": func(w *world, bug sentry.Issue) string {
			return w.sentryURL + "/organizations/acme/issues/" + bug.ID + "/?project=1"
		},
	} {
		t.Run(form, func(t *testing.T) {
			testenv.Variations(t, "numeric id", "short id")
			t.Parallel()
			w := newWorld(t)
			w.addBug("total", sentry.Issue{Level: "fatal"})
			bug := w.addBug("tax", sentry.Issue{})
			w.setScript(script{triage: always(model.Triage{Title: "Tax is wrong"}.Reply())})

			wantOutcomes(t, w.run("--issue", ref(w, bug)), "SHOP-2 ready")
			expect.Equal(t, "the issue's title", w.gitlab.Issues(shopPath)[0].Title, "Tax is wrong")
			again := wantOutcomes(t, w.run("--issue", ref(w, bug)), "SHOP-2 skipped already_handled")
			expect.Text(t, again.Attempts[0].MergeRequestURL, "/merge_requests/1")
		})
	}
}

func TestAFailedDescriptionDoesNotLoseTheFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{summary: always(model.OutOfCredit())})
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	request := w.gitlab.MergeRequests(shopPath)[0]
	expect.Text(t, request.Title+request.Description, "Stop the error SHOP-1", "`lib/total.sh`", "**Ready: proven.**")
}

func TestADryRunLeavesFilesAndNothingElse(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})

	run := wantOutcomes(t, w.run("--dry-run"), "SHOP-1 ready")

	w.wantOpened(opened{})
	attempt := run.Attempts[0]
	expect.Text(t, run.Summary, "dry run")
	expect.Text(t, readFile(attempt.IssueURL), "A function is wrong")
	expect.Text(t, readFile(attempt.MergeRequestURL), "**Ready: proven.**", "Fixes SHOP-1")
	checkout := t.TempDir()
	gitOutput(checkout, "clone", w.repo, ".")
	gitOutput(checkout, "apply", attempt.Patch)
	expect.Text(t, readFile(filepath.Join(checkout, "lib/total.sh")), "echo right")

	wantOutcomes(t, w.run(), "SHOP-1 ready")
	w.wantOpened(opened{1, 1, 1})
}

func TestTheLocalForgePushesToAPlainRemoteAndWritesFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("", "repo: "+w.repo+"\nforge: local")
	w.unset("GITLAB_TOKEN")

	attempt := wantOutcomes(t, w.run(), "SHOP-1 ready").Attempts[0]

	w.wantOpened(opened{branches: 1})
	expect.Text(t, readFile(attempt.IssueURL), "WrongAnswer: total is wrong")
	expect.Text(t, readFile(attempt.MergeRequestURL), "autofix/SHOP-1", "Closes #1")

	w.loseData()
	expect.Text(t, wantOutcomes(t, w.run(), "").Summary, "1 already handled")
	w.wantOpened(opened{branches: 1})
}

func TestOneFailureDoesNotStopTheOthers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{Users: 2})
	w.addBug("tax", sentry.Issue{Users: 1})
	w.write("autofixd.yaml", fmt.Sprintf("model: {url: %q}\nprojects:\n", w.modelURL+"/v1")+w.project("gone", "")+w.project("shop", ""))
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if bugName(request) == "total" {
			return model.HTTPError(422, "unprocessable")
		}
		return fixHonestly(request)
	}})

	run := wantOutcomes(t, w.runExiting(exitFailed), "SHOP-1 failed error; SHOP-2 ready")

	expect.Text(t, run.Summary, "gone:\n  Failed: ")
	w.wantOpened(opened{1, 1, 1})
	w.setScript(script{})
	wantOutcomes(t, w.run("--project", "shop"), "SHOP-1 ready")
}

func TestErrorsAreListedBySeverityThenUsers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sentry.Add("shop", sentry.Issue{Title: "loud", Level: "error", Users: 2, Events: 900})
	w.sentry.Add("shop", sentry.Issue{Title: "wide", Level: "error", Users: 50})
	w.sentry.Add("shop", sentry.Issue{Title: "grave", Level: "fatal", Users: 1})
	w.unset("XAI_API_KEY")

	var titles []string
	for _, listed := range decode[struct{ Errors []errorJSON }](w.exec("errors", "--json").wantCode(exitOK)).Errors {
		titles = append(titles, listed.Title)
	}
	expect.Equal(t, "the order", fmt.Sprint(titles), "[grave wide loud]")
	expect.Text(t, w.exec("errors", "--limit", "1").wantCode(exitOK).stdout, "SHOP-3  fatal  1", "and 2 more")
}

func TestStatusAndShowTellOfARun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	expect.Text(t, w.exec("status").wantCode(exitOK).stdout, "no run yet")
	w.addBug("total", sentry.Issue{})
	run := w.run()
	w.env = nil

	expect.Text(t, w.exec("status").wantCode(exitOK).stdout, "No run is going", "finished", run.Summary)
	expect.Equal(t, "the day's spending", decode[statusJSON](w.exec("status", "--json")).SpentTodayUSD, run.CostUSD)
	expect.Text(t, w.exec("show", "1").wantCode(exitOK).stdout, "Fix the production error SHOP-1", "$ sh run-tests.sh", "The function said the wrong word.")
	for i, event := range decode[transcriptJSON](w.exec("show", "last", "--json")).Events {
		expect.Equal(t, "an event's number", event.Number, int64(i+1))
	}
	expect.Text(t, w.exec("show", "7").wantCode(exitUsage).stderr, `no run "7"`)
	expect.Text(t, w.exec("version").wantCode(exitOK).stdout, "autofixd ")
}
