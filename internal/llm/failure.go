package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

var (
	// ErrRefused is in the chain of the error for a request that the server would refuse again, though not every other.
	ErrRefused = errors.New("the model's server refuses this request")
	// ErrContent is in it too where that is known to be for what the request says.
	ErrContent = fmt.Errorf("%w for its content", ErrRefused)
)

const (
	errorBodyLimit = 64 << 10
	quoteLimit     = 300
	tryLater       = "The next run tries again."
	// rateLimitPause is for a server that does not say how long to wait. Limits
	// count tokens by the minute, so the tries must span more than one.
	rateLimitPause = 30 * time.Second
)

// failure is a server's own report of an error, from an HTTP reply or a stream.
// Its message may echo the key, so only explain may show it.
type failure struct {
	// status is zero where a stream gave none.
	status        int
	code, message string
	requestID     string
}

func (failure) Error() string { return "the model API reported an error" }

// parseFailure reads every known shape: the error as a string, as an object or
// flat beside its code, and plain text.
func parseFailure(body []byte) failure {
	var fields struct{ Status, Code, Message, Error json.RawMessage }
	if json.Unmarshal(body, &fields) != nil {
		return failure{message: scalar(body)}
	}
	var nested struct{ Code, Message json.RawMessage }
	if json.Unmarshal(fields.Error, &nested) != nil {
		nested.Message = fields.Error
	}
	failed := failure{
		code:    cmp.Or(scalar(nested.Code), scalar(fields.Code)),
		message: cmp.Or(scalar(nested.Message), scalar(fields.Message), scalar(body)),
	}
	status, err := strconv.Atoi(cmp.Or(scalar(fields.Status), failed.code))
	if err == nil && status >= 400 && status < 600 {
		failed.status = status
	}
	return failed
}

// scalar returns a JSON string's text, nothing for null, and anything else as it is.
func scalar(raw []byte) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

