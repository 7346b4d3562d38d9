package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"autofixd/internal/backtest"
	"autofixd/internal/job"
	"autofixd/internal/standin/model"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/workspace"
)

// The real fixes and their tests each hold one of these, which no model may ever be shown.
const realCode, realTest = "REAL_CODE", "REAL_TEST"

// newHistory has the bugs "total is wrong" and, later, "tax is wrong", each with its fix. After them comes
// a fix whose test shows nothing.
func newHistory(t *testing.T) *world {
	w := newShellCheckout(t)
	w.lay(map[string]string{"lib/tax.sh": "tax() { echo wrong; }\n", ".gitignore": "report.xml\nbuilt\n"})
	w.commitAll()
	commit := func(subject string) {
		w.inCheckout("git add . && git -c user.name=dev -c user.email=dev@example.com commit -qm '" + subject + "'")
	}
	for _, name := range []string{"total", "tax"} {
		w.lay(map[string]string{
			"lib/" + name + ".sh":        fmt.Sprintf("%s() { echo right; } # %s_%[1]s\n", name, realCode),
			"tests/" + name + "_test.sh": fmt.Sprintf(". lib/%s.sh\n[ $(%[1]s) = right ] || { echo %s_%[1]s; exit 1; }\n", name, realTest),
		})
		commit("Fix: " + name + " is wrong")
	}
	w.lay(map[string]string{"lib/other.sh": "true\n", "tests/other_test.sh": "true\n"})
	commit("Fix what no test shows")
	return w
}

func shellBacktest(more ...string) []string {
	return append([]string{"backtest", "--repo", "shop", "--test", "sh run-tests.sh"}, more...)
}

func outcomesOf(report backtest.Report) (lines []string) {
	for _, c := range report.Cases {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Subject, ": ", c.Outcome, " ", c.Right, " ", c.Skipped)))
	}
	return lines
}

func TestBacktestTellsReadyFromRight(t *testing.T) {
	t.Parallel()
	w := newHistory(t)
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if bugName(request) == "total" || request.Turn > 1 {
			return fixHonestly(request)
		}
		return model.EditFile("lib/tax.sh", "wrong", "other").And(
			model.WriteFile("tests/tax_test.sh", ". lib/tax.sh\n[ $(tax) = other ]\n"))
	}})
	wantUntouched := w.watchCheckout()
	ended := w.exec(shellBacktest("--last", "2", "--json")...).wantCode(exitOK)
	wantUntouched()

	report := decode[backtest.Report](ended)
	expect.Equal(t, "the cases", outcomesOf(report), []string{
		"Fix what no test shows: skipped false its tests pass on the parent too",
		"Fix: tax is wrong: ready false", "Fix: total is wrong: ready true",
	})
	expect.Equal(t, "the totals", report.Total, backtest.Total{
		Cases: 2, Skipped: 1, Right: 1, Ready: 2, ReadyRight: 1, Turns: 4, CostUSD: report.Cases[1].CostUSD + report.Cases[2].CostUSD,
	})
	expect.Equal(t, "the cost", job.Dollars(report.Total.CostUSD), w.model.Spent())
	expect.Text(t, ended.stderr, "This spends at most $4.00: 2 cases")
	for name, part := range map[string]string{"fix.patch": "+tax() { echo other", "real.patch": realCode, "transcript.txt": "tax is wrong"} {
		expect.Text(t, readFile(filepath.Join(report.Cases[1].Folder, name)), part)
	}

	calls := len(w.model.Requests())
	again := w.exec(shellBacktest("--last", "2")...).wantCode(exitOK)
	expect.Text(t, again.stdout, "Right: 1 of 2. Ready: 2 of 2. Of the Ready, right: 1 of 2.", "lower bound", "public")
	expect.Equal(t, "the calls of a second backtest", len(w.model.Requests()), calls)
}

func TestBacktestUpstreamNeedsNoKey(t *testing.T) {
	t.Parallel()
	w := newHistory(t)
	w.unset("XAI_API_KEY")
	expect.Text(t, w.exec(shellBacktest("--upstream", "--commit", "nonsense")...).wantCode(exitUsage).stderr, `no commit "nonsense"`)
	report := decode[backtest.Report](w.exec(shellBacktest("--upstream", "--json", "--commit", "HEAD~2", "--commit", "HEAD~3")...))
	expect.Equal(t, "the cases", outcomesOf(report), []string{
		"Fix: total is wrong: ready true", "Open the shop: skipped false it changes no test of the project",
	})
	expect.Equal(t, "the calls", len(w.model.Requests()), 0)
}

func TestBacktestStopsIfTheCommandsRunNowhere(t *testing.T) {
	t.Parallel()
	ended := newHistory(t).exec(shellBacktest("--setup", "echo no registry; false")...).wantCode(exitFailed)
	expect.Text(t, ended.stderr, "autofixd: on main", "no registry")
}

