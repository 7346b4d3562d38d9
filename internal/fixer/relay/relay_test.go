package relay_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"autofixd/internal/fixer/relay"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/text/redact"
)

const (
	realKey = "the-real-test-key"
	dummy   = "the-dummy"
	// A token in costs a dollar, one from the cache a tenth, and one out ten.
	completed = `data: {"type":"response.completed","response":{"usage":{"input_tokens":2,"output_tokens":1}}}` + "\n\n"
)

// bench is a relay with an open round, before a server that always answers the same.
type bench struct {
	*relay.Relay
	ctx   context.Context
	end   func() (relay.Tally, error)
	spent job.Money
	// got has the path, the headers and the body of each request that reached the server.
	got []string
}

func (b *bench) Spent(context.Context) (job.Money, error) { return b.spent, nil }

func (b *bench) Add(_ context.Context, usage job.Usage) error {
	b.spent += usage.Cost
	return nil
}

func newBench(t *testing.T, status int, reply string, turns int, capUSD float64) *bench {
	b := new(bench)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var seen strings.Builder
		_ = r.Header.Write(&seen)
		_, _ = io.Copy(&seen, r.Body)
		b.got = append(b.got, r.RequestURI+"\n"+seen.String())
		w.Header().Set("X-Echo", realKey)
		if strings.HasPrefix(reply, "data:") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	model := llm.Model{Name: "m", URL: server.URL + "/api", Key: redact.NewSecret("KEY", realKey), Prices: &llm.Prices{Input: 1e6, CachedInput: 1e5, Output: 1e7}}
	b.Relay = relay.New(llm.New(model, llm.Options{}), redact.NewSecret("", dummy), turns)
	ctx, stop := context.WithCancelCause(llm.WithBudget(t.Context(), llm.Budget{Setting: "cap", Cap: job.Dollars(capUSD), Ledger: b}))
	t.Cleanup(func() { stop(nil) })
	b.ctx, b.end = ctx, b.Begin(ctx, stop)
	return b
}

func (b *bench) send(method, target, body string, header http.Header) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	request.Header = header
	b.ServeHTTP(reply, request)
	return reply
}

func bearer() http.Header { return http.Header{"Authorization": {"Bearer " + dummy}} }

func (b *bench) post(path, body string) *httptest.ResponseRecorder {
	return b.send(http.MethodPost, "/v1"+path, body, bearer())
}

func TestEachFormatIsPassedOnAndCounted(t *testing.T) {
	const chatUsage = `{"usage":{"prompt_tokens":11,"completion_tokens":1,"total_tokens":13,"prompt_tokens_details":{"cached_tokens":10}}}`
	for name, c := range map[string]struct {
		path, reply, sent string
		usd               float64
	}{
		"a stream":           {"/responses", completed, `{"stream":true}`, 12},
		"a stated cost":      {"/responses/compact", `{"usage":{"input_tokens":9,"cost_in_usd_ticks":5000000000}}`, "", 0.5},
		"a chat":             {"/chat/completions", "data: {\"usage\":null}\n\ndata: " + chatUsage + "\n\ndata: [DONE]\n\n", `"include_usage":true`, 22},
		"a stream cut short": {"/responses", "data: {}\n\n", "", 3},
		"a count of tokens":  {"/messages/count_tokens", `{"input_tokens":5}`, "", 0},
	} {
		b := newBench(t, http.StatusOK, c.reply, 0, 0)
		b.Report(job.Dollars(100))
		reply := b.post(c.path+"?other=1", `{"stream":true}`)
		if _, err := b.end(); err != nil || reply.Body.String() != c.reply || b.spent != job.Dollars(c.usd) {
			t.Errorf("%s: answered %q for %s (%v), want $%v", name, reply.Body, b.spent, err, c.usd)
		}
		if got := b.got[0]; !strings.HasPrefix(got, "/api"+c.path+"\n") || !strings.Contains(got, "Bearer "+realKey) || !strings.Contains(got, c.sent) {
			t.Errorf("%s: the server got %s", name, got)
		}
	}
}

