package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"autofixd/internal/job"
	"autofixd/internal/standin/gitea"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const waitingCard = `[aria-label="Waiting for review"]`

func TestHomeLeadsWithWhatNeedsTheReader(t *testing.T) {
	w := newPageWorld(t, "", "")
	w.configure(middayZone()+"\nweb: {listen: 0}\nlimits: {fixes_per_run: 1}", "repo: "+w.repo+"\nforge: local")
	w.addBug("tax", sentry.Issue{})
	w.setScript(script{summary: always(model.Summary(job.Words{
		Title: "Return the right word", RootCause: markup, Change: "It says right.", BeforeDeploy: new("Run the migration."),
	})), triage: func(request model.Request) model.Reply {
		return model.Triage{Chosen: offered(request)[0], Title: "It is wrong", Body: "It is.", Remark: "One at a time."}.Reply()
	}})
	expect.NoText(t, w.run().Summary, "Not chosen")
	b, _ := w.openPage(t)
	b.do(chromedp.EmulateViewport(390, 700))

	b.await(waitingCard, "Return the right word")
	for _, first := range []string{waitingCard, `[aria-label="What needs you"]`} {
		if bottom := b.number(fmt.Sprintf("document.querySelector(%q).getBoundingClientRect().bottom", first)); bottom > 700 {
			t.Errorf("on a phone %s ends %d px down", first, bottom)
		}
	}
	expect.Equal(t, "the page's width", b.number("document.documentElement.scrollWidth"), 390)
	expect.Text(t, b.text(`[aria-label="Before you deploy"]`), "Run the migration.")
	expect.Equal(t, "mentions of the limit", strings.Count(b.text("main"), "limits.fixes_per_run"), 1)
	expect.Text(t, w.exec("status").stdout, "Waiting for review  Return the right word", "Before you deploy", "Held up in run 1")

	b.follow("Return the right word")
	b.await("article", "Ready: proven.")
	expect.Text(t, b.text("article summary"), "The failure without the fix")
	expect.Text(t, b.text("article"), "<b>bold</b>")
	expect.NoText(t, b.text("article"), "<!--")
	expect.Equal(t, "elements made of the markup", b.number("document.querySelectorAll('article img, article b').length"), 0)
	page := b.value("location.href")
	b.click("The change and its transcript")
	b.await("#change", "echo right")

	must.Do(os.Mkdir(w.path("issues"), 0o755))
	w.write("issues/1.md", "---\ntitle: Private\n---\n")
	for _, other := range []string{w.path("issues", "1.md"), w.path("data", "web-token"), w.path("data") + "/../issues/1.md"} {
		b.do(chromedp.Navigate(strings.Split(page, "?")[0] + "?file=" + other))
		b.await("body", "has no such page")
	}
}

func TestThePageSaysThatAFixCameBack(t *testing.T) {
	testenv.Program(t, "chromium")
	w := newFixedWorld(t)
	w.merge()
	w.happen(w.tip())
	w.followUp()
	w.configure(middayZone()+"\nweb: {listen: 0}", "")
	b, _ := w.openPage(t)

	b.await(`[aria-label="Came back"]`, "Return the right word")
	expect.NoText(t, b.text(".badge"), "Ready")
	expect.Text(t, w.exec("status").stdout, "SHOP-1  Came back")
	b.click("Details")
	b.await(".verdict .badge", "Came back")

	t.Log("closing the issue settles it")
	must.Do(w.gitlab.CloseIssue(shopPath, 1))
	w.followUp()
	b.click("Home")
	b.await(`[aria-label="Other errors"]`, "Came back")
}

func TestFromANightOnARealGiteaToThePage(t *testing.T) {
	program := os.Getenv(gitea.Variable)
	if program == "" {
		testenv.Missing(t, gitea.Variable+" does not name a Gitea server; .ci/gitea installs one")
	}
	w, server := newPageWorld(t, "", ""), must.Get(gitea.Start(program))
	defer server.Stop()
	team := must.Get(server.AddRepository())
	w.env = append(w.env, "GITEA_TOKEN="+team.Bot.Token)
	w.configure(middayZone()+"\nweb: {listen: 0}\nlimits: {repairs: 0}", "forge: gitea\nrepo: "+team.Repo)
	w.addBug("tax", sentry.Issue{})
	must.Do(team.Push(w.repo))
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if bugName(request) == "tax" && request.Turn == 1 {
			return writeFix("tax").Costing(job.Dollars(0.5))
		}
		return fixHonestly(request)
	}})
	night := w.run()
	b, _ := w.openPage(t)

	b.await(waitingCard, "Draft")
	expect.Text(t, b.text(`[aria-label="Last run"] header`), fmt.Sprintf("$%.2f", night.CostUSD))
	for _, attempt := range night.Attempts {
		links := b.value(fmt.Sprintf(`[...document.querySelectorAll('%s a')].map((a) => a.href)`, waitingCard))
		expect.Text(t, links, attempt.MergeRequestURL, attempt.IssueURL)
		request := team.In("/pulls/" + regexp.MustCompile(`\d+$`).FindString(attempt.MergeRequestURL))
		method, path, body := http.MethodPatch, request, `{"state":"closed"}`
		if attempt.Outcome == job.Ready {
			method, path, body = http.MethodPost, request+"/merge", `{"Do":"merge"}`
		}
		eventually(t, "Gitea to take "+body, func() bool { _, err := team.Owner.Do(method, path, body); return err == nil })
	}
	w.run("--follow-up")

	b.await(waitingCard, "No merge request waits")
	expect.Text(t, b.text(`[aria-label="Other errors"] .badge`), "Merged", "Declined")
	b.await(`[aria-label="Current errors"]`, "Declined")
	expect.NoText(t, b.text(".badge"), "Ready", "Draft")
	expect.Text(t, w.exec("status").stdout, "SHOP-1  Merged", "SHOP-2  Declined")
}

