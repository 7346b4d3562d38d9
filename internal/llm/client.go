// Package llm is the client of the Responses API and of Chat Completions. Every call passes the
// budgets in its context, is tried again after a passing failure, and records
// what it cost.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

const (
	service    = "the model API"
	urlSetting = "model.url"

	// replyLimit bounds a whole JSON reply, and one event of a stream.
	replyLimit = 32 << 20

	defaultTimeout = time.Hour
	defaultIdle    = 3 * time.Minute
)

// Model says which model to call, and where.
type Model struct {
	// URL is the API's base, such as https://api.x.ai/v1. An empty Effort
	// leaves the choice to the server.
	Name, URL, Effort string
	Key               redact.Secret
	// Prices are used where a reply does not state its cost. They may be nil.
	Prices  *Prices
	Dialect job.Dialect
}

// Options bound a client's patience.
type Options struct {
	// Timeout ends one try of one call. Zero means an hour.
	Timeout time.Duration
	// Idle ends a stream that has gone silent. Zero means three minutes.
	Idle  time.Duration
	Retry remote.Policy
}

// Client calls one model. It is safe for concurrent use.
type Client struct {
	model   Model
	options Options
	http    *http.Client
	list    priceList
	// noInclude is set once the server has taken a request only without include.
	noInclude atomic.Bool
	sizeOnce  sync.Once
	size      int
}

// New returns a client. It sends nothing yet.
func New(model Model, options Options) *Client {
	model.URL = strings.TrimRight(model.URL, "/")
	options.Timeout = cmp.Or(options.Timeout, defaultTimeout)
	options.Idle = cmp.Or(options.Idle, defaultIdle)
	return &Client{model: model, options: options, http: remote.NewClient(0)}
}

// call makes one paid request. Where a refusal can have two causes, it tries which it is.
func (c *Client) call(ctx context.Context, path string, body requestBody) (Reply, error) {
	defer progress.Begin(ctx, "waiting for the model")()
	if c.noInclude.Load() {
		body.Include = nil
	}
	reply, err := c.callAsIs(ctx, path, body)
	// A model that does not reason may refuse to include its reasoning.
	if errors.Is(err, ErrRefused) && !errors.Is(err, ErrContent) && c.model.Dialect == job.DialectPlain &&
		body.Include != nil {
		body.Include = nil
		reply, err = c.callAsIs(ctx, path, body)
		c.noInclude.Store(err == nil)
	}
	return reply, c.blame(ctx, err)
}

// blame tells a key that may not use the model from one request's content that is forbidden, whatever the words.
func (c *Client) blame(ctx context.Context, err error) error {
	forbidden, ok := errors.AsType[failure](err)
	unexplained := ok && forbidden.status == http.StatusForbidden
	if !unexplained && !errors.Is(err, ErrContent) {
		return err
	}
	_, harmless := c.callAsIs(ctx, responsesPath, c.newBody([]Item{User("Say OK.")}))
	refused, ok := errors.AsType[*job.Problem](harmless)
	switch {
	case ok && errors.Is(harmless, ErrContent):
		return &job.Problem{Kind: job.Refused, Cause: "even a harmless request fails: " + refused.Cause,
			Remedy: "Look in the provider's console whether the account is suspended."}
	case unexplained && harmless == nil:
		return c.contentRefused(forbidden)
	}
	return err
}

// callAsIs makes one request, with its retries.
func (c *Client) callAsIs(ctx context.Context, path string, body requestBody) (Reply, error) {
	payload := encode(body)
	if c.model.Dialect == job.DialectChat {
		path, payload = chatPath, encode(body.asChat())
	}
	// Kept from Retry, which would pay for the call again if it was a passing problem.
	var uncounted error
	reply, err := remote.Retry(ctx, c.options.Retry, func() (Reply, error) {
		if err := CheckBudget(ctx); err != nil {
			return Reply{}, err
		}
		answer, err := c.try(ctx, path, payload, body.Stream)
		if err != nil {
			if ctx.Err() == nil && mayBeBilled(err) {
				uncounted = c.accountForLoss(ctx, len(payload))
			}
			if uncounted != nil {
				return Reply{}, nil
			}
			return Reply{}, err
		}
		var usage job.Usage
		if answer.Usage != nil || !answer.failed() {
			usage, uncounted = c.account(ctx, answer, len(payload))
			if uncounted != nil {
				return Reply{}, nil
			}
		}
		if answer.failed() {
			return Reply{}, c.explain(parseFailure(answer.Error))
		}
		if err := c.checkWhole(body, answer.Usage); err != nil {
			return Reply{}, err
		}
		return answer.reply(usage)
	})
	return reply, cmp.Or(uncounted, err)
}

