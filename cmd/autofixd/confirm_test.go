package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/state"
)

// fixedWorld has an open merge request for one error.
type fixedWorld struct {
	*chatWorld
	clock *clock
	bug   sentry.Issue
	hook  string
	// before is the commit that the fix was made on.
	before string
	events int
}

func newFixedWorld(t *testing.T, prepare ...func(*world)) *fixedWorld {
	t.Parallel()
	w := &fixedWorld{chatWorld: newChatWorld(t)}
	w.clock, w.hook = w.fakeClock(), w.addWebhook()
	w.bug = w.addBug("total", sentry.Issue{})
	for _, step := range prepare {
		step(w.world)
	}
	w.before = w.tip()
	wantOutcomes(t, w.runAt(w.clock), "SHOP-1 ready")
	w.clock.pass(time.Hour)
	return w
}

func (w *fixedWorld) tip() string { return must(w.gitlab.Branches(shopPath))["main"] }

func (w *fixedWorld) merge() { check(w.gitlab.Merge(shopPath, 1)) }

// happen sends the error again, an hour on, from a release.
func (w *fixedWorld) happen(release string) {
	w.clock.pass(time.Hour)
	w.events++
	event := fmt.Sprintf(`{"event_id":"%032x","release":%q,%s`, 0xe0+w.events, release, strings.SplitN(string(bugEvent("total", "")), ",", 2)[1])
	w.sentry.Add("shop", sentry.Issue{ID: w.bug.ID, Event: []byte(event)})
}

func (w *fixedWorld) followUp(args ...string) string {
	w.t.Helper()
	return decode[runJSON](w.execAt(w.t.Context(), w.clock.now, append([]string{"run", "--json", "--follow-up"}, args...)...).wantCode(exitOK)).Summary
}

func (w *fixedWorld) loseData() { check(os.RemoveAll(w.path("data"))) }

// wantIssue takes the start of each note, and returns all their text.
func (w *fixedWorld) wantIssue(state string, notes ...string) (text string) {
	w.t.Helper()
	issue := w.gitlab.Issues(shopPath)[0]
	if issue.State != state || len(issue.Notes) != len(notes) {
		w.t.Fatalf("the issue is %s with %+v, want %s with %q", issue.State, issue.Notes, state, notes)
	}
	for i, note := range issue.Notes {
		wantText(w.t, note.Body, notes[i])
		text += note.Body
	}
	return text
}

func (w *fixedWorld) sentryRequests(do func()) int {
	before := w.sentry.Requests()
	do()
	return w.sentry.Requests() - before
}

const (
	goneNote    = "**Confirmed gone.**"
	backNote    = "**The error came back.**"
	unknownNote = "from a release that cannot be told"
)

func TestAnErrorThatStaysAwayIsConfirmedOnceAndStillNoticedLater(t *testing.T) {
	w := newFixedWorld(t)
	w.merge()
	w.happen(w.before)
	w.clock.pass(7*day - 30*time.Minute)
	wantText(t, w.followUp(), "Nothing new")
	w.clock.pass(time.Hour)
	w.followUp("--dry-run")
	w.wantIssue(gitlab.Closed)

	wantText(t, w.followUp(), "Gone     Return the right word")
	wantText(t, w.wantIssue(gitlab.Closed, goneNote), "for 7 days")
	wantEqual(t, "requests once it is confirmed", w.sentryRequests(func() { w.followUp() }), 0)
	wantEqual(t, "confirmed gone", w.stats().Total.ConfirmedGone, 1)
	w.loseData()
	wantText(t, w.followUp(), "Nothing new")

	w.clock.pass(365 * day)
	w.loseData()
	wantEqual(t, "requests for an old merge", w.sentryRequests(func() { w.followUp() }), 0)
	w.happen(w.tip())
	w.setScript(script{triage: always(model.Triage{}.Reply())})
	wantText(t, w.runAt(w.clock).Summary, "Back     Return the right word")
	w.wantIssue(gitlab.Opened, goneNote, backNote)
}

