package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/state"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestTroubleThatIsNotTheErrorsOwnNeitherHandlesItNorUsesUpItsTries(t *testing.T) {
	t.Parallel()
	down := model.HTTPError(http.StatusServiceUnavailable, "overloaded")
	for name, row := range map[string]struct {
		top           string
		script        script
		outcome, told string
		nights        int
	}{
		"an outage":             {"", script{fix: always(down)}, "failed error", "overloaded", 5},
		"an outage in a repair": {"", script{fix: rounds(writeFix("total"), down)}, "failed error", "overloaded", 1},
		"an outage in a review": {"", script{review: always(down)}, "failed error", "could not be reviewed", 2},
		"a stalled model":       {"limits: {fix_timeout: 50ms}", script{fix: always(model.Hang())}, "failed error", "did not answer", 5},
		"a stall after an edit": {"limits: {fix_timeout: 4s}",
			script{fix: model.Sequence(writeTest("total"), model.Hang())}, "failed error", "did not answer", 1},
		"the day's budget": {"limits: {usd_per_day: 0.5}", costing(0.5, script{}), "skipped cost_limit", "usd_per_day", 5},
		"the day's budget, before the review": {
			"limits: {usd_per_day: 0.75}", costing(0.25, script{}), "skipped cost_limit", "usd_per_day", 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Variations(t, "an outage in a review", "an outage in a repair",
				"the day's budget, before the review")
			t.Parallel()
			w := newWorld(t)
			clock := w.fakeClock()
			// It is seen once, so only a window that stays open finds it again.
			w.addBug("total", sentry.Issue{})
			w.configure(row.top, "")
			w.setScript(row.script)
			for range row.nights {
				expect.Text(t, wantOutcomes(t, w.runAt(clock), "SHOP-1 "+row.outcome).Summary, row.told)
				w.wantOpened(opened{})
				clock.pass(day)
			}

			w.configure("", "")
			w.setScript(script{})
			wantOutcomes(t, w.runAt(clock), "SHOP-1 ready")
		})
	}
}

func TestAFixIsNotPushedFromABaseThatWasRewritten(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	dropped := w.commit("main", map[string]string{"customers.csv": "leaked\n"})
	w.setScript(script{review: meanwhile(func() { gitOutput(w.repo, "update-ref", "refs/heads/main", dropped+"^") })})

	expect.Text(t, wantOutcomes(t, w.runExiting(exitFailed), "SHOP-1 failed error").Summary, "main no longer has")
	w.wantOpened(opened{})

	w.setScript(script{})
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Equal(t, "the branches with the dropped commit", gitOutput(w.repo, "branch", "--contains", dropped), "")
}

func TestABranchWhoseBaseWasRewrittenIsLeftToAPerson(t *testing.T) {
	t.Parallel()
	for name, newTip := range map[string]func(w *world, dropped string) string{
		"one commit": func(_ *world, dropped string) string { return dropped + "^" },
		"all of it": func(w *world, dropped string) string {
			return strings.TrimSpace(gitOutput(w.repo, "-c", "user.name=dev", "-c", "user.email=dev@example.com",
				"commit-tree", "-m", "Start anew", dropped+"^^{tree}"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Variations(t, "one commit")
			t.Parallel()
			w := newWorld(t)
			w.addBug("total", sentry.Issue{})
			dropped := w.commit("main", map[string]string{"customers.csv": "leaked\n"})
			wantOutcomes(t, w.run(), "SHOP-1 ready")
			gitOutput(w.repo, "update-ref", "refs/heads/main", newTip(w, dropped))
			w.ask("Please add a line.")
			w.setScript(script{fix: revising(addLine(), "[1] I added a line.")})

			w.run()

			expect.Text(t, w.onlyReply(), "history was rewritten")
			expect.Text(t, w.gitlab.MergeRequests(shopPath)[0].Title, "Draft: ")
			w.wantQuietRun()
		})
	}
}

func TestADryRunWithAMaintainersTokenDoesNotMakeThemAutofixd(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.run("--dry-run")

	store := must.Get(state.Open(t.Context(), w.path("data"), time.Now))
	defer store.Close()
	expect.Equal(t, "the accounts that count as autofixd", len(must.Get(store.Authors(t.Context(), "shop"))), 0)
}

func TestADataFolderThatCannotBeOpenedStillReachesChat(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	hook := w.addWebhook()
	w.write("data", "")

	w.exec("run").wantCode(exitFailed)

	posts := w.discord.WebhookMessages(hook)
	if len(posts) != 1 {
		t.Fatalf("Discord has %v", posts)
	}
	expect.Text(t, posts[0].Text(), "autofixd could not run", "cannot use the data folder")
}
