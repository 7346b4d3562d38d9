package main

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const markup = `<img src=x onerror="document.title='run'"><b>bold</b>`

// servePage starts the daemon, and returns the page's address.
func (w *world) servePage() (*process, string) {
	daemon := w.start("serve")
	daemon.await("Waiting for the next run")
	return daemon, regexp.MustCompile(`The page is at (\S+)`).FindStringSubmatch(daemon.stderr.String())[1]
}

// askTwice runs two commands that need approval, and whose output is not in their text.
func askTwice(request model.Request) model.Reply {
	switch request.Turn {
	case 1:
		return model.Shell("echo first-$((6*7))").Thinking("I wonder about " + markup)
	case 2:
		return model.Shell("echo second-$((8*9))")
	case 3:
		return writeTest("total").And(writeFix("total"), model.Shell("cat lib/greet.sh"))
	}
	return model.Say("The function said the wrong word.")
}

func TestThePageInChromium(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "chromium")
	w := newWorld(t)
	w.addBug("total", sentry.Issue{Title: "total is wrong " + markup})
	w.configure(middayZone()+"\nweb: {listen: 0}", "approval: unlisted")
	w.setScript(script{fix: askTwice})
	daemon, address := w.servePage()
	defer daemon.signal(syscall.SIGTERM)
	runs := func() int { return len(decode[statusJSON](w.exec("status", "--json")).Runs) }

	b := openTab(t, address)
	b.await("h1", "needs its token")
	b.do(chromedp.SendKeys(chromedp.CSS("input"), "a guess\r"))
	b.await(".trouble", "not this page's token")
	expect.Equal(t, "the form's style", b.value("getComputedStyle(document.body).margin"), "0px")
	b.do(chromedp.SendKeys(chromedp.CSS("input"), strings.TrimSpace(readFile(w.path("data", "web-token")))+" \r"))
	b.await(`[aria-label="Current errors"]`, markup)
	expect.Equal(t, "the address", b.value("location.href"), address)

	t.Log("start, and reload while a command waits")
	b.press("Fix it")
	b.await(".asking", "echo first-$((6*7))")
	b.do(chromedp.Reload())
	b.await(".asking", "echo first-$((6*7))")
	b.await(`[aria-label="Report"]`, markup)
	expect.Equal(t, "the reasoning", b.text(".reasoning"), "I wonder about "+markup)
	expect.Equal(t, "elements made of the markup", b.value("document.querySelectorAll('main img').length"), "0")

	t.Log("no second run starts meanwhile")
	b.press("Home")
	b.press("Run now")
	b.await("#toast", "A run is going already")
	b.do(chromedp.Click(chromedp.CSS(".going")))

	t.Log("approve, and deny")
	b.press("Approve")
	b.await(".asking", "echo second-$((8*9))")
	b.press("Deny")
	b.await("#status", "Finished")
	b.await(".verdict", "Ready: proven")
	expect.Text(t, b.text(".terminal"), "Approved", "first-42", "Denied")
	expect.NoText(t, b.text(".terminal"), "second-72")
	expect.Text(t, b.text(".proof"), "tests/total_test.sh\tfails\tpasses")
	expect.Text(t, b.text(`[aria-label="Files read"]`), "lib/greet.sh")
	expect.Text(t, b.text("#change .added"), "total() { echo right; }")
	expect.Text(t, b.text(".turn"), "% cached")
	expect.Text(t, b.value(`document.querySelector('.verdict a[target]').href`), w.gitlabURL, "/merge_requests/1")
	expect.Equal(t, "runs", runs(), 1)

	t.Log("download")
	b.press("Download the patch")
	patch := filepath.Join(b.downloads, "SHOP-1.patch")
	b.until("the download", func() bool { _, err := os.Stat(patch); return err == nil })
	expect.Equal(t, "the patch", readFile(patch), readFile(w.path("data", "runs", "1", "shop", "SHOP-1.patch")))

	t.Log("try the handled error again, and stop")
	b.press("Home")
	b.await(`[aria-label="Waiting for review"]`, "Return the right word")
	b.press("Try again")
	b.await("dialog", "has an open merge request")
	expect.Text(t, b.value("document.querySelector('dialog a').href"), "/merge_requests/1")
	b.press("Cancel")
	expect.Equal(t, "runs", runs(), 1)
	b.press("Try again")
	b.press("Open a second one")
	b.await(".asking", "echo first-")
	b.press("Stop")
	b.await("#status", "Stopped")
	b.await(".terminal", "Denied: the run was stopped")
	expect.Equal(t, "the question", b.text(".asking"), "")
	w.wantOpened(opened{issues: 1, branches: 1, mergeRequests: 1})

	t.Log("describe a bug")
	w.setScript(script{fix: always(model.Say("It is as it should be."))})
	b.press("Home")
	b.do(chromedp.SendKeys(chromedp.CSS("textarea"), "The greeting is <i>cold</i>"))
	b.press("Fix this bug")
	b.await(".verdict", "It is as it should be.")
	expect.Text(t, b.text(`[aria-label="Report"]`), "The greeting is <i>cold</i>")
}

func TestServeRefusesATakenPortAndAShortToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	taken := must.Get(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	w.configure("web: {listen: '"+taken.Addr().String()+"'}", "")

	expect.Text(t, w.exec("serve").wantCode(exitUsage).stderr, taken.Addr().String(), "address already in use", "web.listen")

	w.env = append(w.env, "AUTOFIXD_WEB_TOKEN=too-short")
	expect.Text(t, w.exec("serve").wantCode(exitUsage).stderr, "AUTOFIXD_WEB_TOKEN is shorter than")
}

func TestServeTakesItsTokenFromTheSecretAndStartsNothingOnABadOrder(t *testing.T) {
	t.Parallel()
	const token = "test-token-for-the-web-page"
	w := newWorld(t)
	w.configure(middayZone()+"\nweb: {listen: 0}", "")
	w.env = append(w.env, "AUTOFIXD_WEB_TOKEN="+token)
	daemon, address := w.servePage()

	for _, order := range []string{``, `{"issue":""}`, `{"words":" "}`, `{"project":"other"}`, `{"isue":"SHOP-1"}`} {
		request := must.Get(http.NewRequest(http.MethodPost, address+"api/runs", strings.NewReader(order)))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := http.DefaultClient.Do(request)
		must.Do(err)
		response.Body.Close()
		expect.Equal(t, "the answer to "+order, response.StatusCode, http.StatusBadRequest)
	}

	expect.Equal(t, "runs", len(decode[statusJSON](w.exec("status", "--json")).Runs), 0)
	expect.NoText(t, daemon.signal(syscall.SIGTERM).wantCode(exitOK).stderr, token)
}