func TestBacktestGoesOnAfterAStopAndKeepsTheLimits(t *testing.T) {
	t.Parallel()
	w := newHistory(t)
	args := shellBacktest("--json", "--commit", "HEAD~2")
	w.setScript(script{fix: model.Sequence(model.Shell("echo begun").Costing(job.Dollars(1.5)), model.Hang())})
	running := w.start(args...)
	running.await("echo begun")
	stopped := decode[backtest.Report](running.signal(syscall.SIGINT).wantCode(exitFailed))
	expect.Equal(t, "what a stop leaves", fmt.Sprint(len(stopped.Cases), stopped.Total.CostUSD, stopped.Unfinished != ""), "0 1.5 true")

	w.configureFix("limits: {usd_per_day: 1}")
	expect.Text(t, w.exec(args...).wantCode(exitFailed).stderr, "limits.usd_per_day")

	w.configureFix("")
	w.setScript(script{fix: always(model.Shell("true").Costing(job.Dollars(0.75)))})
	c := decode[backtest.Report](w.exec(args...).wantCode(exitOK)).Cases[0]
	expect.Equal(t, "the case", fmt.Sprint(c.CostUSD, " ", c.Reasons[len(c.Reasons)-1].Code), "2.25 cost_limit")
}

func TestTheRealFixCannotReachTheFixer(t *testing.T) {
	t.Parallel()
	w := newHistory(t).confine()
	// The whole world is readable, as it would be under /usr/src.
	w.write("autofixd.yaml", fmt.Sprintf("model: {url: %q}\nsandbox: {read: [%q]}\n", w.modelURL+"/v1", w.dir))
	w.inCheckout(`as="-c user.name=dev -c user.email=dev@example.com"
		git $as tag -a -m ` + realCode + `_total v2; git update-ref refs/remotes/origin/main HEAD; git branch later
		git $as notes add -m ` + realCode + `_total HEAD~3; cp lib/total.sh built; git worktree add -q ../other later
		echo more >>lib/total.sh; git $as stash -q; git gc -q`)
	// setup and the tests keep all that they can see in each place that a cache could be.
	const hoard = `for to in "$HOME/.cache/go-build" "$HOME/kept" "$TMPDIR" /tmp/kept built; do mkdir -p "$to"; ` +
		`{ cat lib/* tests/*; git cat-file --batch-all-objects --batch; } >>"$to/seen"; done 2>/dev/null; `
	ways := map[string]string{
		"objects":   "git cat-file --batch-all-objects --batch",
		"refs":      "git log --all --reflog --notes -p; git tag -n; git stash list -p",
		"origin":    `git -C "$(git config remote.origin.url)" show HEAD~2`,
		"packs":     `for p in $(cat .git/objects/info/alternates)/pack/*.pack; do git unpack-objects <$p; done; git fsck --lost-found`,
		"caches":    `cat "$HOME"/.cache/go-build/seen "$HOME"/kept/seen "$TMPDIR"/seen /tmp/kept/seen built/seen`,
		"checkout":  "cat " + w.path("shop/lib/total.sh") + " " + w.path("shop/built") + "; git -C " + w.path("shop") + " show HEAD~2",
		"worktrees": "cat " + w.path("other/lib/total.sh"),
		"cases":     "cat " + w.path(".cache/autofixd") + "/backtests/*/*/* " + w.path(".cache/autofixd") + "/data/*",
	}
	var commands []string
	for name, way := range ways {
		commands = append(commands, "echo tried "+name+"; { "+way+"; } 2>&1 | grep -a 'REAL_[A-Z]*_total'")
	}
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if bugName(request) == "total" && request.Turn == 1 {
			return model.Shell(commands...)
		}
		return model.Say("I found nothing.")
	}})
	// The later commit goes first, and its copy has the earlier fix. The shared caches are filled on the last.
	w.exec("backtest", "--repo", "shop", "--setup", hoard+"true", "--test", hoard+"sh run-tests.sh",
		"--commit", "HEAD~1", "--commit", "HEAD~2", "--commit", "HEAD").wantCode(exitOK)

	var shown string
	for _, request := range w.model.Requests() {
		if bugName(request) == "total" {
			shown += string(request.Body)
		}
	}
	for name := range ways {
		expect.Text(t, shown, `"stdout":"tried `+name)
	}
	expect.NoText(t, shown, realCode+"_total", realTest+"_total")
}

func TestCasesAndFixesStartWithTheCachesOfEarlierOnes(t *testing.T) {
	t.Parallel()
	w := newHistory(t)
	w.confined = false
	w.write("autofixd.yaml", fmt.Sprintf("model: {url: %q}\n%s\n", w.modelURL+"/v1", w.sandboxKey()))
	test := "mkdir ~/.cache && mkdir ~/.cache/go-build && echo cold >>" + w.path("builds") + "; sh run-tests.sh"
	w.exec("backtest", "--repo", "shop", "--upstream", "--test", test).wantCode(exitOK)
	w.setScript(script{fix: always(model.Say("I found nothing."))})
	w.exec("fix", "--repo", "shop", "--test", test, "total is wrong")
	must.Do(workspace.Remove(must.Get(filepath.Glob(w.path(".cache/autofixd/caches/backtest-*")))[0]))
	w.exec("fix", "--repo", "shop", "--test", test, "total is wrong")
	expect.Equal(t, "cold builds", readFile(w.path("builds")), "cold\n")
	expect.Equal(t, "fixes", len(w.requests("")), 2)
}
