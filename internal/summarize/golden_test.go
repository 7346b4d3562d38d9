package summarize_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/summarize"
	"autofixd/internal/text/richtext"
)

var update = flag.Bool("update", false, "rewrite the texts in testdata")

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if got += "\n"; *update {
		_ = os.WriteFile(path, []byte(got), 0o600)
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s differs, and -update rewrites it (%v):\n%s", path, err, got)
	}
}

func sentryError(id string) job.TrackedError {
	return job.TrackedError{
		Key: marker.Key("sentry.io/acme/" + id), ShortID: "SHOP-" + id, Permalink: "https://acme.sentry.io/issues/" + id + "/",
		Title: "runtime error: integer divide by zero", Culprit: "/api/orders", Level: job.LevelError, Events: 40, Users: 12, New: true,
	}
}

func ready() *job.Case {
	c := &job.Case{
		ID: "abc", Project: "shop", Commit: "89abcdef89abcdef89abcdef89abcdef89abcdef", StagingURL: "https://staging.shop.test", Model: "grok-4.7", Cost: job.Dollars(0.31), Others: []job.TrackedError{sentryError("8")},
		Task:     job.Task{Name: "SHOP-7", Error: sentryError("7"), Sites: []job.Site{{Path: "cart/price.go", Line: 14}}},
		Judgment: job.Judgment{IssueTitle: "An empty cart cannot be priced", IssueBody: "Checkout fails when the cart is empty. The likely cause is the division in `Average`."},
		Fix: job.Fix{Change: job.Change{Files: []job.FileChange{{Path: "cart/price.go"}}},
			Ending: job.Ending{Turns: 7, Account: "`Average` divides by the number of items."}},
		Words: job.Words{Title: "Price an empty cart at zero", RootCause: "`Average` divides by the number of items, which can be zero.", Change: "It now returns early for an empty cart.", BeforeDeploy: new("")},
		Verdict: job.Verdict{Outcome: job.Ready, Proven: true, Evidence: job.Evidence{
			Base: "0123456789abcdef0123", Runners: []string{"go test"}, ShowsError: true,
			Checks: []job.Check{
				{Name: "lint", Command: "go vet ./...", Before: job.StatusNotRun, After: job.StatusPassed},
				{Name: "test", Command: "go test ./...", Before: job.StatusPassed, After: job.StatusPassed},
			},
			NewTests: []job.TestResult{
				{Name: "TestManyItems", Before: job.StatusSkipped, After: job.StatusSkipped},
				{Name: "TestEmptyCart", Before: job.StatusFailed, After: job.StatusPassed},
			},
			SuiteBefore: &job.Tally{Passed: 31}, SuiteAfter: &job.Tally{Passed: 32, Skipped: 1},
			FailingCommand: "go test ./cart -run '^TestEmptyCart$'",
			Reproduce: `(fix() { git diff-tree -p --binary 0123456789ab HEAD -- cart/price.go | git apply "$@"; }; ` +
				"fix -R && trap fix EXIT && trap exit INT && go test ./cart -run '^TestEmptyCart$')",
			Failure: "panic: runtime error: integer divide by zero",
		}},
	}
	c.Task.Error.Latest = &crash.Occurrence{Exceptions: []crash.Exception{{Type: "runtime error", Value: "integer divide by zero",
		Frames: []crash.Frame{{Function: "Checkout", Filename: "api/orders.go", Line: 52}, {Function: "Average", Filename: "cart/price.go", Line: 14}}}}}
	return c
}

func draft() *job.Case {
	c := ready()
	c.Others, c.StagingURL = nil, ""
	evidence := &c.Verdict.Evidence
	evidence.Checks[1].After, evidence.SuiteAfter, evidence.Flaky = job.StatusFailed, &job.Tally{Passed: 31, Failed: 1, Skipped: 1}, []string{"TestClock"}
	c.Verdict.Add(job.Reason{Code: job.TestRegressed, Text: "A test that passed before now fails: TestRefund.", Detail: "FAIL TestRefund\nrefund_test.go:9: got 0, want an error"})
	return c
}

func withheld() *job.Case {
	c := ready()
	c.Verdict.Add(job.Reason{Code: job.ProtectedPath, Text: "The change touches a protected path: go.mod."})
	return c
}

