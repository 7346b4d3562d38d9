package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestTheDemoWaitsOnItsPageUntilCtrlC(t *testing.T) {
	t.Parallel()
	w := newConfinedWorld(t)
	w.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + w.dir, "TMPDIR=" + w.dir}
	demo := w.start("demo", "--web")
	demo.await("Ctrl-C ends")
	link := regexp.MustCompile(`(http\S+)\?token=\S+`).FindStringSubmatch(demo.stdout.String())
	client := http.Client{Jar: must(cookiejar.New(nil)), Timeout: patience}
	ask := func(method, address, body string) string {
		response, err := client.Do(must(http.NewRequest(method, address, strings.NewReader(body))))
		check(err)
		defer response.Body.Close()
		return string(must(io.ReadAll(response.Body)))
	}

	wantText(t, ask(http.MethodGet, link[0], ""), "page/main.js")
	wantText(t, ask(http.MethodGet, link[1]+"api/site", ""), "SCRIPTED MODEL", "Pickup orders crash")
	wantText(t, ask(http.MethodGet, link[1]+"api/home", ""), `"runs":[]`)
	// This is the one error that needs nothing compiled.
	wantText(t, ask(http.MethodPost, link[1]+"api/runs", `{"issue":"SHOP-3"}`), `"run":1`)
	wantText(t, ask(http.MethodGet, link[1]+"api/runs/1/events", ""), `"outcome":"issue_only"`, "event: end")
	wantText(t, ask(http.MethodGet, link[1]+"api/errors", ""), `"handled":"issue_only"`)
	demo.signal(os.Interrupt).wantCode(exitOK)
}
