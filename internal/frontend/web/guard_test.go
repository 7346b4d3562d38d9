package web

import (
	"io/fs"
	"net/http"
	"os"
	"strings"
	"testing"

	"autofixd/internal/testenv/must"
)

func TestEverythingNeedsTheToken(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()
	lines := []string{"GET ", "GET ?token=wrong", "GET api/site", "GET api/site?" + tokenQuery(b.site.Token), "GET api/home", "GET api/errors", "POST api/runs",
		"GET api/runs/1", "GET api/runs/1/events", "GET api/runs/1/patch", "POST api/runs/1/stop", "POST api/runs/1/decisions"}
	for _, file := range must.Get(fs.Glob(page, "page/*")) {
		lines = append(lines, "GET "+file)
	}
	for _, line := range lines {
		for _, wrong := range []string{"", "Bearer ", "Bearer " + token[1:]} {
			b.want(http.StatusUnauthorized, line, "", headers{"Authorization": wrong})
		}
	}
	if must.Get(b.site.Store.AskedToStop(t.Context(), 1)) {
		t.Error("a request without the token stopped the run")
	}
}

func TestTheLinkMovesItsTokenToACookie(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()

	_, header := b.want(http.StatusSeeOther, "GET "+strings.TrimPrefix(b.server.Link(), b.server.Address()), "", headers{"Authorization": "", "Sec-Fetch-Site": "cross-site"})

	cookie := must.Get(http.ParseSetCookie(header.Get("Set-Cookie")))
	if header.Get("Location") != "./" || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("the answer is %v", header)
	}
	_, header = b.want(http.StatusOK, "GET ", "", headers{"Authorization": "", "Cookie": cookie.Name + "=" + cookie.Value})
	if policy := header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
	b.want(http.StatusUnauthorized, "GET ", "", headers{"Authorization": "", "Cookie": cookie.Name + "=x" + cookie.Value})
}

func TestOtherHostsAndOriginsAreRefused(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()
	for _, with := range []headers{
		{"Host": "other.example"}, {"Host": "localhost.other.example"}, {"Host": "other.example", "Origin": "http://other.example"},
		{"Origin": "https://other.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, {"Origin": "https://fix.example.com:8443"},
		{"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"},
	} {
		b.want(http.StatusForbidden, "POST api/runs/1/stop", "", with)
		b.want(http.StatusForbidden, "GET api/runs/1", "", with)
	}
	for _, with := range []headers{
		{"Host": "localhost:9", "Origin": "http://localhost:9"}, {"Host": "[::1]:9"}, {"Host": "Fix.Example.com:8443"},
		{"Origin": "https://fix.example.com", "Sec-Fetch-Site": "same-origin"},
	} {
		b.want(http.StatusOK, "POST api/runs/1/stop", "", with)
	}
}

func TestTheKeptTokenLastsAndIsPrivate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := must.Get(KeptToken(dir))
	must.Do(CheckToken(first))
	if must.Get(KeptToken(dir)).Reveal() != first.Reveal() || must.Get(KeptToken(t.TempDir())).Reveal() == first.Reveal() {
		t.Error("a folder must have one token, and its own")
	}
	if mode := must.Get(os.Stat(TokenPath(dir))).Mode(); mode != 0o600 {
		t.Errorf("the file's mode is %v", mode)
	}
	must.Do(os.WriteFile(TokenPath(dir), nil, 0o600))
	must.Do(CheckToken(must.Get(KeptToken(dir))))
}
