package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/state"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const (
	goneNote    = "**Confirmed gone.**"
	backNote    = "**The error came back.**"
	unknownNote = "from a release that cannot be told"
)

func TestANightNamesAMergedFixUntilItsErrorIsGone(t *testing.T) {
	w := newFixedWorld(t)
	w.merge()
	expect.Text(t, w.runAt(w.clock).Summary, "Merged, and too soon to call its error gone: http")
	w.clock.pass(8 * day)
	expect.NoText(t, w.runAt(w.clock).Summary, "too soon", "Still waiting")
}

func TestAnErrorThatStaysAwayIsConfirmedOnceAndStillNoticedLater(t *testing.T) {
	w := newFixedWorld(t)
	w.merge()
	w.happen(w.before)
	w.clock.pass(7*day - 30*time.Minute)
	expect.Text(t, w.followUp(), "Nothing new")
	w.clock.pass(time.Hour)
	w.followUp("--dry-run")
	w.wantIssue(gitlab.Closed)

	expect.Text(t, w.followUp(), "Gone     Return the right word")
	expect.Text(t, w.wantIssue(gitlab.Closed, goneNote), "for 7 days")
	expect.Equal(t, "requests once it is confirmed", w.sentryRequests(func() { w.followUp() }), 0)
	expect.Equal(t, "confirmed gone", w.stats().Total.ConfirmedGone, 1)
	w.loseData()
	expect.Text(t, w.followUp(), "Nothing new")

	w.clock.pass(365 * day)
	w.loseData()
	expect.Equal(t, "requests for an old merge", w.sentryRequests(func() { w.followUp() }), 0)
	w.happen(w.tip())
	w.setScript(script{triage: always(model.Triage{}.Reply())})
	expect.Text(t, w.runAt(w.clock).Summary, "Back     Return the right word")
	w.wantIssue(gitlab.Opened, goneNote, backNote)
}

func TestAnErrorThatComesBackReopensItsIssueAndGetsAnInformedAttempt(t *testing.T) {
	w := newFixedWorld(t)
	// A revision of this fix carries the same line as the next fix will, and must not be taken for it.
	w.addCommitAgain("autofix/SHOP-1")
	w.merge()
	w.happen("shop@1.4.0+" + w.tip()[:9])
	// The newest event, from a server that was not yet updated, must not hide it.
	w.happen(w.before)
	w.followUp("--dry-run")
	w.wantIssue(gitlab.Closed)

	expect.Text(t, w.followUp(), "Back     Return the right word", "came back from a release that holds this fix")
	expect.Text(t, w.wantIssue(gitlab.Opened, backNote), "shop@1.4.0")
	expect.Text(t, w.followUp(), "Nothing new")
	posts := w.discord.WebhookMessages(w.hook)
	expect.Equal(t, "posts to chat", len(posts), 2)
	expect.Text(t, posts[len(posts)-1].Text(), "1 came back", "/issues/1")

	w.setScript(script{fix: rounds(
		model.WriteFile("tests/empty_test.sh", ". lib/total.sh\n[ \"$(total '')\" = none ] || { echo 'WrongAnswer: total is wrong'; exit 1; }\n").And(
			model.WriteFile("lib/total.sh", "total() { if [ $# = 1 ]; then echo none; else echo right; fi; }\n")))})
	w.clock.pass(time.Hour)
	second := wantOutcomes(t, w.runAt(w.clock), "SHOP-1 ready").Attempts[0]
	expect.Equal(t, "the branch", second.Branch, "autofix/SHOP-1-2")
	expect.Equal(t, "issues", w.opened().issues, 1)
	requests := w.gitlab.MergeRequests(shopPath)
	expect.Text(t, requests[1].Description, "/merge_requests/1) was merged, and the error came back")
	fixes := w.requests("")
	// Its event is the one that got past the fix.
	expect.Text(t, fixes[len(fixes)-1].Task, "is wrong in event 1", "it was not enough", "<earlier-fix>", "-total() { echo wrong; }\n+total() { echo right; }")
	wantOutcomes(t, w.runAt(w.clock), "")

	firstFix := w.tip()
	must.Do(w.gitlab.Merge(shopPath, 2))
	w.happen(firstFix)
	w.followUp()
	w.wantIssue(gitlab.Closed, backNote)

	w.clock.pass(100 * day)
	w.followUp()
	total := w.stats().Total
	expect.Equal(t, "ready, merged and came back, with the runs pruned", fmt.Sprint(total.Outcomes.Ready, total.Merged, total.CameBack), "2 2 1")
}

func TestAReopenedIssueSurvivesAKillAndAPersonMayCloseIt(t *testing.T) {
	w := newFixedWorld(t)
	must.Do(w.gitlab.Squash(shopPath, 1))
	w.gitNow(w.repo, "tag", "-am", "Release", "v2.0.0", "main")
	w.happen("shop@2.0.0")
	for _, write := range []string{http.MethodPut, http.MethodPost} {
		ctx, kill := context.WithCancel(t.Context())
		w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method == write && strings.Contains(r.URL.Path, "/issues/1") {
				kill()
			}
			next.ServeHTTP(rw, r)
		})
		w.execAt(ctx, w.clock.now, "run", "--follow-up")
		kill()
	}
	w.setInterceptor(nil)
	eventually(t, "the note has landed", func() bool { return len(w.gitlab.Issues(shopPath)[0].Notes) > 0 })
	w.wantIssue(gitlab.Opened, backNote)

	must.Do(w.gitlab.CloseIssue(shopPath, 1))
	for range 2 {
		w.happen("shop@2.0.0")
		wantOutcomes(t, w.runAt(w.clock), "")
		w.wantIssue(gitlab.Closed, backNote)
		w.loseData()
	}
}

