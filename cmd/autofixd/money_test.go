package main

import (
	"fmt"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

// costing makes every call of a script cost the same.
func costing(usd float64, s script) script {
	billed := func(request model.Request) model.Reply { return s.reply(request).Costing(job.Dollars(usd)) }
	return script{triage: billed, fix: billed, review: billed, summary: billed}
}

func TestTheLimitForAFixCountsEveryStepAndKeepsTheDiff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("limits: {usd_per_fix: 0.75}", "")
	w.setScript(costing(0.5, script{}))

	run := wantOutcomes(t, w.run(), "SHOP-1 draft cost_limit review_unavailable")

	expect.Equal(t, "model calls", len(w.model.Requests()), 2)
	expect.Equal(t, "the attempt's cost", run.Attempts[0].CostUSD, 1)
	w.wantOpened(opened{1, 1, 1})
}

func TestTheLimitForADaySurvivesARestartAndCountsDryRuns(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("limits: {usd_per_day: 1.25}\n"+middayZone(), "")
	w.setScript(costing(0.25, script{}))
	expect.Equal(t, "the dry run's cost", wantOutcomes(t, w.run("--dry-run"), "SHOP-1 ready").CostUSD, 1.25)

	expect.Text(t, wantOutcomes(t, w.run(), "").Summary, "$1.25 has been spent and limits.usd_per_day is $1.25")
	wantOutcomes(t, w.run("--issue", "SHOP-1"), "SHOP-1 skipped cost_limit")

	expect.Equal(t, "all that was billed", w.model.Spent(), job.Dollars(1.25))
	w.wantOpened(opened{})
}

func TestAnErrorThatOnlyCameLastInTheDayIsNotHandled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("limits: {usd_per_day: 0.2}\n"+middayZone(), "")
	w.setScript(costing(0.25, script{}))
	wantOutcomes(t, w.run(), "SHOP-1 skipped cost_limit")
	w.wantOpened(opened{})

	w.configure("", "")
	wantOutcomes(t, w.run(), "SHOP-1 ready")
}

func TestUnknownPricesUnderACapAreAnError(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.model.NoPriceList = true
	w.setScript(script{triage: func(request model.Request) model.Reply { return chooseFirst(request).WithoutCost() }})

	expect.Text(t, w.runExiting(exitUsage).Summary, "prices")

	expect.Equal(t, "model calls", len(w.model.Requests()), 1)
	w.wantOpened(opened{})
}

// middayZone is a config line for a zone in which no day ends during a test.
func middayZone() string {
	return fmt.Sprintf("timezone: Etc/GMT%+d", time.Now().UTC().Hour()-12)
}