func TestAnthropicsCallsAreCountedOneByOne(t *testing.T) {
	b := newBench(t, http.StatusOK, `data: {"type":"message_start","message":{"usage":{"input_tokens":1,"output_tokens":1,`+
		`"cache_read_input_tokens":10,"cache_creation_input_tokens":4}}}`+"\n\n"+
		`data: {"type":"message_delta","usage":{"input_tokens":null,"output_tokens":2}}`+"\n\n", 0, 50)
	for range 3 {
		b.send(http.MethodPost, "/v1/messages", "{}", http.Header{"X-Api-Key": {dummy}, "Anthropic-Version": {"1"}, "Cookie": {"crumb"}})
	}
	if got := b.got[0]; !strings.Contains(got, "X-Api-Key: "+realKey) || !strings.Contains(got, "Anthropic-Version") || strings.Contains(got, "crumb") {
		t.Errorf("the server got %s", got)
	}
	if _, over := errors.AsType[*llm.OverBudget](context.Cause(b.ctx)); !over || len(b.got) != 2 || b.spent != job.Dollars(2*27) {
		t.Errorf("%d calls passed for %s, and the round ended with %v", len(b.got), b.spent, context.Cause(b.ctx))
	}
	b.Report(job.Dollars(60))
	if _, err := b.end(); b.spent != job.Dollars(60) {
		t.Errorf("%s was charged after the agent's report (%v)", b.spent, err)
	}
}

func TestACallNamesOnlyTheConfiguredModel(t *testing.T) {
	b := newBench(t, http.StatusOK, completed, 0, 0)
	b.Only = "m"
	for i, body := range []string{`{"model":"dear"}`, `{"model":"dear","model":"m"}`, `{"Model":"dear","fallbacks":["dear"]}`, `{}`} {
		b.post("/responses", body)
		if !strings.HasSuffix(b.got[i], `{"model":"m"}`) {
			t.Errorf("for %s the server got %s", body, b.got[i])
		}
	}
	b.Only = "sonnet"
	for asked, want := range map[string]string{"claude-sonnet-5": "claude-sonnet-5", "claude-opus-5": "sonnet"} {
		b.post("/responses", `{"model":"`+asked+`"}`)
		if sent := b.got[len(b.got)-1]; !strings.HasSuffix(sent, `{"model":"`+want+`"}`) {
			t.Errorf("under an alias, %s became %s", asked, sent)
		}
	}
}

func TestCallsAtOnceKeepToTheLimits(t *testing.T) {
	for want, b := range map[string]*bench{
		"limit of turns": newBench(t, http.StatusOK, completed, 2, 0),
		"cap is $13.00":  newBench(t, http.StatusOK, completed, 0, 13),
	} {
		var calls sync.WaitGroup
		for range 6 {
			calls.Go(func() { b.post("/responses", "{}") })
		}
		calls.Wait()
		if tally, _ := b.end(); len(b.got) != 2 || tally.Turns != 2 || !strings.Contains(context.Cause(b.ctx).Error(), want) {
			t.Errorf("%d calls passed, and the round ended with %v; want 2 and %q", len(b.got), context.Cause(b.ctx), want)
		}
	}
}

func TestNoReplyHoldsTheKey(t *testing.T) {
	for _, c := range []struct {
		status int
		reply  string
		stops  bool
	}{
		{200, `{"echo":"` + realKey + `"}`, false},
		{200, `data: {"echo":"` + realKey + `"}` + "\n\n", false},
		{400, `{"error":"cannot read ` + realKey + `"}`, false},
		{401, `{"error":"Incorrect API key ` + realKey + `"}`, true},
	} {
		b := newBench(t, c.status, c.reply, 0, 0)
		reply := b.post("/responses", "{}")
		if text := reply.Body.String() + reply.Header().Get("X-Echo"); strings.Contains(text, realKey) || !strings.Contains(text, "[secret]") {
			t.Errorf("the agent got %s", text)
		}
		if stopped := context.Cause(b.ctx); (stopped != nil) != c.stops {
			t.Errorf("HTTP %d ended the round with %v", c.status, stopped)
		}
	}
}