func TestAnUnknownReleaseIsSaidOnceAndTroubleStopsNothing(t *testing.T) {
	w := newFixedWorld(t)
	w.merge()
	w.happen("main")
	expect.Text(t, w.followUp(), "Unsure", "cannot be told")
	w.happen("")
	w.loseData()
	expect.Text(t, w.followUp(), "Nothing new")
	w.wantIssue(gitlab.Closed, unknownNote)

	w.clock.pass(7 * day)
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, w.bug.ID+"/events") {
			http.Error(rw, "down", http.StatusBadGateway)
			return
		}
		next.ServeHTTP(rw, r)
	})
	w.addBug("tax", sentry.Issue{})
	expect.Text(t, wantOutcomes(t, w.runAt(w.clock), "SHOP-2 ready").Summary, "Not every merged fix could be followed")
	w.wantIssue(gitlab.Closed, unknownNote)

	w.setInterceptor(nil)
	expect.Text(t, w.followUp(), "Gone")
	for range 2 {
		w.happen("")
		wantOutcomes(t, w.runAt(w.clock), "")
		w.wantIssue(gitlab.Closed, unknownNote, goneNote, "**No longer gone.**")
		w.loseData()
	}
}

func TestOnlyItsEnvironmentCountsAndALastCommitTellsTheRelease(t *testing.T) {
	w := newFixedWorld(t)
	inEnvironment := func(name string) {
		w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: shop, environment: %s}", w.sentryURL, name))
	}
	w.merge()
	w.clock.pass(7 * day)
	w.happenAs(w.tip(), sentry.Issue{Environment: "staging"})
	inEnvironment("prod")
	expect.Text(t, w.followUp(), `never seen the environment "prod"`)
	w.wantIssue(gitlab.Closed)
	inEnvironment("production")
	w.followUp()
	expect.Text(t, w.wantIssue(gitlab.Closed, goneNote), "in `production`")

	w.happenAs("autumn", sentry.Issue{LastCommit: w.tip(), Ref: "main"})
	w.setScript(script{triage: always(model.Triage{}.Reply())})
	w.runAt(w.clock)
	w.wantIssue(gitlab.Opened, goneNote, backNote)
}

func TestOnGlitchTipNeitherAHiddenNorADeletedErrorIsGone(t *testing.T) {
	w := newFixedWorld(t, func(w *fixedWorld) {
		w.sentry = sentry.NewGlitchTip("acme", sentryToken)
		w.sentry.SetClock(w.clock.now)
		w.sentry.Add("shop", sentry.Issue{Event: bugEvent("total", "")})
		w.configure("", fmt.Sprintf("sentry: {url: %q, org: acme, project: shop, environment: production, kind: glitchtip}", w.serve(w.sentry)))
	})
	w.merge()
	w.clock.pass(7 * day)
	w.happenAs(w.tip(), sentry.Issue{Environment: "staging"})
	expect.Text(t, w.followUp(), "Nothing new")

	w.sentry.Delete(w.bug.ID)
	expect.Text(t, w.followUp(), "Unsure", "no longer has the error")
	expect.Equal(t, "requests afterwards", w.sentryRequests(func() { w.followUp() }), 0)
	w.loseData()
	expect.Text(t, w.followUp(), "Nothing new")
	w.wantIssue(gitlab.Closed, "**Cannot be confirmed.**")
}

func TestAnyErrorOfAFixReopensAndAPublicIssueGetsNothingOfTheEvent(t *testing.T) {
	var other sentry.Issue
	w := newFixedWorld(t, func(w *fixedWorld) {
		must.Do(w.gitlab.SetFeatures(shopPath, gitlab.Features{Public: true}))
		other = w.sentry.Add("shop", sentry.Issue{Event: bugEvent("total", " too")})
	})
	w.merge()
	w.bug = other
	w.happen("private-name@" + w.tip())
	w.followUp()
	note := w.wantIssue(gitlab.Opened, backNote)
	expect.Text(t, note, "/issues/"+other.ID)
	expect.NoText(t, note, "private-name", "is wrong", "2030")
}

func TestTheLocalForgeFindsAPickedFixByItsMessage(t *testing.T) {
	w := newFixedWorld(t, func(w *fixedWorld) { w.configure("confirm_after: 2d", "repo: "+w.repo+"\nforge: local") })
	team := t.TempDir()
	gitOutput(team, "clone", w.repo, ".")
	w.gitNow(team, "cherry-pick", "origin/autofix/SHOP-1")
	gitOutput(team, "push", "origin", "HEAD:main")
	store := must.Get(state.Open(t.Context(), w.path("data"), w.clock.now))
	defer store.Close()
	cases := must.Get(store.Cases(t.Context(), "shop"))
	issue := cases[0].IssueURL
	for path, state := range map[string]string{issue: "closed", cases[0].MergeRequestURL: "merged"} {
		must.Do(os.WriteFile(path, []byte(strings.Replace(readFile(path), "state: opened", "state: "+state, 1)), 0o600))
	}
	w.followUp()
	w.happen(w.before)
	expect.Text(t, w.followUp(), "Nothing new")
	w.clock.pass(2 * day)
	expect.Text(t, w.followUp(), "Gone")

	w.happen(w.tip())
	w.setScript(script{triage: always(model.Triage{}.Reply())})
	expect.Text(t, w.runAt(w.clock).Summary, "Back")
	expect.Text(t, readFile(issue), "state: opened")
}
