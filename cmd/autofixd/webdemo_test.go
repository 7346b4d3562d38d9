package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
	"strings"
	"testing"

	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestTheDemoWaitsOnItsPageUntilCtrlC(t *testing.T) {
	t.Parallel()
	w := newConfinedWorld(t)
	w.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "TMPDIR=" + w.dir}
	demo := w.start("demo", "--web")
	demo.await("Ctrl-C ends")
	link := regexp.MustCompile(`(http\S+)\?token=\S+`).FindStringSubmatch(demo.stdout.String())
	client := http.Client{Jar: must.Get(cookiejar.New(nil)), Timeout: patience}
	ask := func(method, address, body string) string {
		response, err := client.Do(must.Get(http.NewRequest(method, address, strings.NewReader(body))))
		must.Do(err)
		defer response.Body.Close()
		return string(must.Get(io.ReadAll(response.Body)))
	}

	expect.Text(t, ask(http.MethodGet, link[0], ""), "page/main.js")
	expect.Text(t, ask(http.MethodGet, link[1]+"api/site", ""), "SCRIPTED MODEL", "Pickup orders crash")
	expect.Text(t, ask(http.MethodGet, link[1]+"api/home", ""), `"runs":[]`)
	// This is the one error that needs nothing compiled.
	expect.Text(t, ask(http.MethodPost, link[1]+"api/runs", `{"issue":"SHOP-3"}`), `"run":1`)
	expect.Text(t, ask(http.MethodGet, link[1]+"api/runs/1/events", ""), `"outcome":"issue_only"`, "event: end")
	expect.Text(t, ask(http.MethodGet, link[1]+"api/errors", ""), `"handled":"issue_only"`)
	issue := regexp.MustCompile(`"issue_url":"([^"]+)"`).FindStringSubmatch(ask(http.MethodGet, link[1]+"api/home", ""))[1]
	expect.Text(t, ask(http.MethodGet, link[1]+"post?file="+issue, ""), "<h1>The payment gateway")
	demo.signal(os.Interrupt).wantCode(exitOK)
}