func (f failure) says(phrases ...string) bool {
	text := strings.ToLower(f.code + " " + f.message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// checkStatus returns the Problem that an HTTP reply stands for, if any.
func (c *Client) checkStatus(path string, reply *http.Response) error {
	switch {
	case reply.StatusCode < 300 && strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html"):
		return &job.Problem{Kind: job.Refused,
			Cause:  c.model.URL + " answers with a web page",
			Remedy: "Set " + urlSetting + " to the address of a Responses API, such as https://api.x.ai/v1."}
	case reply.StatusCode < 300:
		return nil
	case reply.StatusCode < 400:
		reply.Header.Set("Location", c.quote(reply.Header.Get("Location")))
		return remote.Redirected(service, urlSetting, reply)
	case reply.StatusCode == http.StatusNotFound && path == compactPath:
		return &job.Problem{Cause: c.model.URL + " cannot compact a conversation (HTTP 404)",
			Remedy: "Raise limits.compact_at above the model's context size."}
	}
	// The status says enough if the body breaks off.
	body, _ := io.ReadAll(io.LimitReader(reply.Body, errorBodyLimit))
	failed := parseFailure(body)
	failed.status, failed.requestID = reply.StatusCode, reply.Header.Get("X-Request-Id")
	pause := remote.AskedPause(reply.Header, time.Now())
	if reply.StatusCode == http.StatusTooManyRequests {
		pause = cmp.Or(pause, rateLimitPause)
	}
	return remote.After(pause, c.explain(failed))
}

// explain goes by the text before the status: xAI answers a wrong key with
// 400, and an empty account with 403 or 429.
func (c *Client) explain(f failure) error {
	problem := func(kind job.ProblemKind, cause, remedy string) *job.Problem {
		return &job.Problem{Kind: kind, Cause: fmt.Sprintf("%s (%s)", cause, c.detail(f)), Remedy: remedy}
	}
	switch {
	case f.status == http.StatusPaymentRequired ||
		f.says("available credits", "any credits", "credit balance", "spending limit", "insufficient_quota"):
		return problem(job.Refused, "the account behind "+c.keyName()+" has no credit left",
			"Add credit or raise the spending limit in the provider's console.")
	case f.status == http.StatusUnauthorized || f.says("incorrect api key"):
		return problem(job.Refused, service+" does not accept "+c.keyName(),
			"Set it to a valid key for "+c.model.URL+".")
	case f.says("model not found", "model_not_found"):
		return problem(job.Refused, fmt.Sprintf("%s has no model %q", service, c.model.Name),
			"Correct that name under model in the config.")
	case f.says("usage guidelines", "usage policy", "content_policy", "content_filter", "was flagged"):
		return c.contentRefused(f)
	case f.says("maximum prompt length", "input_too_large", "context length", "context_length", "context size",
		"context window", "max_model_len", "prompt is too long"):
		full := problem(job.Lasting, "the input is larger than the context of "+c.model.Name,
			"Lower limits.compact_at, or use a model with a larger context.")
		full.Err = ErrContextFull
		return full
	case f.status == http.StatusTooManyRequests:
		return problem(job.Transient, service+" is limiting the rate of calls", tryLater)
	case f.status == 0 || f.status == http.StatusRequestTimeout || f.status >= 500:
		return problem(job.Transient, service+" failed", tryLater)
	case f.status == http.StatusForbidden:
		forbidden := problem(job.Refused, fmt.Sprintf("%s may not use %s", c.keyName(), c.model.Name),
			"Give the key that permission in the provider's console, or use another key.")
		forbidden.Err = f
		return forbidden
	case f.status == http.StatusNotFound || f.status == http.StatusMethodNotAllowed:
		return problem(job.Refused,
			fmt.Sprintf("%s does not serve %s through %s", c.model.URL, c.model.Name, c.model.Dialect.API()),
			"Check "+urlSetting+", which usually ends in /v1, and the model's name in the config. "+
				"A server that has only Chat Completions needs `dialect: chat`.")
	case c.model.Effort != "" && f.says("effort"):
		return problem(job.Refused, fmt.Sprintf("%s does not take the effort %q", c.model.Name, c.model.Effort),
			"Change that model's effort in the config.")
	}
	refused := problem(job.Lasting, service+" refused the request",
		"If you changed a prompt or a schema, check it; otherwise please report this.")
	refused.Err = ErrRefused
	return refused
}

// explained is explain for an error that may be a failure.
func (c *Client) explained(err error) error {
	if failed, ok := errors.AsType[failure](err); ok {
		return c.explain(failed)
	}
	return err
}

func (c *Client) contentRefused(f failure) error {
	return &job.Problem{Err: ErrContent,
		Cause:  fmt.Sprintf("%s refuses to read this for its content (%s)", service, c.detail(f)),
		Remedy: "This error is set aside, and the others go on. Look at it yourself."}
}

func (c *Client) detail(f failure) string {
	detail := cmp.Or(c.quote(f.message), "no reason given")
	if f.status != 0 {
		detail = fmt.Sprintf("HTTP %d: %s", f.status, detail)
	}
	if f.requestID != "" {
		detail += "; request " + c.quote(f.requestID)
	}
	return detail
}

// quote makes a server's text fit for a message. The key goes before the cut,
// which could leave half of it.
func (c *Client) quote(text string) string {
	if !c.model.Key.Empty() {
		text = strings.ReplaceAll(text, c.model.Key.Reveal(), fmt.Sprint(c.model.Key))
	}
	return clip.Line(text, quoteLimit)
}

func (c *Client) keyName() string { return cmp.Or(c.model.Key.Variable(), "the API key") }

// garbled describes a reply that cannot be understood.
func garbled(err error) error {
	return &job.Problem{Kind: job.Transient, Err: err,
		Cause:  fmt.Sprintf("cannot read the reply from %s (%v)", service, err),
		Remedy: "If this lasts, check that " + urlSetting + " is the address of a model's API, and the model's dialect."}
}