// try sends one request and reads its reply, within the timeouts.
func (c *Client) try(ctx context.Context, path string, payload []byte, stream bool) (*response, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout,
		c.tooSlow("did not finish its reply within", c.options.Timeout))
	defer cancel()
	read := c.readWhole
	if stream {
		read = c.readStreamed
	}
	answer, err := read(ctx, path, payload)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return answer, err
}

func (c *Client) readWhole(ctx context.Context, path string, payload []byte) (*response, error) {
	var whole json.RawMessage
	if err := c.exchangeJSON(ctx, http.MethodPost, path, payload, &whole); err != nil {
		return nil, err
	}
	if path != chatPath {
		var answer response
		return &answer, decode(whole, &answer)
	}
	var turn chatTurn
	if err := turn.add(whole); err != nil {
		return nil, c.explained(err)
	}
	return cmp.Or(turn.response(), &response{Error: whole}), nil
}

func (c *Client) readStreamed(ctx context.Context, path string, payload []byte) (answer *response, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.options.Idle, func() { cancel(c.tooSlow("sent nothing for", c.options.Idle)) })
	defer silence.Stop()

	body, err := c.send(ctx, http.MethodPost, path, payload, "text/event-stream")
	if err == nil {
		defer body.Close()
		var gathered turn = &responsesTurn{}
		if path == chatPath {
			gathered = &chatTurn{}
		}
		answer, err = readStream(watchedReader{body, func() { silence.Reset(c.options.Idle) }}, gathered)
		err = c.explained(err)
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return answer, err
}

func (c *Client) exchangeJSON(ctx context.Context, method, path string, payload []byte, into any) error {
	body, err := c.send(ctx, method, path, payload, "application/json")
	if err != nil {
		return err
	}
	defer body.Close()
	data, err := remote.ReadBody(service, body, replyLimit)
	if err != nil {
		return err
	}
	return decode(data, into)
}

// send returns the body of a successful reply, and a Problem for any other.
func (c *Client) send(ctx context.Context, method, path string, payload []byte, accept string) (io.ReadCloser, error) {
	if strings.ContainsFunc(c.model.Key.Reveal(), unicode.IsControl) {
		return nil, &job.Problem{Kind: job.Misconfigured,
			Cause: c.keyName() + " holds a line break or another control character", Remedy: "Set it to the key alone."}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.model.URL+path, bytes.NewReader(payload))
	if err != nil {
		return nil, &job.Problem{Kind: job.Misconfigured, Err: err,
			Cause:  fmt.Sprintf("%s is not a URL (%v)", urlSetting, errors.Unwrap(err)),
			Remedy: "Set it to an address such as https://api.x.ai/v1."}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", accept)
	if !c.model.Key.Empty() {
		request.Header.Set("Authorization", "Bearer "+c.model.Key.Reveal())
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return nil, unserved{remote.Unreachable(service, c.model.URL, urlSetting, err)}
	}
	if err := c.checkStatus(path, reply); err != nil {
		reply.Body.Close()
		return nil, unserved{err}
	}
	return reply.Body, nil
}

func (c *Client) tooSlow(did string, limit time.Duration) error {
	return &job.Problem{Kind: job.Transient,
		Cause: fmt.Sprintf("%s %s %s", c.model.Name, did, limit), Remedy: tryLater}
}

// watchedReader reports each sign of life.
type watchedReader struct {
	io.Reader
	alive func()
}

func (w watchedReader) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.alive()
	return n, err
}
