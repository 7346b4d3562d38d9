package llm_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/standin/model"
	"autofixd/internal/system/remote"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/redact"
)

const key = "test-key-0123456789"

func serve(t *testing.T, handler http.Handler) llm.Model {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return llm.Model{Name: "grok-4.3", URL: server.URL + "/v1/", Key: redact.NewSecret("XAI_API_KEY", key)}
}

func threeTries() llm.Options {
	return llm.Options{Retry: remote.Policy{Tries: 3, FirstPause: time.Millisecond, LongestPause: time.Millisecond}}
}

// inOrder gives each request the next reply, retries included, and then the last one.
func inOrder(replies ...model.Reply) *model.Server {
	var served atomic.Int64
	return model.New(key, func(model.Request) model.Reply {
		return replies[min(int(served.Add(1)), len(replies))-1]
	})
}

// canned answers every request with the same bytes.
type canned struct {
	status            int
	contentType, body string
	served            atomic.Int64
}

func (c *canned) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	c.served.Add(1)
	w.Header().Set("Content-Type", c.contentType)
	w.Header().Set("Location", "/elsewhere?key="+key)
	w.Header().Set("X-Request-Id", "req-7")
	w.WriteHeader(c.status)
	_, _ = io.WriteString(w, c.body)
}

func hello() llm.Request { return llm.Request{Input: []llm.Item{llm.User("Hello")}} }

// ledger refuses a context that has ended, as a database does.
type ledger struct {
	spent   job.Money
	charges int
	broken  error
}

func (l *ledger) Spent(ctx context.Context) (job.Money, error) { return l.spent, ctx.Err() }

func (l *ledger) Add(ctx context.Context, usage job.Usage) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	l.spent += usage.Cost
	l.charges++
	return l.broken
}

func budgeted(ctx context.Context, setting string, limit job.Money) (context.Context, *ledger) {
	spending := &ledger{}
	return llm.WithBudget(ctx, llm.Budget{Setting: setting, Cap: limit, Ledger: spending}), spending
}

func wantProblem(t *testing.T, err error, kind job.ProblemKind, phrase string) {
	t.Helper()
	expect.Failure(t, err, kind, phrase)
	expect.NoText(t, err.Error(), key[:8])
}