func TestAnErrorThatComesBackReopensItsIssueAndGetsAnInformedAttempt(t *testing.T) {
	w := newFixedWorld(t)
	w.merge()
	w.happen("shop@1.4.0+" + w.tip()[:9])
	// The newest event, from a server that was not yet updated, must not hide it.
	w.happen(w.before)
	w.followUp("--dry-run")
	w.wantIssue(gitlab.Closed)

	wantText(t, w.followUp(), "Back     Return the right word", "came back from a release that holds this fix")
	wantText(t, w.wantIssue(gitlab.Opened, backNote), "shop@1.4.0")
	wantText(t, w.followUp(), "Nothing new")
	posts := w.discord.WebhookMessages(w.hook)
	wantEqual(t, "posts to chat", len(posts), 2)
	wantText(t, posts[len(posts)-1].Text(), "1 came back", "/issues/1")

	w.setScript(script{fix: rounds(
		model.WriteFile("tests/empty_test.sh", ". lib/total.sh\n[ \"$(total '')\" = none ] || { echo 'WrongAnswer: total is wrong'; exit 1; }\n").And(
			model.WriteFile("lib/total.sh", "total() { if [ $# = 1 ]; then echo none; else echo right; fi; }\n")))})
	w.clock.pass(time.Hour)
	second := wantOutcomes(t, w.runAt(w.clock), "SHOP-1 ready").Attempts[0]
	wantEqual(t, "the branch", second.Branch, "autofix/SHOP-1-2")
	wantEqual(t, "issues", w.opened().issues, 1)
	fixes := w.requests("")
	wantText(t, fixes[len(fixes)-1].Task, "it was not enough", "<earlier-fix>", "-total() { echo wrong; }\n+total() { echo right; }")
	wantOutcomes(t, w.runAt(w.clock), "")

	firstFix := w.tip()
	check(w.gitlab.Merge(shopPath, 2))
	w.happen(firstFix)
	w.followUp()
	w.wantIssue(gitlab.Closed, backNote)

	w.clock.pass(100 * day)
	w.followUp()
	total := w.stats().Total
	wantEqual(t, "ready, merged and came back, with the runs pruned", fmt.Sprint(total.Outcomes.Ready, total.Merged, total.CameBack), "2 2 1")
}

func TestAReopenedIssueSurvivesAKillAndAPersonMayCloseIt(t *testing.T) {
	w := newFixedWorld(t)
	check(w.gitlab.Squash(shopPath, 1))
	gitOutput(w.repo, "-c", "user.name=team", "-c", "user.email=team@example.invalid", "tag", "-am", "Release", "v2.0.0", "main")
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

	check(w.gitlab.CloseIssue(shopPath, 1))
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
	wantText(t, w.followUp(), "Unsure", "cannot be told")
	w.happen("")
	w.loseData()
	wantText(t, w.followUp(), "Nothing new")
	w.wantIssue(gitlab.Closed, unknownNote)

	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, w.bug.ID+"/events") {
			http.Error(rw, "down", http.StatusBadGateway)
			return
		}
		next.ServeHTTP(rw, r)
	})
	w.addBug("tax", sentry.Issue{})
	wantText(t, wantOutcomes(t, w.runAt(w.clock), "SHOP-2 ready").Summary, "Not every merged fix could be followed")
}

func TestAnyErrorOfAFixReopensAndAPublicIssueGetsNothingOfTheEvent(t *testing.T) {
	var other sentry.Issue
	w := newFixedWorld(t, func(w *world) {
		check(w.gitlab.SetFeatures(shopPath, gitlab.Features{Public: true}))
		other = w.sentry.Add("shop", sentry.Issue{Event: bugEvent("total", " too")})
	})
	w.merge()
	w.bug = other
	w.happen("private-name@" + w.tip())
	w.followUp()
	note := w.wantIssue(gitlab.Opened, backNote)
	wantText(t, note, "/issues/"+other.ID)
	wantNoText(t, note, "private-name", "is wrong", "2030")
}

func TestTheLocalForgeFindsAPickedFixByItsMessage(t *testing.T) {
	w := newFixedWorld(t, func(w *world) { w.configure("confirm_after: 2d", "repo: "+w.repo+"\nforge: local") })
	team := t.TempDir()
	gitOutput(team, "clone", w.repo, ".")
	pick := exec.Command("git", "-C", team, "-c", "user.name=team", "-c", "user.email=team@example.invalid", "cherry-pick", "origin/autofix/SHOP-1")
	pick.Env = append(os.Environ(), "GIT_COMMITTER_DATE="+w.clock.now().Format(time.RFC3339))
	check(pick.Run())
	gitOutput(team, "push", "origin", "HEAD:main")
	store := must(state.Open(t.Context(), w.path("data"), w.clock.now))
	defer store.Close()
	cases := must(store.Cases(t.Context(), "shop"))
	issue := cases[0].IssueURL
	for path, state := range map[string]string{issue: "closed", cases[0].MergeRequestURL: "merged"} {
		check(os.WriteFile(path, []byte(strings.Replace(readFile(path), "state: opened", "state: "+state, 1)), 0o600))
	}
	w.followUp()
	w.happen(w.before)
	wantText(t, w.followUp(), "Nothing new")
	w.clock.pass(2 * day)
	wantText(t, w.followUp(), "Gone")

	w.happen(w.tip())
	w.setScript(script{triage: always(model.Triage{}.Reply())})
	wantText(t, w.runAt(w.clock).Summary, "Back")
	wantText(t, readFile(issue), "state: opened")
}
