package llm_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

func TestFailures(t *testing.T) {
	const noCredit = `{"error":"Your team has either used all available credits or reached its monthly spending limit."}`
	event := func(data string) string { return "data: " + data + "\n\n" }
	for name, test := range map[string]struct {
		status int
		body   string
		kind   job.ProblemKind
		phrase string
	}{
		"key echoed":         {400, `{"error":"Incorrect API key provided: ` + key + `"}`, job.Refused, "XAI_API_KEY"},
		"key at the cut":     {500, strings.Repeat("x", 288) + key, job.Transient, "HTTP 500"},
		"401 nested":         {401, `{"error":{"message":"who?","code":7}}`, job.Refused, "XAI_API_KEY (HTTP 401: who?; request req-7)"},
		"no credit 429":      {429, noCredit, job.Refused, "no credit"},
		"no credit 403":      {403, noCredit, job.Refused, "no credit"},
		"no credit by code":  {429, `{"error":{"message":"Quota.","code":"insufficient_quota"}}`, job.Refused, "no credit"},
		"permission":         {403, `{"error":"no"}`, job.Refused, "XAI_API_KEY may not use grok-4.3"},
		"wrong path":         {404, "not here", job.Refused, "model.url"},
		"redirect":           {307, "", job.Refused, "redirects"},
		"rate limit":         {429, `{"error":"slow down"}`, job.Transient, "slow down"},
		"overloaded":         {529, "", job.Transient, "HTTP 529: no reason given"},
		"our bug":            {422, "missing field", job.Lasting, "missing field"},
		"altered blob":       {400, `{"error":"Could not decode the compaction blob"}`, job.Lasting, "compaction blob"},
		"flat event":         {200, event(`{"type":"error","code":null,"message":"oops ` + key + `"}`), job.Transient, "oops"},
		"nested event 400":   {200, event(`{"type":"error","status":400,"error":{"code":"x","message":"bad"}}`), job.Lasting, "HTTP 400: bad"},
		"nested event 429":   {200, event(`{"type":"error","status":429,"error":{"message":"wait"}}`), job.Transient, "wait"},
		"numeric code":       {200, event(`{"type":"error","error":{"code":401,"message":"who?"}}`), job.Refused, "XAI_API_KEY"},
		"failed as a string": {200, event(`{"type":"response.failed","response":{"error":"broke"}}`), job.Transient, "broke"},
		"failed silently":    {200, event(`{"type":"response.failed","response":{"error":null}}`), job.Transient, "no reason given"},
		"only [DONE]":        {200, event("[DONE]"), job.Transient, "ended before"},
		"not JSON":           {200, event("{oops"), job.Transient, "cannot read"},
		"negative tokens":    {200, event(`{"type":"response.completed","response":{"usage":{"input_tokens":-5}}}`), job.Transient, "cannot read"},
		"call without action": {200, event(`{"type":"response.completed","response":{"usage":{"cost_in_usd_ticks":1},` +
			`"output":[{"type":"shell_call","call_id":"c"}]}}`), job.Transient, "its action"},
	} {
		t.Run(name, func(t *testing.T) {
			server := &canned{status: test.status, body: test.body}
			grok := serve(t, server)
			grok.Prices = &llm.Prices{}
			_, err := llm.New(grok, threeTries()).Respond(t.Context(), hello())
			wantProblem(t, err, test.kind, test.phrase)
			if tries := server.served.Load(); (tries == 3) != (test.kind == job.Transient) {
				t.Errorf("tried %d times", tries)
			}
		})
	}
}

func TestWrongSettings(t *testing.T) {
	grok := serve(t, inOrder(model.Say("Hi.")))
	page := serve(t, &canned{status: 200, contentType: "text/html; charset=utf-8", body: "<html>"})
	gone := httptest.NewServer(http.NotFoundHandler())
	gone.Close()
	for name, test := range map[string]struct {
		change func(*llm.Model)
		kind   job.ProblemKind
		phrase string
	}{
		"wrong key":   {func(m *llm.Model) { m.Key = redact.NewSecret("MY_KEY", "wrong") }, job.Refused, "does not accept MY_KEY"},
		"no key":      {func(m *llm.Model) { m.Key = redact.NewSecret("MY_KEY", "") }, job.Refused, "does not accept MY_KEY"},
		"two lines":   {func(m *llm.Model) { m.Key = redact.NewSecret("MY_KEY", key+"\nx") }, job.Misconfigured, "MY_KEY holds a line break"},
		"model":       {func(m *llm.Model) { m.Name = "grok-9" }, job.Refused, `no model "grok-9"`},
		"effort":      {func(m *llm.Model) { m.Effort = "xhigh" }, job.Refused, `the effort "xhigh"`},
		"no /v1":      {func(m *llm.Model) { m.URL = strings.TrimSuffix(m.URL, "/v1/") }, job.Refused, "ends in /v1"},
		"not a URL":   {func(m *llm.Model) { m.URL = "://" }, job.Misconfigured, "model.url"},
		"web page":    {func(m *llm.Model) { m.URL = page.URL }, job.Refused, "web page"},
		"unreachable": {func(m *llm.Model) { m.URL = gone.URL }, job.Transient, "cannot reach"},
	} {
		t.Run(name, func(t *testing.T) {
			wrong := grok
			test.change(&wrong)
			_, err := llm.New(wrong, threeTries()).Respond(t.Context(), hello())
			wantProblem(t, err, test.kind, test.phrase)
		})
	}
}

func TestContextOverflowIsRecognised(t *testing.T) {
	for _, refusal := range []model.Reply{model.ContextFull(), model.HTTPError(400, `{"code":"input_too_large","error":"Too big."}`)} {
		_, err := llm.New(serve(t, inOrder(refusal)), threeTries()).Respond(t.Context(), hello())
		if !errors.Is(err, llm.ErrContextFull) {
			t.Errorf("got %v", err)
		}
	}
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	for retryAfter, want := range map[string]string{"42": "again in 42s", "2": "again in 2s", "": "again in 30s"} {
		limited := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", retryAfter)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		ctx, cancel := context.WithCancel(t.Context())
		var warning string
		ctx = progress.WithRecorder(ctx, func(event progress.Event) { warning = event.Text; cancel() })
		options := llm.Options{Retry: remote.Policy{Tries: 2, FirstPause: time.Millisecond, LongestPause: time.Minute}}
		if _, err := llm.New(serve(t, limited), options).Respond(ctx, hello()); err == nil || !strings.Contains(warning, want) {
			t.Errorf("Retry-After %q: got %v after %q", retryAfter, err, warning)
		}
		cancel()
	}
}
