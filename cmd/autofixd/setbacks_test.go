package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func (w *world) refuseIssues() {
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if isPost(r, "/issues") {
			http.Error(rw, "down", http.StatusServiceUnavailable)
		} else {
			next.ServeHTTP(rw, r)
		}
	})
}

func TestASavedFixForABranchThatIsGoneBlocksNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.addBug("total", sentry.Issue{})
	w.refuseIssues()
	w.runAt(clock)
	w.setInterceptor(nil)
	gitOutput(w.repo, "branch", "-m", "main", "trunk")
	w.configure("", "base: trunk")

	expect.Text(t, w.runAt(clock).Summary, "made on main, which is gone")
	wantOutcomes(t, w.runAt(clock), "SHOP-1 ready")
}

func TestAnUnpublishedFixCoversALaterErrorWithItsCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.addBug("total", sentry.Issue{})
	w.refuseIssues()
	w.runAt(clock)
	w.sentry.Add("shop", sentry.Issue{Event: bugEvent("total", " again")})
	w.runAt(clock)
	w.setInterceptor(nil)
	w.runAt(clock)
	w.wantOpened(opened{1, 1, 1})
}

func TestAnErrorThatTheModelsServerRefusesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.sentry.Add("shop", sentry.Issue{Title: "forbidden words", Level: "fatal"})
	w.addBug("total", sentry.Issue{})
	w.setScript(script{triage: func(request model.Request) model.Reply {
		if strings.Contains(request.Task, "forbidden words") {
			return model.HTTPError(http.StatusBadRequest, `{"error":"content refused"}`)
		}
		return chooseFirst(request)
	}})

	wantOutcomes(t, w.runAt(clock), "SHOP-1 failed error; SHOP-2 ready")
	for range 3 {
		clock.pass(4 * day)
		wantOutcomes(t, w.runAt(clock), "SHOP-1 failed error")
	}
	expect.Text(t, w.runAt(clock).Summary, "1 given up on")
}

func TestAWriteThatLandsAfterItsTimeoutIsNotRepeated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.addBug("total", sentry.Issue{})
	var mu sync.Mutex
	var land func()
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		mu.Lock()
		defer mu.Unlock()
		if land != nil || !isPost(r, "/issues") {
			next.ServeHTTP(rw, r)
			return
		}
		late := r.Clone(t.Context())
		late.Body = io.NopCloser(bytes.NewReader(must.Get(io.ReadAll(r.Body))))
		land = func() { next.ServeHTTP(httptest.NewRecorder(), late) }
		http.Error(rw, "timeout", http.StatusGatewayTimeout)
	})

	wantOutcomes(t, w.runAt(clock), "SHOP-1 failed error")
	land()
	wantOutcomes(t, w.runAt(clock), "SHOP-1 ready")
	w.wantOpened(opened{1, 1, 1})
}

func TestTheCapOfAFixCountsItsEarlierTriesAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("limits: {usd_per_fix: 2, usd_per_day: 100}", "")
	w.addBug("total", sentry.Issue{})
	hang, asked := hanging()
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if request.Turn == 1 {
			return model.Shell("true").Costing(job.Dollars(1.5))
		}
		return hang(request)
	}})
	killed := w.start("run")
	<-asked
	killed.signal(syscall.SIGKILL)

	wantOutcomes(t, w.run(), "SHOP-1 issue_only cost_limit empty_diff")
	expect.Equal(t, "the fixer's calls", len(w.requests("")), 3)
}

func TestAnUnpricedReviewOrDescriptionIsAnErrorThatLosesNoFix(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.model.NoPriceList = true
	w.setScript(script{review: always(model.Review("fixes_cause", "It does.").WithoutCost())})
	expect.Text(t, w.runExiting(exitUsage).Summary, "prices")

	w.setScript(script{summary: always(model.Summary(job.Words{Title: "Say right"}).WithoutCost())})
	expect.Text(t, wantOutcomes(t, w.runExiting(exitUsage), "SHOP-1 ready").Summary, "prices")
	expect.Equal(t, "the fixer's calls", len(w.requests("")), 2)
}
