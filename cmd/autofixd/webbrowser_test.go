package main

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// reader looks at a page in any browser.
type reader struct {
	t *testing.T
	// value gives "" while the page is between two documents.
	value func(expression string) string
}

// tab is a page in Chromium.
type tab struct {
	reader
	ctx       context.Context
	downloads string
}

// keepFaults notes, across reloads, each script that throws and all that the content policy blocks.
const keepFaults = `for (const kind of ['error', 'unhandledrejection', 'securitypolicyviolation'])
	addEventListener(kind, (e) => sessionStorage.faults = (sessionStorage.faults ?? '') + (e.message ?? e.reason ?? e.violatedDirective) + '\n')`

func openTab(t *testing.T, address string) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1440, 900),
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	b := newTab(allocator, t, address)
	must.Get(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads}))
	return b
}

// newTab is in the browser of another tab's context, or in a new one.
func newTab(parent context.Context, t *testing.T, address string) *tab {
	ctx, quit := chromedp.NewContext(parent)
	t.Cleanup(quit)
	b := &tab{ctx: ctx, downloads: t.TempDir(), reader: reader{t, func(expression string) string {
		value, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")"))
		return value
	}}}
	must.Get(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: keepFaults}))
	b.do(chromedp.Navigate(address))
	t.Cleanup(func() { expect.Equal(t, "the page's faults", b.value("sessionStorage.faults ?? ''"), "") })
	return b
}

// openPage starts the daemon, and opens its page.
func (w *world) openPage(t *testing.T) (*tab, *process) {
	daemon, address := w.servePage()
	t.Cleanup(func() { _ = daemon.command.Process.Signal(syscall.SIGTERM); daemon.wait() })
	return openTab(t, address+"?token="+strings.TrimSpace(readFile(w.path("data", "web-token")))), daemon
}

// newPageWorld has one bug, and a config with a page.
func newPageWorld(t *testing.T, top, project string) *world {
	t.Parallel()
	testenv.Program(t, "chromium")
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure(middayZone()+"\nweb: {listen: 0}\n"+top, project)
	return w
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v, on a page that says:\n%s", err, b.text("body"))
	}
}

// text is what a reader sees in all that match the selector.
func (b reader) text(selector string) string {
	return b.value(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.innerText).join('\n')`, selector))
}

func (b reader) until(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s, on a page that says:\n%s\n%s", what, b.text("body"), b.value("sessionStorage.faults"))
		}
	}
}

func (b reader) await(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%q in %s", text, selector), func() bool { return strings.Contains(b.text(selector), text) })
}

// control is a script's expression for the first button, link or fold with that label.
func control(label string) string {
	return fmt.Sprintf(`[...document.querySelectorAll('a, button:enabled, summary')].find((e) => e.innerText.split('\n')[0] === %q)`, label)
}

func (b reader) click(label string) {
	b.t.Helper()
	b.until("the control "+label, func() bool { return b.value("("+control(label)+".click(), 'done')") == "done" })
}

// follow goes where a link leads, in this tab.
func (b reader) follow(label string) {
	b.t.Helper()
	b.until("the link "+label, func() bool { return b.value("location.href = "+control(label)+".href") != "" })
}

func (b reader) number(expression string) int {
	return must.Get(strconv.Atoi(b.value("Math.round(" + expression + ")")))
}

// press gives the focus to a button or link, and presses Enter.
func (b *tab) press(label string) {
	b.t.Helper()
	focus := fmt.Sprintf(`[...document.querySelectorAll('a, button, summary')].some((e) => e.innerText === %q && (e.focus(), document.activeElement === e))`, label)
	b.until("the control "+label, func() bool { return b.value(focus) == "true" })
	b.do(chromedp.KeyEvent("\r"))
}
