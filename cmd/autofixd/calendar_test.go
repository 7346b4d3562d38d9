package main

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const day = 24 * time.Hour

func TestAFailedErrorIsTriedThreeMoreTimesWithAGrowingPause(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: always(model.HTTPError(http.StatusUnprocessableEntity, "unprocessable"))})

	var tried []int
	for night := range 20 {
		run := w.runAt(clock)
		if len(run.Attempts) > 0 {
			tried = append(tried, night)
		} else if night == 2 {
			expect.Text(t, run.Summary, "1 waiting for another try")
		} else if night == 8 {
			expect.Text(t, run.Summary, "1 given up on")
		}
		clock.pass(day)
	}

	expect.Equal(t, "the nights with a try", fmt.Sprint(tried), "[0 1 3 7]")
	w.setScript(script{})
	wantOutcomes(t, w.runAt(clock, "--issue", "SHOP-1"), "SHOP-1 ready")
}

func TestTheWindowReachesBackToTheLastGoodRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.sentry.Add("shop", sentry.Issue{Title: "long gone", LastSeen: clock.now().Add(-2 * day)})
	expect.Text(t, w.runAt(clock).Summary, "shop: no errors")

	clock.pass(time.Hour)
	w.addBug("total", sentry.Issue{})
	clock.pass(3 * day)
	w.runAt(clock, "--dry-run")
	w.setScript(script{triage: always(model.OutOfCredit())})
	w.runAt(clock)
	clock.pass(2 * day)
	w.setScript(script{})

	expect.Text(t, wantOutcomes(t, w.runAt(clock), "SHOP-2 ready").Summary, "shop: 1 error since 1 Jan")
	clock.pass(time.Hour)
	expect.Text(t, w.runAt(clock).Summary, "shop: no errors\n")
}

func TestTheDaysBudgetStartsAgainAtLocalMidnight(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.configure("timezone: America/New_York\nlimits: {usd_per_day: 1}", "")
	w.sentry.Add("shop", sentry.Issue{Title: "noise"})
	w.setScript(script{triage: always(model.Triage{}.Reply().Costing(job.Dollars(1)))})

	expect.Equal(t, "the cost at 19:00", w.runAt(clock).CostUSD, 1)
	clock.pass(4 * time.Hour)
	expect.Equal(t, "the cost at 23:00", w.runAt(clock).CostUSD, 0)
	clock.pass(time.Hour)
	expect.Equal(t, "the cost at midnight", w.runAt(clock).CostUSD, 1)
}

func TestOldRunsAndWorkspacesArePruned(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.configure("keep_runs: 2d", "")
	w.addBug("total", sentry.Issue{})
	w.runAt(clock)
	must.Do(os.MkdirAll(w.path("work/former/mirror.git"), 0o700))
	must.Do(os.MkdirAll(w.path("work/notes"), 0o700))
	clock.pass(2 * day)
	w.runAt(clock)
	clock.pass(day)
	w.runAt(clock)

	expect.Equal(t, "the runs' folders", fmt.Sprint(must.Get(os.ReadDir(w.path("data/runs")))), "[d 2/ d 3/]")
	expect.Equal(t, "the work folders", fmt.Sprint(must.Get(os.ReadDir(w.path("work")))), "[d notes/ d shop/]")
	w.exec("show", "1").wantCode(exitUsage)
	wantOutcomes(t, w.runAt(clock, "--issue", "SHOP-1"), "SHOP-1 skipped already_handled")
}

func TestTheSummaryWarnsOfATokenThatExpires(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.gitlab.SetAccess(gitlab.Access{Role: gitlab.Developer, Scopes: []string{"api"}, Expires: clock.now().Add(3 * day)})
	expect.Text(t, w.runAt(clock).Summary, "GITLAB_TOKEN expires on 2030-01-04. Rotate it")
}

func TestAnErrorThatTheBudgetKeptFromTriageIsStillOfferedLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.configure("limits: {usd_per_day: 1}", "")
	w.sentry.Add("shop", sentry.Issue{Title: "noise"})
	w.setScript(script{triage: always(model.Triage{}.Reply().Costing(job.Dollars(1)))})
	w.runAt(clock)
	clock.pass(time.Hour)
	w.sentry.Add("shop", sentry.Issue{Title: "happened once"})
	expect.Text(t, w.runAt(clock).Summary, "No new fix starts")

	clock.pass(2 * day)
	w.runAt(clock)
	expect.Text(t, w.requests("triage")[1].Task, "happened once")
}
