package main

import (
	"fmt"
	"strings"
	"testing"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestADeclinedFixIsNeverProposedAgainUnlessForced(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.run()
	must.Do(w.gitlab.RelabelIssue(shopPath, 1, "billing"))
	must.Do(w.gitlab.CloseMergeRequest(shopPath, 1))
	theirs := w.commit("autofix/SHOP-1", map[string]string{"lib/total.sh": "# by hand\n"})
	w.sentry.Add("shop", sentry.Issue{Event: bugEvent("total", " on another page")})
	w.loseData()

	expect.Text(t, wantOutcomes(t, w.run(), "").Summary, "2 already handled")
	wantOutcomes(t, w.run("--issue", "SHOP-1"), "SHOP-1 skipped declined")
	wantOutcomes(t, w.run("--issue", "SHOP-2"), "SHOP-2 skipped declined")
	forced := wantOutcomes(t, w.run("--issue", "SHOP-1", "--force"), "SHOP-1 ready")

	expect.Equal(t, "the new branch", forced.Attempts[0].Branch, "autofix/SHOP-1-2")
	w.wantOpened(opened{issues: 1, branches: 2, mergeRequests: 2})
	expect.Equal(t, "the person's branch", must.Get(w.gitlab.Branches(shopPath))["autofix/SHOP-1"], theirs)
	expect.Equal(t, "the person's labels", fmt.Sprint(w.gitlab.Issues(shopPath)[0].Labels), "[billing]")
}

func TestAForcedDiagnosisIsAddedToTheOpenIssue(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: always(model.Say("The first thought."))})
	w.run()
	w.setScript(script{fix: always(model.Say("The second thought."))})
	wantOutcomes(t, w.run("--issue", "SHOP-1", "--force"), "SHOP-1 issue_only empty_diff")

	w.wantOpened(opened{issues: 1})
	issue := w.gitlab.Issues(shopPath)[0]
	expect.Text(t, issue.Description, "The first thought.")
	expect.Text(t, issue.Notes[0].Body, "The second thought.")
}

func TestABranchThatAppearsDuringTheFixIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	first := w.commit("autofix/SHOP-1", map[string]string{"mine.txt": "before"})
	w.setScript(script{review: func(model.Request) model.Reply {
		w.commit("autofix/SHOP-1-2", map[string]string{"mine.txt": "meanwhile"})
		return model.Review("fixes_cause", "It does.")
	}})

	expect.Equal(t, "the branch", wantOutcomes(t, w.run(), "SHOP-1 ready").Attempts[0].Branch, "autofix/SHOP-1-3")

	expect.Equal(t, "the first branch", must.Get(w.gitlab.Branches(shopPath))["autofix/SHOP-1"], first)
	expect.Equal(t, "the second branch", gitOutput(w.repo, "show", "autofix/SHOP-1-2:mine.txt"), "meanwhile")
}

func TestNoFixStartsWhileReviewsWait(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{Users: 2})
	w.addBug("tax", sentry.Issue{Users: 1})
	w.configure("limits: {open_merge_requests: 1}", "")
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	must.Do(w.gitlab.Assign(shopPath, 1, []string{"maintainer"}, nil))
	calls := len(w.model.Requests())

	expect.Text(t, wantOutcomes(t, w.run(), "").Summary, "limits.open_merge_requests is 1", "/merge_requests/1 has waited 0 days for maintainer")
	wantOutcomes(t, w.run("--issue", "SHOP-2"), "SHOP-2 skipped open_merge_requests")
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)

	must.Do(w.gitlab.Merge(shopPath, 1))
	wantOutcomes(t, w.run(), "SHOP-2 ready")
}

func TestErrorsWithOneCauseShareAnIssueAndAMergeRequest(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{Users: 9})
	w.sentry.Add("shop", sentry.Issue{Event: bugEvent("total", " in the basket")})
	w.sentry.Add("shop", sentry.Issue{Title: "the receipt shows nonsense"})
	w.setScript(script{triage: always(model.Triage{Chosen: "SHOP-1", SameCause: []string{"SHOP-3", "OTHER-1"}}.Reply())})

	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-1 ready").Summary, "same cause: SHOP-2, SHOP-3")

	request := w.gitlab.MergeRequests(shopPath)[0]
	expect.Equal(t, "what a merge closes", fmt.Sprint(request.Closes), "[#1 SHOP-1 SHOP-2 SHOP-3]")
	expect.Equal(t, "the last line", request.Description[strings.LastIndex(request.Description, "\n"):], "\nFixes SHOP-1")

	w.sentry.Add("shop", sentry.Issue{Event: bugEvent("total", " a day later")})
	w.loseData()
	expect.Text(t, wantOutcomes(t, w.run(), "").Summary, "4 already handled")
	wantOutcomes(t, w.run("--issue", "SHOP-4"), "SHOP-4 skipped same_cause")
	w.wantOpened(opened{1, 1, 1})
}

func TestEarlierWorkIsFoundAfterARenameANewTokenAndALostDataFolder(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.run()
	w.sentry.RenameProject("shop", "store")
	w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: store}", w.sentryURL))
	w.gitlab.RotateBot("a-second-forge-token")
	w.unset("GITLAB_TOKEN")
	w.env = append(w.env, "GITLAB_TOKEN=a-second-forge-token")
	w.loseData()

	wantOutcomes(t, w.run("--issue", "STORE-1"), "STORE-1 skipped already_handled")
}

func TestAStrangersMarkerHandlesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bug := w.addBug("total", sentry.Issue{})
	marker := fmt.Sprintf("<!-- autofixd:%s/acme/%s -->", strings.TrimPrefix(w.sentryURL, "http://"), bug.ID)
	must.Get(w.gitlab.OpenIssue(shopPath, gitlab.Person{Username: "stranger"}, "Nothing to see", marker, "autofix"))

	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Text(t, w.gitlab.Issues(shopPath)[1].Description, marker)
}

func TestCISkipMarksOnlyTheCommit(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("", "ci: skip")
	w.run()
	hazards := w.gitlab.Hazards()
	if len(hazards) != 1 || hazards[0].Kind != gitlab.SkipCI {
		t.Errorf("GitLab would act on %+v, want one skipped pipeline", hazards)
	}
}
