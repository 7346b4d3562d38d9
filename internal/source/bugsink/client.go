// Package bugsink reads a project's errors from Bugsink, which takes events from Sentry's
// SDKs and has an API of its own.
package bugsink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

const (
	service = "Bugsink"
	apiPath = "/api/canonical/0"
	// maxReplyBytes is far above the megabyte that Bugsink keeps of an event.
	maxReplyBytes  = 16 << 20
	requestTimeout = time.Minute
	// maxPages of 250 hold more than a night can use.
	maxPages  = 80
	maxQuoted = 300
)

// Rights are what a token needs, in Bugsink's words.
const Rights = "projects:read, issues:read and events:read, and issues:comment for sentry.note"

// Settings name one project, by its slug or its id. Environment and Query, where set, narrow the list of errors.
type Settings struct {
	URL, Project, Environment, Query string
	Token                            redact.Secret
	Retry                            remote.Policy
}

// Client reads one project. It is safe for concurrent use.
type Client struct {
	settings Settings
	// root is the server's address, and host its name in a key. Both are empty for a bad address.
	root, host string
	http       *http.Client

	mutex   sync.Mutex
	project source.Named
}

// New makes no request: wrong settings show as a problem from the first call.
func New(settings Settings) *Client {
	c := &Client{settings: settings, http: remote.NewClient(requestTimeout)}
	if server, ok := source.WebAddress(settings.URL); ok {
		path := strings.TrimSuffix(strings.TrimRight(server.EscapedPath(), "/"), apiPath)
		c.root, c.host = server.Scheme+"://"+server.Host+path, source.Host(server)
	}
	return c
}

// Environment is the one whose events count, or empty for all.
func (c *Client) Environment() string { return c.settings.Environment }

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return remote.Retry(ctx, c.settings.Retry, func() (value T, _ error) {
		body, err := c.send(ctx, http.MethodGet, path+"?"+query.Encode(), nil)
		if err == nil && json.Unmarshal(body, &value) != nil {
			err = c.notTheAPI()
		}
		return value, err
	})
}

type page[T any] struct {
	Next    string
	Results []T
}

// each visits a list's items until visit returns false, and reports whether it had to leave any unread.
func each[T any](
	ctx context.Context, c *Client, path string, query url.Values, visit func(T) bool,
) (unread bool, _ error) {
	for range maxPages {
		listed, err := get[page[T]](ctx, c, path, query)
		if err == nil && listed.Results == nil {
			err = c.notTheAPI()
		}
		if err != nil {
			return false, err
		}
		for _, item := range listed.Results {
			if !visit(item) {
				return false, nil
			}
		}
		// Only the cursor is taken from the link, so that the token goes to no other server.
		next, err := url.Parse(listed.Next)
		if err != nil || !next.Query().Has("cursor") {
			return false, nil
		}
		query.Set("cursor", next.Query().Get("cursor"))
	}
	return true, nil
}

var tokenForm = regexp.MustCompile(`^[0-9a-f]{40}$`)

func (c *Client) send(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	if !tokenForm.MatchString(c.settings.Token.Reveal()) {
		return nil, job.Misconfiguration(c.tokenName()+" is not a token of Bugsink's, which has 40 hexadecimal digits",
			c.tokenRemedy())
	}
	request, err := http.NewRequestWithContext(ctx, method, c.root+apiPath+path, bytes.NewReader(body))
	if err != nil || c.root == "" {
		return nil, job.Misconfiguration("sentry.url is not an http or https address without a user name",
			"Set it to the server's root, such as https://bugsink.example.com.")
	}
	request.Header.Set("Authorization", "Bearer "+c.settings.Token.Reveal())
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "autofixd")
	response, err := c.http.Do(request)
	if err != nil {
		return nil, remote.Unreachable(service, c.settings.URL, "sentry.url", err)
	}
	defer response.Body.Close()
	answer, err := remote.ReadBody(service, response.Body, maxReplyBytes)
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return answer, err
	}
	return nil, c.refusal(response, answer)
}

func (c *Client) refusal(response *http.Response, body []byte) error {
	status := response.StatusCode
	said := fmt.Sprintf("%d: %s", status,
		clip.Line(strings.ReplaceAll(string(body), c.settings.Token.Reveal(), c.tokenName()), maxQuoted))
	switch {
	case status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		return remote.After(remote.AskedPause(response.Header, time.Now()), &job.Problem{Kind: job.Transient,
			Cause: fmt.Sprintf("Bugsink is failing (%d)", status), Remedy: "The next run tries again."})
	case status < http.StatusBadRequest:
		return remote.Redirected(service, "sentry.url", response)
	// A proxy's "not found" must not pass for a deleted error.
	case !json.Valid(body):
		return c.notTheAPI()
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return &job.Problem{Kind: job.Refused, Remedy: c.tokenRemedy(),
			Cause: fmt.Sprintf("Bugsink refuses the token in %s (%s)", c.tokenName(), said)}
	case status == http.StatusNotFound:
		return &job.Problem{Kind: job.Refused, Err: source.ErrNotFound,
			Cause:  fmt.Sprintf("Bugsink has nothing at %s (%s)", response.Request.URL.Path, said),
			Remedy: "Check sentry.url and sentry.kind in the config."}
	}
	return &job.Problem{Cause: fmt.Sprintf("Bugsink refuses the request for %s (%s)", response.Request.URL.Path, said),
		Remedy: "Check sentry.query, and that the server is a current Bugsink."}
}

func (c *Client) tokenName() string { return cmp.Or(c.settings.Token.Variable(), "SENTRY_AUTH_TOKEN") }

func (c *Client) tokenRemedy() string {
	return "Set " + c.tokenName() + " to one of Bugsink's API tokens, with " + Rights + "."
}

func (c *Client) notTheAPI() error {
	return &job.Problem{Kind: job.Refused,
		Cause: c.root + " answers with something that is not Bugsink's API",
		Remedy: "Set sentry.url to the root that Bugsink has as its BASE_URL, and let " + apiPath +
			"/ through any sign-in proxy."}
}
