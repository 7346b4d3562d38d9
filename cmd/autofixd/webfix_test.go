package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
)

func TestThePageOfAFixInChromium(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "chromium")
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.setScript(script{fix: askTwice})
	checkout := w.path("checkout")
	gitOutput(w.dir, "clone", "--quiet", "--branch", "main", w.repo, checkout)
	w.env = append(w.env, "TMPDIR="+t.TempDir())
	startFix := func() (*process, string) {
		fix := w.start("fix", "--web", "--approval", "unlisted", "--repo", checkout, "--project", "shop", "total is wrong")
		fix.await("?token=")
		return fix, regexp.MustCompile(`http\S+\?token=\S+`).FindString(fix.stderr.String())
	}

	fix, link := startFix()
	b := openTab(t, link)
	b.await(".asking", "echo first-")
	expect.NoText(t, b.value("location.href"), "token")
	expect.Text(t, b.text(`[aria-label="Report"]`), "total is wrong")
	b.press("Approve")
	b.await(".asking", "echo second-")
	b.do(chromedp.Reload())
	b.press("Approve")
	b.await(".verdict", "Ready: proven")
	expect.Text(t, b.text(".verdict"), "Download the patch")
	expect.NoText(t, b.text("main"), "Try again", "Home")

	t.Log("a fix opens no issue, and does not say that it has")
	w.setScript(script{fix: always(model.Say("It is as it should be."))})
	idle, link := startFix()
	b.do(chromedp.Navigate(link))
	b.await(".verdict .badge", "No fix")
	idle.signal(os.Interrupt).wantCode(exitOK)
	w.setScript(script{fix: askTwice})

	t.Log("leaving the page ends a fix that is done, and stops one that waits")
	second, link := startFix()
	b.do(chromedp.Navigate(link))
	b.await(".asking", "echo first-")
	b.do(chromedp.Navigate("about:blank"))
	fix.wait().wantCode(exitOK)
	stopped := second.wait()
	expect.Text(t, stopped.stdout+stopped.stderr, "a person stopped the run")
	expect.NoText(t, stopped.stdout+stopped.stderr, "first-42")
}
