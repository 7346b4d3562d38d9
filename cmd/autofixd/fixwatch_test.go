package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
	"autofixd/internal/state"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestFixAsksAtTheTerminal(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.setScript(script{fix: always(writeFix("total").And(model.Shell("sh run-tests.sh", "touch approved", "touch denied", "touch stopped")))})
	p, keyboard := w.startOnTerminal(shellFix("--approval", "unlisted", "total is wrong")...)
	for _, step := range [][2]string{{"touch approved", "y\n"}, {"touch denied", "n\n"}, {"touch stopped", "\x03"}} {
		p.await(step[0] + "\x1b[22m\r\n           Run it? [y/N] ")
		must.Get(io.WriteString(keyboard, step[1]))
	}
	p.await("Apply it:")
	screen := p.wait().wantCode(exitFailed).stdout
	expect.Equal(t, "the questions", strings.Count(screen, "Run it?"), 3)
	expect.Equal(t, "the added line being green", regexp.MustCompile(`\x1b\[32m *\+total`).MatchString(screen), true)
	expect.Equal(t, "what changed", summaryLine(t, screen, "Changed"), "approved, lib/total.sh")
}

// fixPage is a browser on the page of `fix --web`.
type fixPage struct {
	client  *http.Client
	address string
}

func openFixPage(p *process) fixPage {
	p.await("?token=")
	link := regexp.MustCompile(`http://\S+`).FindString(p.stderr.String())
	address, _, _ := strings.Cut(link, "?")
	page := fixPage{&http.Client{Jar: must.Get(cookiejar.New(nil))}, address}
	page.read(strings.TrimPrefix(link, address))
	return page
}

func (p fixPage) read(path string) string {
	response, err := p.client.Get(p.address + path)
	must.Do(err)
	defer response.Body.Close()
	return string(must.Get(io.ReadAll(response.Body)))
}

// follow reads the run's stream until a line holds text, and leaves it open.
func (p fixPage) follow(t *testing.T, text string) (leave func()) {
	t.Helper()
	response, err := p.client.Get(p.address + "api/runs/1/events")
	must.Do(err)
	t.Cleanup(func() { _ = response.Body.Close() })
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return func() { _ = response.Body.Close() }
		}
	}
	t.Fatalf("the stream ended without %q", text)
	return nil
}

func TestFixOnAPage(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.setScript(script{fix: rounds(writeTest("total").And(model.Shell("sed -i s/wrong/right/ lib/total.sh")))})
	p := w.start(shellFix("--web", "--approval", "unlisted", "total is wrong")...)
	page := openFixPage(p)
	expect.Text(t, page.read("api/runs/1"), "total is wrong")
	expect.NoText(t, p.stderr.String(), "Copying")

	page.follow(t, `"question"`)
	store := must.Get(state.Open(t.Context(), w.path(".cache/autofixd/data"), time.Now))
	defer store.Close()
	events := must.Get(store.Events(t.Context(), 1, 0))
	expect.Equal(t, "what is shown before the question", events[len(events)-2].Kind, progress.Diff)
	answer, err := page.client.Post(page.address+"api/runs/1/decisions", "application/json",
		strings.NewReader(fmt.Sprintf(`{"question": %d, "decision": %q}`, events[len(events)-1].Number, progress.Approved)))
	must.Do(err)
	defer answer.Body.Close()
	expect.Equal(t, "the answer's status", answer.StatusCode, http.StatusOK)

	p.await("The page stays up")
	expect.Text(t, page.read("api/runs/1/patch?project=shop&task=FIX-1"), "+total() { echo right; }")
	expect.Text(t, p.signal(os.Interrupt).wantCode(exitOK).stdout, "Ready: proven")
}

func TestClosingThePageStopsTheFix(t *testing.T) {
	t.Parallel()
	w := newShellCheckout(t)
	w.setScript(script{fix: always(writeFix("total").And(model.Shell("sleep 600")))})
	p := w.start(shellFix("--web", "total is wrong")...)
	openFixPage(p).follow(t, "sleep 600")()
	expect.Text(t, p.wait().wantCode(exitFailed).stdout, "Stopped. The patch so far is kept", "a person stopped the run")
}
