package sentry

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/source/crash"
	standin "autofixd/internal/standin/sentry"
	"autofixd/internal/system/remote"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

func TestMain(m *testing.M) {
	testenv.SameCases(500)
	m.Run()
}

const testToken = "sntryu_0123456789abcdef"

var (
	midnight = time.Date(2026, 8, 2, 0, 0, 0, 0, time.UTC)
	lastDay  = job.Window{Start: midnight.Add(-day), End: midnight}
)

func newStandin() *standin.Server {
	server := standin.New("acme", testToken)
	server.SetClock(func() time.Time { return midnight })
	server.AddProject("blog")
	server.AddProject("shop")
	return server
}

// serve starts a server and returns the settings of the project acme/shop on it.
func serve(t *testing.T, handler http.Handler) Settings {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Settings{URL: server.URL, Org: "acme", Project: "shop", Token: redact.NewSecret("SHOP_TOKEN", testToken),
		Retry: remote.Policy{Tries: 3, FirstPause: time.Millisecond, LongestPause: 20 * time.Millisecond}}
}

// override answers the paths that end in suffix itself.
func override(next http.Handler, suffix string, answer http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, suffix) {
			answer(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func replyWith(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

func list(t *testing.T, settings Settings) source.Listing {
	t.Helper()
	listing, err := New(settings).Errors(t.Context(), lastDay)
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

func wantProblem(t *testing.T, err error, kind job.ProblemKind, phrases ...string) {
	t.Helper()
	expect.Problem(t, err, kind, phrases...)
	expect.NoText(t, err.Error(), "0123456789abcdef")
}

func mustParse(t *testing.T, data string) *crash.Occurrence {
	t.Helper()
	occurrence, err := ParseEvent([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return occurrence
}
