package gitlab

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	standin "autofixd/internal/standin/gitlab"
	"autofixd/internal/system/remote"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

const shop, secret, branch = "acme/web/shop.js", "glpat-secret", "autofix/A"

var (
	developer = standin.Person{Username: "developer", Role: standin.Developer}
	reporter  = standin.Person{Username: "reporter", Role: standin.Reporter}
	stranger  = standin.Person{Username: "stranger"}
)

type bench struct {
	*standin.Server
	t        *testing.T
	settings forge.Settings
	web      *httptest.Server
	// front takes each request in the stand-in's place once it is set.
	front atomic.Pointer[http.HandlerFunc]
}

func newBench(t *testing.T) *bench {
	b := &bench{Server: standin.New(t.TempDir(), secret), t: t}
	b.must(b.AddProject(shop))
	b.must(b.Commit(shop, "main", developer, map[string]string{"a": "1"}))
	b.must(b.Commit(shop, branch, developer, map[string]string{"a": "2"}))
	b.serve(b.ServeHTTP)
	b.web = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*b.front.Load())(w, r) }))
	t.Cleanup(b.web.Close)
	b.settings = forge.Settings{
		Repo: b.web.URL + "/" + shop + ".git", Token: redact.NewSecret("SHOP_TOKEN", secret),
		Retry: remote.Policy{Tries: 3, FirstPause: time.Microsecond, LongestPause: time.Millisecond},
	}
	return b
}

func (b *bench) serve(handler http.HandlerFunc) { b.front.Store(&handler) }

// disturb hands the first n requests that match to fault, and counts all that match.
func (b *bench) disturb(n int32, method, pathEnd string, fault http.HandlerFunc) *atomic.Int32 {
	var seen atomic.Int32
	b.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == method && strings.HasSuffix(r.URL.Path, pathEnd) && seen.Add(1) <= n {
			fault(w, r)
		} else {
			b.ServeHTTP(w, r)
		}
	})
	return &seen
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// must ends the test if the last of a call's results is an error.
func (b *bench) must(results ...any) {
	b.t.Helper()
	if err, failed := results[len(results)-1].(error); failed {
		b.t.Fatal(err)
	}
}

func (b *bench) forge() *Forge {
	b.t.Helper()
	f, err := New(b.settings)
	b.must(err)
	return f
}

func (b *bench) listOwn(formerAuthors ...string) forge.Record {
	b.t.Helper()
	record, err := b.forge().ListOwn(b.t.Context(), formerAuthors)
	b.must(err)
	return record
}

func (b *bench) openIssue() (forge.Issue, error) {
	return b.forge().OpenIssue(b.t.Context(), forge.NewIssue{Token: "k", Title: "Crash", Body: "It crashes."})
}

func (b *bench) comment() error { return b.forge().Comment(b.t.Context(), 1, "again", "Again.") }

func (b *bench) openRequest() (forge.MergeRequest, error) {
	return b.forge().OpenMergeRequest(b.t.Context(), forge.NewMergeRequest{Title: "Mend", Body: marker.Lines(marker.Key("k")), Branch: branch, Base: "main"})
}

func wantProblem(t *testing.T, err error, kind job.ProblemKind, words string) {
	t.Helper()
	expect.Problem(t, err, kind, words)
	expect.NoText(t, err.Error(), secret)
}
