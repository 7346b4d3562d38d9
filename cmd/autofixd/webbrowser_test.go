package main

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"autofixd/internal/testenv"
	"autofixd/internal/testenv/must"
)

// tab is a page in Chromium.
type tab struct {
	t         *testing.T
	ctx       context.Context
	downloads string
}

// keepFaults notes, across reloads, each script that throws and all that the content policy blocks.
const keepFaults = `for (const kind of ['error', 'unhandledrejection', 'securitypolicyviolation'])
	addEventListener(kind, (e) => sessionStorage.faults = (sessionStorage.faults ?? '') + (e.message ?? e.reason ?? e.violatedDirective) + '\n')`

func openTab(t *testing.T, address string) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.WindowSize(1440, 900),
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("disable-gpu", true), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	b := &tab{t: t, downloads: t.TempDir()}
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	ctx, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	b.ctx = ctx
	must.Get(chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: keepFaults}))
	must.Get(chromedp.CallBrowser(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads}))
	b.do(chromedp.Navigate(address))
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatalf("%v, on a page that says:\n%s", err, b.text("body"))
	}
}

// value gives "" while the page is between two documents.
func (b *tab) value(expression string) string {
	value, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	return value
}

// text is what a reader sees in all that match the selector.
func (b *tab) text(selector string) string {
	return b.value(fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.innerText).join('\n')`, selector))
}

func (b *tab) until(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s, on a page that says:\n%s\n%s", what, b.text("body"), b.value("sessionStorage.faults"))
		}
	}
}

func (b *tab) await(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%q in %s", text, selector), func() bool { return strings.Contains(b.text(selector), text) })
}

// press gives the focus to a button or link, and presses Enter.
func (b *tab) press(label string) {
	b.t.Helper()
	focus := fmt.Sprintf(`[...document.querySelectorAll('a, button')].some((e) => e.innerText === %q && (e.focus(), document.activeElement === e))`, label)
	b.until("the control "+label, func() bool { return b.value(focus) == "true" })
	b.do(chromedp.KeyEvent("\r"))
}
