package sentry

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
	standin "autofixd/internal/standin/sentry"
	"autofixd/internal/text/redact"
)

func TestWrongSettings(t *testing.T) {
	token := func(value string) func(*Settings) {
		return func(s *Settings) { s.Token = redact.NewSecret("SHOP_TOKEN", value) }
	}
	for name, c := range map[string]struct {
		change func(*Settings)
		kind   job.ProblemKind
		says   string
	}{
		"no token":           {token(""), job.Misconfigured, "SHOP_TOKEN is not set"},
		"line break":         {token(testToken + "\n"), job.Misconfigured, "line break"},
		"wrong token":        {token(testToken + "0"), job.Refused, "token in SHOP_TOKEN (401: Invalid token)"},
		"organisation token": {token("sntrys_0123456789abcdef"), job.Refused, "organisation token"},
		"DSN as token":       {token("https://0123456789abcdef@example.com/1"), job.Refused, "is a DSN"},
		"DSN as address":     {func(s *Settings) { s.URL = strings.Replace(s.URL, "//", "//0123456789abcdef@", 1) }, job.Misconfigured, "sentry.url"},
		"no scheme":          {func(s *Settings) { s.URL = strings.TrimPrefix(s.URL, "http://") }, job.Misconfigured, "sentry.url"},
		"a page's address":   {func(s *Settings) { s.URL += "/organizations/acme/" }, job.Refused, "a web page, not JSON"},
		"name as slug":       {func(s *Settings) { s.Org = "Acme Inc" }, job.Misconfigured, `sentry.org "Acme Inc"`},
		"organisation":       {func(s *Settings) { s.Org = "acne" }, job.Refused, `no organisation "acne"`},
		"project":            {func(s *Settings) { s.Project = "shoq" }, job.Refused, `no project "shoq". Set sentry.project to one of: blog, shop.`},
		"environment":        {func(s *Settings) { s.Environment = "Production" }, job.Refused, `environment "Production"`},
		"query":              {func(s *Settings) { s.Query = "a OR b" }, job.Refused, `query "a OR b" (400: Error parsing search query`},
	} {
		t.Run(name, func(t *testing.T) {
			settings := serve(t, newStandin())
			c.change(&settings)
			_, err := New(settings).Errors(t.Context(), lastDay)
			wantProblem(t, err, c.kind, c.says)
			if errors.Is(err, source.ErrNotFound) {
				t.Error("wrong settings pass for a missing issue")
			}
		})
	}
}

func TestMissingScope(t *testing.T) {
	for has, lacks := range map[string]string{"org:read": "event:read", "event:read": "org:read"} {
		server := newStandin()
		server.SetScopes(has)
		_, err := New(serve(t, server)).Errors(t.Context(), lastDay)
		wantProblem(t, err, job.Refused, "lacks the scope "+lacks)
	}
}

func TestBadReplies(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   job.ProblemKind
		says   string
	}{
		{200, "\n<html>Sign in</html>", job.Refused, "a web page"},
		{200, "", job.Refused, "not Sentry's API"},
		{200, `{"ok":true}`, job.Refused, "not Sentry's API"},
		{302, "", job.Refused, "redirects"},
		{400, `{"sort":["unknown"]}`, job.Lasting, `(400: {"sort":["unknown"]})`},
		{401, `{"detail":{"code":"sso-required"}}`, job.Refused, "sso-required"},
		{403, "<html>Blocked</html>", job.Refused, "sign-in proxy"},
		{404, "", job.Refused, "has nothing at"},
		{410, `{"detail":null}`, job.Refused, "Upgrade"},
		{429, `{"detail":"Too frequently."}`, job.Transient, "rate limit is reached (429: Too frequently)"},
		{502, "<html>Bad Gateway</html>", job.Transient, "Sentry is failing (502)."},
		{500, strings.Repeat("long\n", 5000), job.Transient, "…"},
	} {
		t.Run(strconv.Itoa(c.status), func(t *testing.T) {
			var tries atomic.Int32
			_, err := New(serve(t, override(newStandin(), "/issues/", func(w http.ResponseWriter, r *http.Request) {
				tries.Add(1)
				w.Header().Set("Location", "/auth/login/")
				replyWith(c.status, c.body)(w, r)
			}))).Errors(t.Context(), lastDay)
			wantProblem(t, err, c.kind, c.says)
			if retried := tries.Load() > 1; retried != (c.kind == job.Transient) {
				t.Errorf("tried %d times", tries.Load())
			}
		})
	}
}

func TestUnreachable(t *testing.T) {
	closed := httptest.NewServer(nil)
	settings := serve(t, newStandin())
	settings.URL = closed.URL
	closed.Close()
	_, err := New(settings).Errors(t.Context(), lastDay)
	wantProblem(t, err, job.Transient, "cannot reach Sentry at "+closed.URL)
}

func TestRidesOutRateLimitAndCutReply(t *testing.T) {
	server := newStandin()
	server.Add("shop", standin.Issue{})
	var tries atomic.Int32
	settings := serve(t, override(server, "/issues/", func(w http.ResponseWriter, r *http.Request) {
		switch tries.Add(1) {
		case 1:
			w.Header().Set("X-Sentry-Rate-Limit-Reset", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
			w.WriteHeader(http.StatusTooManyRequests)
		case 2:
			w.Header().Set("Content-Length", "100")
			_, _ = w.Write([]byte("["))
		default:
			server.ServeHTTP(w, r)
		}
	}))
	settings.Retry.LongestPause = 200 * time.Millisecond
	var warnings []string
	ctx := progress.WithRecorder(t.Context(), func(event progress.Event) { warnings = append(warnings, event.Text) })
	got, err := New(settings).Errors(ctx, lastDay)
	if err != nil || len(got.Errors) != 1 || len(warnings) != 2 || !strings.HasSuffix(warnings[0], "in 200ms") {
		t.Errorf("got %+v, %v after %q", got, err, warnings)
	}
}

func TestStopEndsRequest(t *testing.T) {
	stopped := errors.New("stopped")
	ctx, stop := context.WithCancelCause(t.Context())
	settings := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		stop(stopped)
		<-r.Context().Done()
	}))
	if _, err := New(settings).Errors(ctx, lastDay); !errors.Is(err, stopped) {
		t.Errorf("got %v", err)
	}
}