func TestAPlaceholderForAKeyIsLeftInReplies(t *testing.T) {
	const reply = "if cart == EMPTY"
	if got := llm.New(llm.Model{Key: redact.NewSecret("KEY", "EMPTY")}, llm.Options{}).WithoutKey([]byte(reply)); string(got) != reply {
		t.Errorf("the agent got %s", got)
	}
}

func TestACallThatTimesOutIsCounted(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	model := llm.New(llm.Model{URL: server.URL, Prices: &llm.Prices{Input: 1e6}}, llm.Options{Timeout: 50 * time.Millisecond})
	b := &bench{Relay: relay.New(model, redact.NewSecret("", dummy), 0)}
	var stopped error
	b.Begin(llm.WithBudget(t.Context(), llm.Budget{Cap: job.Dollars(1), Ledger: b}), func(err error) { stopped = err })
	if b.post("/responses", `{"stream":true}`); b.spent != job.Dollars(3) || stopped == nil {
		t.Errorf("%s was charged, and the round ended with %v", b.spent, stopped)
	}
}

func TestOnlyTheAgentsCallsOfTheModelPass(t *testing.T) {
	b := newBench(t, http.StatusOK, completed, 0, 0)
	for _, target := range []string{"/v1/files", "/v1/messages/batches", "/v1/responses/../api-key", "/v1/responses/1", "/responses"} {
		if code := b.send(http.MethodPost, target, "{}", bearer()).Code; code != http.StatusNotFound {
			t.Errorf("%s gave %d", target, code)
		}
	}
	b.send(http.MethodGet, "/v1/responses", "{}", bearer())
	b.send(http.MethodPost, "/v1/responses", "{}", http.Header{"Authorization": {"Bearer another"}})
	_, _ = b.end()
	b.post("/responses", "{}")
	if len(b.got) > 0 {
		t.Errorf("the server got %q", b.got)
	}
}

func TestRequestsThatReachTheWebAreRefused(t *testing.T) {
	b := newBench(t, http.StatusOK, completed, 0, 0)
	for body, want := range map[string]int{
		`{"tools":[{"type":"function","parameters":{"properties":{"tools":{"type":"array"},"image_url":"a:b"}}}]}`:       200,
		`{"tools":[{"name":"Read","input_schema":{}},{"type":"bash_20250124"}],"search_parameters":null}`:                200,
		`{"input":[{"content":[{"image_url":"data:image/png;base64,AA"},{"text":"see https://example.com"}]}]}`:          200,
		`{"messages":[{"content":[{"type":"tool_use","input":{"file_url":"https://example.com"}}]}],"background":false}`: 200,

		`{"tools":[{"type":"function"},{"type":"web_search"}]}`:                      400,
		`{"tools":[{"type":"x_search"}],"tools":[]}`:                                 400,
		`{"Tools":[{"t\u0079pe":"web_fetch_20250910"}]}`:                             400,
		`{"tools":[{"type":"namespace","tools":[{"type":"mcp"}]}]}`:                  400,
		`{"tools":[{"type":"code_interpreter"}]}`:                                    400,
		`{"web_search_options":{}}`:                                                  400,
		`{"plugins":[{"id":"web"}]}`:                                                 400,
		`{"model":"x-ai/grok-4.7:online"}`:                                           400,
		`{"input":[{"content":[{"file_url":"https://example.com/a"}]}]}`:             400,
		`{"messages":[{"content":[{"image_url":{"url":"https://example.com/a"}}]}]}`: 400,
		`{"messages":[{"content":[{"source":{"url":"https://example.com/a"}}]}]}`:    400,
		`{} {"tools":[{"type":"web_search"}]}`:                                       400,
	} {
		before := len(b.got)
		if reply := b.post("/responses", body); reply.Code != want || (len(b.got) > before) != (want == 200) {
			t.Errorf("%s gave %d %s", body, reply.Code, reply.Body)
		}
	}
}
