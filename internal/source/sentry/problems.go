package sentry

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

const (
	scopeOrg    = "org:read"
	scopeEvents = "event:read"
	scopeNotes  = "event:write"
	// scopeProjects is needed only on GlitchTip.
	scopeProjects = "project:read"
	// maxQuoted bounds what a message repeats of someone else's text, in characters.
	maxQuoted = 300
)

func (c *Client) tokenName() string { return cmp.Or(c.settings.Token.Variable(), "SENTRY_AUTH_TOKEN") }

func (c *Client) tokenRemedy() string {
	if c.settings.GlitchTip {
		return fmt.Sprintf("Set %s to an auth token with the scopes %s, %s and %s.", c.tokenName(), scopeOrg,
			scopeProjects, scopeEvents)
	}
	return fmt.Sprintf("Set %s to a personal or internal integration token with the scopes %s and %s.", c.tokenName(),
		scopeOrg, scopeEvents)
}

// checkToken names the mistakes that Sentry would only answer with a bare refusal.
func (c *Client) checkToken() error {
	kind, fault := job.Refused, ""
	switch token := c.settings.Token.Reveal(); {
	case token == "":
		kind, fault = job.Misconfigured, "is not set"
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		kind, fault = job.Misconfigured, "holds a space, a line break or another character that no token has"
	case strings.HasPrefix(token, "sntrys_"):
		fault = "is an organisation token (sntrys_), which cannot read issues"
	case strings.Contains(token, "://"):
		fault = "is a DSN, which can only send events"
	default:
		return nil
	}
	return &job.Problem{Kind: kind, Cause: c.tokenName() + " " + fault, Remedy: c.tokenRemedy()}
}

// refusal describes a reply whose status is not that of success.
func (c *Client) refusal(request call, response *http.Response, body []byte) error {
	status := response.StatusCode
	said := strings.TrimSuffix(fmt.Sprintf("%d: %s", status, detail(body)), ": ")
	switch {
	case status == http.StatusTooManyRequests:
		return remote.After(remote.AskedPause(response.Header, time.Now(), "X-Sentry-Rate-Limit-Reset"),
			&job.Problem{Kind: job.Transient,
				Cause:  fmt.Sprintf("Sentry's rate limit is reached (%s)", said),
				Remedy: "The next run tries again. If it goes on, give autofixd a token that nothing else uses."})
	case status >= 500 || status == http.StatusRequestTimeout:
		return remote.After(remote.AskedPause(response.Header, time.Now()), &job.Problem{Kind: job.Transient,
			Cause: fmt.Sprintf("Sentry is failing (%s)", said), Remedy: "The next run tries again."})
	case status >= 300 && status < 400:
		return remote.Redirected("Sentry", "sentry.url", response)
	case isHTML(body):
		return c.notTheAPI(body)
	case status == http.StatusUnauthorized:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("Sentry does not accept the token in %s (%s)", c.tokenName(), said),
			Remedy: c.tokenRemedy()}
	case status == http.StatusForbidden && request.scope == scopeNotes:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("the token in %s may not write notes (%s)", c.tokenName(), said),
			Remedy: "Give it the scope " + scopeNotes + ", or remove sentry.note from the config."}
	case status == http.StatusBadRequest && bytes.Contains(body, []byte("already posted that comment")):
		return &job.Problem{Err: errRepeated, Cause: "Sentry has that note already"}
	case status == http.StatusUnprocessableEntity && !c.settings.GlitchTip:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("%s refuses one of Sentry's requests (%s)", c.settings.URL, said),
			Remedy: "If it is a GlitchTip server, set sentry.kind to glitchtip in the config."}
	case status == http.StatusForbidden:
		return &job.Problem{Kind: job.Refused,
			Cause: fmt.Sprintf("the token in %s lacks the scope %s, or has no access to %s/%s (%s)",
				c.tokenName(), request.scope, c.settings.Org, c.settings.Project, said),
			Remedy: c.tokenRemedy()}
	case status == http.StatusNotFound:
		return &job.Problem{Kind: job.Refused, Err: source.ErrNotFound,
			Cause:  fmt.Sprintf("Sentry has nothing at %s (%s)", request.address, said),
			Remedy: "Check sentry.url, sentry.org and sentry.project in the config."}
	case status == http.StatusBadRequest && request.query.Has("query") && c.settings.Query != "" && !request.optional:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("Sentry refuses the query %q (%s)", c.settings.Query, said),
			Remedy: "Correct sentry.query in the config. Spaces join its terms; write key:[a,b] in place of OR."}
	case status == http.StatusGone:
		return &job.Problem{Kind: job.Refused,
			Cause: fmt.Sprintf("Sentry has retired %s (%s)", request.address, said), Remedy: "Upgrade autofixd."}
	}
	return &job.Problem{
		Cause:  fmt.Sprintf("Sentry refuses the request for %s (%s)", request.address, said),
		Remedy: "Check that sentry.url is the address of a current Sentry server."}
}

// detail is the reason that an error's body gives, or nothing.
func detail(body []byte) string {
	if isHTML(body) {
		return ""
	}
	var wrapped struct{ Detail text }
	if decode(body, &wrapped) == nil && wrapped.Detail != "" {
		body = []byte(wrapped.Detail)
	}
	return strings.TrimSuffix(clip.Line(string(body), maxQuoted), ".")
}

func isHTML(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

func (c *Client) notTheAPI(body []byte) error {
	what := "something that is not Sentry's API"
	if isHTML(body) {
		what = "a web page, not JSON"
	}
	return &job.Problem{Kind: job.Refused,
		Cause: fmt.Sprintf("%s answers with %s", c.settings.URL, what),
		Remedy: "Set sentry.url to the server's root, such as https://sentry.io, " +
			"and let /api/0/ through any sign-in proxy."}
}

// badAddress does not repeat the address, which may be a DSN or hold a password.
func badAddress() error {
	return &job.Problem{Kind: job.Misconfigured,
		Cause:  "sentry.url is not an http or https address without a user name",
		Remedy: "Set it to the server's root, such as https://sentry.io."}
}
