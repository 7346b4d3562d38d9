package main

import (
	"testing"
	"time"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestWhatAPersonHasInHandIsLeftToThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.addBug("tax", sentry.Issue{Assignee: "the maintainer"})
	w.configure("", "sentry: {url: "+w.sentryURL+", org: acme, project: shop, skip_assigned: true}")
	must.Get(w.gitlab.OpenMergeRequest(shopPath, maintainer(), "mine", "Say the right word", "Fixes SHOP-1"))
	must.Get(w.gitlab.OpenMergeRequest(shopPath, gitlab.Person{Username: "stranger"}, "theirs", "SHOP-1", ""))

	expect.Text(t, wantOutcomes(t, w.run(), "").Summary,
		"SHOP-1, since maintainer has a merge request open for it. http", "SHOP-2, since it is assigned to the maintainer")
	wantOutcomes(t, w.run("--issue", "SHOP-2"), "SHOP-2 skipped in_hand")
	expect.Equal(t, "model calls", len(w.model.Requests()), 0)

	wantOutcomes(t, w.run("--issue", "SHOP-2", "--force"), "SHOP-2 ready")
	must.Do(w.gitlab.CloseMergeRequest(shopPath, 1))
	wantOutcomes(t, w.run(), "SHOP-1 ready")
}

func TestAPersonsFixIsBelievedUntilTheErrorGetsPastIt(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(w *fixedWorld, team string){
		"a release with it": func(w *fixedWorld, _ string) { w.happen(w.tip()) },
		"no release for a week": func(w *fixedWorld, _ string) {
			w.clock.pass(8 * day)
			w.happen("")
		},
		"a revert that names only the commit": func(w *fixedWorld, team string) {
			w.gitNow(team, "commit", "--allow-empty", "-m", "Go back\n\nThis reverts commit "+w.tip()+".")
			gitOutput(team, "push")
		},
		"a revert": func(w *fixedWorld, team string) {
			w.gitNow(team, "commit", "--allow-empty", "-m", `Revert "Fix SHOP-1"`)
			gitOutput(team, "push")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, team := &fixedWorld{chatWorld: newChatWorld(t)}, t.TempDir()
			w.clock = w.fakeClock()
			w.bug, w.before = w.addBug("total", sentry.Issue{}), w.tip()
			gitOutput(team, "clone", w.repo, ".")
			w.gitNow(team, "commit", "--allow-empty", "-m", "Fix SHOP-1")
			gitOutput(team, "push")
			w.clock.pass(time.Hour)
			w.happen(w.before)
			expect.Text(t, wantOutcomes(t, w.runAt(w.clock), "").Summary, "since team fixed it in "+w.tip()[:12])

			w.clock.pass(time.Hour)
			end(w, team)
			wantOutcomes(t, w.runAt(w.clock), "SHOP-1 ready")
		})
	}
}
