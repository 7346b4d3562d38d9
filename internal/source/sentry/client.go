// Package sentry reads a project's errors and their events from Sentry's web
// API.
//
// A token needs the scopes org:read and event:read. The one write is a note,
// which needs event:write.
package sentry

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

const (
	// maxReplyBytes is far above the few megabytes that Sentry keeps of an event.
	maxReplyBytes  = 64 << 20
	requestTimeout = time.Minute
)

// Settings name one Sentry project. Org and Project are slugs or numeric ids.
// Environment and Query, where set, narrow the list of errors.
type Settings struct {
	URL, Org, Project, Environment, Query string
	Token                                 redact.Secret
	Retry                                 remote.Policy
	// GlitchTip means that the server is one, and so has only a part of the API.
	GlitchTip bool
}

// Client reads one project. It is safe for concurrent use.
type Client struct {
	settings Settings
	http     *http.Client

	mutex   sync.Mutex
	located *project
}

// New makes no request: wrong settings show as a problem from the first call.
func New(settings Settings) *Client {
	return &Client{settings: settings, http: remote.NewClient(requestTimeout)}
}

// call is one request: a POST if it has a body, and else a GET.
type call struct {
	// address is the whole URL up to the query.
	address string
	query   url.Values
	body    []byte
	// scope is what the token needs for it.
	scope string
	// optional is for what a fix can do without, which is worth no retry and less memory.
	optional bool
}

type reply struct {
	body []byte
	// next is the cursor of the next page, or empty on the last.
	next string
}

func (c *Client) get(ctx context.Context, request call) (reply, error) {
	if request.optional {
		return c.send(ctx, request, maxOptionalBytes)
	}
	return remote.Retry(ctx, c.settings.Retry, func() (reply, error) { return c.send(ctx, request, maxReplyBytes) })
}

func (c *Client) send(ctx context.Context, request call, limit int64) (reply, error) {
	method, success := http.MethodGet, http.StatusOK
	if request.body != nil {
		method, success = http.MethodPost, http.StatusCreated
	}
	out, err := http.NewRequestWithContext(ctx, method, request.address, bytes.NewReader(request.body))
	if err != nil {
		return reply{}, badAddress()
	}
	out.URL.RawQuery = request.query.Encode()
	out.Header.Set("Authorization", "Bearer "+c.settings.Token.Reveal())
	out.Header.Set("Accept", "application/json")
	out.Header.Set("User-Agent", "autofixd")
	if request.body != nil {
		out.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(out)
	if err != nil {
		return reply{}, remote.Unreachable("Sentry", c.settings.URL, "sentry.url", err)
	}
	defer response.Body.Close()
	body, err := remote.ReadBody("Sentry", response.Body, limit)
	if err != nil {
		return reply{}, err
	}
	if response.StatusCode != success {
		return reply{}, c.refusal(request, response, body)
	}
	if !json.Valid(body) {
		return reply{}, c.notTheAPI(body)
	}
	return reply{body: body, next: nextCursor(response.Header.Values("Link"))}, nil
}

// getJSON decodes one reply, and returns the cursor of the page after it.
func getJSON[T any](ctx context.Context, c *Client, request call) (value T, next string, err error) {
	answer, err := c.get(ctx, request)
	if err != nil {
		return value, "", err
	}
	if err := decode(answer.body, &value); err != nil {
		return value, "", c.notTheAPI(answer.body)
	}
	return value, answer.next, nil
}

// decode leaves out a field of an unexpected type, since the types of rare
// fields differ between versions and SDKs. The outermost value must fit.
func decode(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && mismatch.Field != "" {
		return nil
	}
	return err
}
