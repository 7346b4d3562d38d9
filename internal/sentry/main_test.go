package sentry

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/redact"
	"autofixd/internal/remote"
	standin "autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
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

func list(t *testing.T, settings Settings) Listing {
	t.Helper()
	listing, err := New(settings).Errors(t.Context(), lastDay)
	if err != nil {
		t.Fatal(err)
	}
	return listing
}

func wantProblem(t *testing.T, err error, kind job.ProblemKind, phrases ...string) {
	t.Helper()
	problem, ok := errors.AsType[*job.Problem](err)
	if !ok || problem.Kind != kind || problem.Remedy == "" {
		t.Fatalf("got %#v, want a problem of kind %d with a remedy", err, kind)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%q does not say %q", err, phrase)
		}
	}
	if strings.Contains(err.Error(), "0123456789abcdef") {
		t.Errorf("%q shows the token", err)
	}
}

func mustParse(t *testing.T, data string) *job.Occurrence {
	t.Helper()
	occurrence, err := ParseEvent([]byte(data))
	if err != nil {
		t.Fatal(err)
	}
	return occurrence
}

// tree holds files by path.
type tree map[string]string

// emptyFiles makes a tree of the paths in names, which spaces divide.
func emptyFiles(names string) tree {
	files := tree{}
	for name := range strings.FieldsSeq(names) {
		files[name] = ""
	}
	return files
}

func (t tree) with(name, content string) tree {
	t[name] = content
	return t
}

func (t tree) Files() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) ReadFile(name string) ([]byte, error) {
	if content, ok := t[name]; ok {
		return []byte(content), nil
	}
	return nil, fs.ErrNotExist
}

func withStack(frames ...job.Frame) *job.Occurrence {
	return &job.Occurrence{Exceptions: []job.Exception{{Frames: frames}}}
}

// places writes sites as "path:line", with spaces between them.
func places(sites []job.Site) string {
	var all []string
	for _, site := range sites {
		all = append(all, fmt.Sprintf("%s:%d", site.Path, site.Line))
	}
	return strings.Join(all, " ")
}

func numbered(first int, texts ...string) []job.SourceLine {
	var lines []job.SourceLine
	for i, text := range texts {
		lines = append(lines, job.SourceLine{Number: first + i, Text: text})
	}
	return lines
}
