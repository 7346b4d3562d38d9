package main

import (
	"fmt"
	"math"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"autofixd/internal/frontend/stats"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func (w *fixedWorld) stats(args ...string) stats.Stats {
	w.t.Helper()
	return decode[stats.Stats](w.execAt(w.t.Context(), w.clock.now, append([]string{"stats", "--json"}, args...)...))
}

func TestStatsCountRealAttemptsAndTheirCost(t *testing.T) {
	w := newFixedWorld(t)
	first := w.stats().Total
	expect.Equal(t, "seconds from the first event", *first.MedianSecondsToMergeRequest, 61*60)
	expect.Equal(t, "the cost per merged fix before a merge", first.USDPerMergedFix, nil)
	w.addBug("tax", sentry.Issue{})
	w.runAt(w.clock, "--dry-run")
	cost := first.CostUSD + wantOutcomes(t, w.runAt(w.clock), "SHOP-2 ready").CostUSD
	w.merge()
	must.Do(w.gitlab.CloseMergeRequest(shopPath, 2))
	w.followUp()

	figures := w.stats("--project", "shop")
	for _, group := range []stats.Figures{figures.Total, figures.Projects[0], figures.Models[0]} {
		expect.Equal(t, "attempts, ready, merged and declined", fmt.Sprint(group.Attempts, group.Outcomes.Ready, group.Merged, group.Declined), "2 2 1 1")
		if math.Abs(*group.USDPerMergedFix-cost) > 1e-9 || *group.CachedShare <= 0 || *group.CachedShare >= 1 {
			t.Errorf("%s: $%v per merged fix, want $%v; %v cached", group.Name, *group.USDPerMergedFix, cost, *group.CachedShare)
		}
	}
	expect.Text(t, w.execAt(t.Context(), w.clock.now, "stats").stdout, "BY MODEL", "grok-4.7", "Time to merge request   1.0 h", "Dry runs do not")
	w.execAt(t.Context(), w.clock.now, "stats", "--project", "blog").wantCode(exitUsage)
}

func TestThePageShowsTheStats(t *testing.T) {
	testenv.Program(t, "chromium")
	w := newFixedWorld(t)
	w.merge()
	w.followUp()
	w.configure("web: {listen: 0}", "")
	daemon, address := w.servePage()
	defer daemon.signal(syscall.SIGTERM)
	b := openTab(t, address)
	b.await("h1", "needs its token")
	b.do(chromedp.SendKeys(chromedp.CSS("input"), strings.TrimSpace(readFile(w.path("data", "web-token")))+"\r"))
	b.await(".stats", "Merged\t1")
	expect.Text(t, b.text(".stats"), "By project\tshop", "By model\tgrok-4.7", "Dry runs do not")
}
