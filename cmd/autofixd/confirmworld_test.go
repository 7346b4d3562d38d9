package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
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

func newFixedWorld(t *testing.T, prepare ...func(*fixedWorld)) *fixedWorld {
	t.Parallel()
	w := &fixedWorld{chatWorld: newChatWorld(t)}
	w.clock, w.hook = w.fakeClock(), w.addWebhook()
	w.bug = w.addBug("total", sentry.Issue{})
	for _, step := range prepare {
		step(w)
	}
	w.before = w.tip()
	wantOutcomes(t, w.runAt(w.clock), "SHOP-1 ready")
	w.clock.pass(time.Hour)
	return w
}

func (w *fixedWorld) tip() string { return must.Get(w.gitlab.Branches(shopPath))["main"] }

func (w *fixedWorld) merge() { must.Do(w.gitlab.Merge(shopPath, 1)) }

// addCommitAgain gives a branch a new commit with its tip's message.
func (w *fixedWorld) addCommitAgain(branch string) {
	team := w.t.TempDir()
	gitOutput(team, "clone", "-b", branch, w.repo, ".")
	w.gitNow(team, "commit", "--allow-empty", "--reset-author", "-C", "HEAD")
	gitOutput(team, "push")
}

// gitNow runs git as the team, at the world's time.
func (w *fixedWorld) gitNow(dir string, args ...string) {
	git := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=team", "-c", "user.email=team@example.invalid"}, args...)...)
	now := w.clock.now().Format(time.RFC3339)
	git.Env = append(os.Environ(), "GIT_AUTHOR_DATE="+now, "GIT_COMMITTER_DATE="+now)
	must.Do(git.Run())
}

// happen sends the error again, an hour on, from a release.
func (w *fixedWorld) happen(release string) { w.happenAs(release, sentry.Issue{}) }

// happenAs takes what else Sentry knows of the event.
func (w *fixedWorld) happenAs(release string, issue sentry.Issue) {
	w.clock.pass(time.Hour)
	w.events++
	event := fmt.Sprintf(`{"event_id":"%032x","release":%q,%s`, 0xe0+w.events, release, strings.SplitN(string(bugEvent("total", fmt.Sprint(" in event ", w.events))), ",", 2)[1])
	issue.ID, issue.Event = w.bug.ID, []byte(event)
	w.sentry.Add("shop", issue)
}

func (w *fixedWorld) followUp(args ...string) string {
	w.t.Helper()
	return decode[runJSON](w.execAt(w.t.Context(), w.clock.now, append([]string{"run", "--json", "--follow-up"}, args...)...).wantCode(exitOK)).Summary
}

// wantIssue takes the start of each note, and returns all their text.
func (w *fixedWorld) wantIssue(state string, notes ...string) (text string) {
	w.t.Helper()
	issue := w.gitlab.Issues(shopPath)[0]
	if issue.State != state || len(issue.Notes) != len(notes) {
		w.t.Fatalf("the issue is %s with %+v, want %s with %q", issue.State, issue.Notes, state, notes)
	}
	for i, note := range issue.Notes {
		expect.Text(w.t, note.Body, notes[i])
		text += note.Body
	}
	return text
}

func (w *fixedWorld) sentryRequests(do func()) int {
	before := w.sentry.Requests()
	do()
	return w.sentry.Requests() - before
}