func TestAKillHidesNoResultAndADryRunIsMarked(t *testing.T) {
	w := newPageWorld(t, "", "")
	w.run("--dry-run")
	b, daemon := w.openPage(t)
	b.await(`[aria-label="Last run"]`, "Ready (dry run)")
	expect.Text(t, b.text(`[aria-label="Runs"] .badge`), "Dry run")
	expect.Equal(t, "what looks Ready", b.number("document.querySelectorAll('.ready').length"), 0)
	b.follow("Merge request")
	b.await("main", "Dry run: this was not opened")
	b.click("autofixd")

	w.addBug("tax", sentry.Issue{})
	hang, hangs := hanging()
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if w.opened().mergeRequests > 0 {
			return hang(request)
		}
		return fixHonestly(request)
	}})
	b.click("Run now")
	<-hangs
	_ = daemon.command.Process.Signal(syscall.SIGKILL)
	b, _ = w.openPage(t)

	b.await(waitingCard, "Return the right word")
	expect.Text(t, b.text(`[aria-label="Held up"]`), "Run 2 was killed")
	b.click("Details")
	b.await(".verdict", "Ready: proven")
	expect.Text(t, b.text(".verdict"), "fails\tpasses", "Download the patch")
	expect.Text(t, b.value(control("Merge request")+".href"), "/merge_requests/1")
}

func TestThePageSaysAllThatTheMergeRequestSays(t *testing.T) {
	w := newPageWorld(t, "limits: {repairs: 0}", "lint: if grep -q right lib/tax.sh; then echo bad-$((6*7)); false; fi")
	w.write("autofixd.yaml", strings.Replace(readFile(w.path("autofixd.yaml")), "junit: report.xml", "", 1))
	w.addBug("tax", sentry.Issue{})
	w.run()
	b, _ := w.openPage(t)
	b.await(waitingCard, "Draft")
	b.do(chromedp.Navigate(b.value("location.href") + "#/runs/1/shop/SHOP-1"))
	b.await(".verdict", "Ready: proven by exit codes")
	expect.Text(t, b.text(".proof"), "run-tests.sh\tfails\tpasses", "This evidence is weaker")

	t.Log("three tabs, and Back")
	b.click("SHOP-2")
	b.await(".verdict", "bad-42")
	b.click("Overview")
	b.await(".stage", "The whole summary")
	b.value("history.back()")
	b.await(".verdict", "bad-42")
}

func TestTheCommandThatShowsTheFailureUndoesNothing(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.lay(map[string]string{"lib/total.sh": "total() { echo wrong; }\n# not committed\n"})
	summary := w.exec(shellFix("total is wrong")...).wantCode(exitOK).stdout
	paste := func() string {
		command := exec.Command("sh", "-c", regexp.MustCompile(`\(fix\(\).*`).FindString(summary))
		before := w.inCheckout("git diff")
		output, err := command.CombinedOutput()
		expect.Equal(t, "the checkout afterwards", w.inCheckout("git diff"), before)
		return fmt.Sprint(string(output), err)
	}
	expect.Text(t, paste(), "patch does not apply")
	w.inCheckout(summaryLine(t, summary, "Apply it"))
	expect.Text(t, paste(), "exit status 1")
	expect.Text(t, w.inCheckout("cat report.xml lib/total.sh"), "total is wrong", "echo right", "# not committed")
}

func TestThePageSaysThatSentryHangs(t *testing.T) {
	w := newPageWorld(t, "", "")
	w.setInterceptor(func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	b, _ := w.openPage(t)
	began := time.Now()
	b.await(`[aria-label="Current errors"]`, "Sentry has not answered")
	if took := time.Since(began); took > time.Minute {
		t.Errorf("that took %s", took)
	}
}

func TestABacktestsCasesStandBesideTheRealFixes(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "chromium")
	backtest := newHistory(t).start(shellBacktest("--last", "1", "--web")...)
	backtest.await("Ctrl-C closes")
	b := openTab(t, regexp.MustCompile(`http\S+\?token=\S+`).FindString(backtest.stderr.String()))
	b.await("main", "Of the Ready, right: 1 of 1")
	b.value("document.querySelector('.case summary').click()")
	b.await(`[aria-label="The real fix"]`, realCode)
	expect.Text(t, b.text(`[aria-label="autofixd’s fix"]`), "tax() { echo right; }")
	expect.NoText(t, b.text(`[aria-label="autofixd’s fix"]`), realCode)
	backtest.signal(os.Interrupt).wantCode(exitOK)
}
