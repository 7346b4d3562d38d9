package web

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
)

const (
	token    = `a-token;with"every&kind=of+sign`
	modelKey = "a-key&of-the-daemon"
	patience = time.Minute
)

// bench is a site with one run going.
type bench struct {
	t          *testing.T
	site       Site
	server     *Server
	run        state.Run
	transcript *state.Transcript
	// work is the run's context.
	work context.Context
}

func newBench(t *testing.T) *bench {
	store := must.Get(state.Open(t.Context(), t.TempDir(), time.Now))
	t.Cleanup(func() { _ = store.Close() })
	t.Cleanup(must.Get(store.Lock(t.Context())))
	b := &bench{t: t, run: must.Get(store.StartRun(t.Context(), "test", false))}
	b.site = Site{
		Store: store, Token: redact.NewSecret(TokenVariable, token), Hosts: []string{"fix.example.com"},
		Scrubber: redact.NewScrubber(redact.NewSecret("XAI_API_KEY", modelKey)),
	}
	b.transcript = must.Get(store.OpenTranscript(b.run, b.site.Scrubber))
	work, release := b.transcript.Attach(t.Context(), func(progress.Event) {})
	b.work = work
	t.Cleanup(release)
	return b
}

func (b *bench) serve() *bench {
	b.server = Serve(b.t.Context(), must.Get(Listen("127.0.0.1:0")), b.site)
	b.t.Cleanup(b.server.Close)
	return b
}

func (b *bench) end(results ...job.Case) {
	for _, c := range results {
		must.Do(b.site.Store.AddResult(b.work, b.run.ID, c, strings.Clone))
	}
	must.Do(b.site.Store.EndRun(b.work, b.run, state.Finished, "the summary"))
}

type headers map[string]string

// open sends a request such as "GET api/site", with the token unless the headers replace it.
func (b *bench) open(line, body string, with headers) *http.Response {
	method, path, _ := strings.Cut(line, " ")
	ctx, cancel := context.WithTimeout(b.t.Context(), patience)
	b.t.Cleanup(cancel)
	request := must.Get(http.NewRequestWithContext(ctx, method, b.server.Address()+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+token)
	for name, value := range with {
		request.Header.Set(name, value)
	}
	request.Host = with["Host"]
	return must.Get(http.DefaultTransport.RoundTrip(request))
}

func (b *bench) want(status int, line, body string, with headers) (string, http.Header) {
	b.t.Helper()
	response := b.open(line, body, with)
	defer response.Body.Close()
	text := string(must.Get(io.ReadAll(response.Body)))
	if response.StatusCode != status {
		b.t.Errorf("%s %s %v gives %d, want %d: %.200s", line, body, with, response.StatusCode, status, text)
	}
	return text, response.Header
}

// follow opens the run's stream, and leaves reading it to the caller.
func (b *bench) follow() io.ReadCloser { return b.open("GET api/runs/1/events", "", nil).Body }

func await[T any](t *testing.T, what string, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		t.Fatalf("waited in vain for %s", what)
		panic("unreachable")
	}
}
