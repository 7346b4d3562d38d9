package main

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"autofixd/internal/standin/model"
	"autofixd/internal/testenv/expect"
)

// turns has the fixer make those calls, one for each turn.
func turns(replies ...model.Reply) script {
	return script{fix: func(request model.Request) model.Reply { return replies[min(request.Turn, len(replies))-1] }}
}

func TestALiveRunShowsEditsAndOutputAndStopsFromAnyTab(t *testing.T) {
	w := newPageWorld(t, "", "")
	w.setScript(turns(
		model.Shell(`printf 'step 1\rstep 2\rdone  \n'; head -c 15000 /dev/zero | tr '\0' x`),
		writeFix("total").And(model.Shell("echo so-far-$((6*7)); sleep 170"))))
	b, _ := w.openPage(t)
	b.click("Fix it")

	b.await(".live", "so-far-42")
	b.await("#change .added", "echo right")
	expect.Text(t, b.text(".lines .output"), "done")
	expect.NoText(t, b.text(".lines .output"), "step")
	if height := b.number("Math.max(...[...document.querySelectorAll('.output')].map((e) => e.offsetHeight))"); height > 500 {
		t.Errorf("an output is %d px tall", height)
	}

	last := b
	for range 6 {
		last = newTab(b.ctx, t, b.value("location.href"))
		last.await(".live", "so-far-42")
	}
	last.click("Stop")
	last.await(".verdict .badge", "Stopped")
	expect.Text(t, last.text(`[aria-label="Change"]`), "Not checked", "echo right")
	expect.Text(t, last.text(".lines .output"), "so-far-42")
	expect.NoText(t, last.text("main"), "Failed", "Download the patch", "Nothing was changed")
}

func TestAFoldedFileStaysFoldedAndNoClickAnswersTwice(t *testing.T) {
	w := newPageWorld(t, "", "approval: unlisted")
	w.setScript(turns(
		writeFix("total").And(model.Shell("echo $((1))")),
		writeTest("total").And(model.Shell("echo $((2))")),
		model.WriteFile("a.txt", strings.Repeat("a line of a\n", 20_000)).And(
			model.WriteFile("b.txt", strings.Repeat("a line of b\n", 20_000)), model.Shell("echo $((3))")),
		model.Hang()))
	b, _ := w.openPage(t)
	b.click("Fix it")
	b.await(".asking", "$((1))")
	b.click("lib/total.sh")

	// On a busy machine the next question may come too late for the second click.
	b.value(`(() => {
		const [asking, end] = [document.querySelector('.asking'), performance.now() + 900]
		const approve = () => asking.querySelector('button').click()
		new MutationObserver(() => performance.now() < end && asking.innerText.includes('$((2))') && approve())
			.observe(asking, { childList: true })
		approve()
	})()`)
	b.await("#change", "tests/total_test.sh")
	time.Sleep(2 * time.Second)
	b.await(".asking", "$((2))")
	expect.Equal(t, "the files that are open", b.value("[...document.querySelectorAll('.file')].map((file) => file.open)"), "false,true")

	b.click("Approve")
	b.await("#change .trouble", "too large to show")
	expect.Text(t, b.text("#change"), "a line of a", "tests/total_test.sh")
	expect.NoText(t, b.text("#change .file:first-of-type"), "a line of b")
}

func TestHomeKeepsTheReadersPlace(t *testing.T) {
	w := newPageWorld(t, "", "")
	w.run()
	b, _ := w.openPage(t)
	b.do(chromedp.EmulateViewport(390, 500))
	const words, typed = "The greeting is cold", "document.querySelector('textarea').value"
	b.await(waitingCard, "Return the right word")
	b.do(chromedp.SendKeys(chromedp.CSS("textarea"), words))
	scroll := b.number("scrollY")

	t.Log("look at a run, and go back")
	b.click("Details")
	b.await(".verdict", "Ready")
	b.value("history.back()")
	b.await(waitingCard, "Return the right word")
	expect.Equal(t, "the place", []any{b.value(typed), b.number("scrollY"), scroll > 0}, []any{words, scroll, true})

	t.Log("a run changes Home meanwhile")
	b.press("The whole summary")
	w.run("--dry-run")
	b.await(`[aria-label="Runs"]`, "Run 2")
	expect.Equal(t, "the fold", b.value("[document.activeElement.innerText, document.activeElement.parentNode.open]"), "The whole summary,true")

	t.Log("the run for the words fails, and the page is loaded anew")
	w.setScript(script{fix: always(model.OutOfCredit())})
	b.click("Fix this bug")
	b.await("#status", "Failed")
	b.click("Home")
	b.do(chromedp.Reload())
	b.await(`[aria-label="Runs"]`, "Run 3")
	expect.Equal(t, "the words", b.value(typed), words)

	b.value(typed + " = 'x'.repeat(300_000)")
	b.click("Fix this bug")
	b.await("#toast", "more than the 256 KB")
}