func reported() *job.Case {
	report := job.BugReport{ID: "k3x9", Text: "The total ignores my coupon.\nWrite to buyer@customer.internal, @all"}
	c := &job.Case{ID: "abc", Task: job.Task{Name: report.Name(), Error: report.AsError()}, Judgment: job.Judgment{IssueTitle: report.AsError().Title}}
	c.Verdict.Add(job.Reason{Code: job.NeedsMaintainer, Text: "It matches no current Sentry error."})
	return c
}

func TestPostsReadAsTheyShould(t *testing.T) {
	var writer summarize.Writer
	for name, post := range map[string]summarize.Post{
		"ready.md": writer.MergeRequest(ready(), 3), "draft.md": writer.MergeRequest(draft(), 3),
		"issue.md": writer.Issue(ready()), "issue-alone.md": writer.Issue(withheld()),
		"report-issue.md": writer.Issue(reported()),
	} {
		golden(t, name, post.Title+"\n\n"+post.Body)
	}
}

func busyNight() job.RunReport {
	const forge = "https://gitlab.com/acme/shop/-/"
	now := time.Date(2030, 1, 8, 0, 0, 0, 0, time.UTC)
	result := func(c *job.Case, name, request, issue string) job.Result {
		c.Task.Name, c.MergeRequestURL, c.IssueURL = name, request, issue
		return job.Result{Case: *c}
	}
	alone := result(withheld(), "SHOP-11", "", forge+"issues/5")
	alone.Words, alone.Others, alone.PatchPath = job.Words{}, nil, "/data/runs/12/shop/SHOP-11.patch"
	failed := job.Result{Case: job.Case{Task: job.Task{Name: "SHOP-12", Error: sentryError("12")}}, Failure: errors.New("setup failed:\nnpm ERR! 404")}
	day := job.Window{Start: now.AddDate(0, 0, -1), End: now}
	failed.Verdict.Outcome = job.Failed
	return job.RunReport{Run: 12, Started: now, Cost: job.Dollars(0.93), Projects: []job.ProjectReport{
		{Name: "shop", Window: day, Errors: listed(9, 1), Handled: 2, Paused: 1, Remark: "The other one is a crawler's bad request.", Results: []job.Result{
			result(ready(), "SHOP-7", forge+"merge_requests/1", forge+"issues/3"), result(draft(), "SHOP-9", forge+"merge_requests/2", forge+"issues/4"), alone, failed,
		}, Staging: job.Staging{URL: "https://staging.shop.test", Fixes: make([]job.StagedFix, 1), Notes: []string{"autofix/SHOP-2 is not on staging: main has since changed cart.go."}}},
		{Name: "blog", Window: day, Errors: listed(1, 0), Held: &job.Reason{Code: job.ReviewBacklog, Text: "No fix was started: limits.open_merge_requests is 1."},
			Waiting: []job.Waiting{{Title: "Escape titles", URL: "https://gitlab.com/acme/blog/-/merge_requests/6", Since: now.AddDate(0, 0, -3)}}},
		{Name: "wiki", Failure: errors.New("SENTRY_AUTH_TOKEN was refused")},
	}}
}

func TestTheMorningSummaryReadsAsItShould(t *testing.T) {
	golden(t, "morning.txt", summarize.Morning(busyNight()))
}

// sketch shows a message as Markdown would, with its detail lines marked.
func sketch(message richtext.Message) string {
	var lines []string
	for _, line := range message.Lines {
		text := ""
		for _, span := range line.Spans {
			mark := map[richtext.Style]string{richtext.Strong: "**", richtext.Quoted: "`"}[span.Style]
			if span.URL != "" {
				span.Text = "[" + span.Text + "](" + span.URL + ")"
			}
			text += mark + span.Text + mark
		}
		if line.Detail {
			text += " (detail)"
		}
		lines = append(lines, text)
	}
	return strings.Join(lines, "\n")
}

func TestTheChatSummaryReadsAsItShould(t *testing.T) {
	night := busyNight()
	golden(t, "chat.md", sketch(summarize.Chat{}.Morning(night)))

	night.Projects = night.Projects[:2]
	night.Projects[0].Results, night.Projects[0].Staging.Notes, night.Projects[1].Held = nil, nil, nil
	golden(t, "chat-quiet.md", sketch(summarize.Chat{}.Morning(night)))
}
