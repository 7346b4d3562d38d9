package chat

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/disgoorg/disgo/rest"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/redact"
)

// call words the failures of one kind of request. None of them wraps the HTTP
// client's error, which holds the URL.
type call struct {
	service string
	// what completes "Discord refused ...".
	what   string
	secret redact.Secret
	// remedy is for a refusal.
	remedy string
}

// rejection is a reply that is no success.
type rejection struct {
	*job.Problem
	status int
	// pause is what the service asked for, if anything.
	pause time.Duration
}

func (r *rejection) Unwrap() error { return r.Problem }

func (c call) hide(text string) string {
	return clip.Line(redact.NewScrubber(c.secret).Hide(text), 200)
}

func (c call) unreachable(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		err = urlErr.Err
	}
	return &job.Problem{Kind: job.Transient,
		Cause:  fmt.Sprintf("cannot reach %s for %s (%s)", c.service, c.what, c.hide(err.Error())),
		Remedy: "If this lasts, check this host's network."}
}

// slackWord is all of a Slack error. Any other page is not quoted: it may repeat the URL.
var slackWord = regexp.MustCompile(`^[a-z_]{1,40}$`)

func (c call) rejected(response *http.Response, body []byte) error {
	var said struct {
		Message    string  `json:"message"`
		RetryAfter float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(body, &said)
	status := response.StatusCode
	reason := fmt.Sprintf("%d, %s", status,
		c.hide(cmp.Or(said.Message, string(slackWord.Find(body)), http.StatusText(status))))
	problem := &job.Problem{
		Kind: job.Refused, Cause: fmt.Sprintf("%s refused %s (%s)", c.service, c.what, reason), Remedy: c.remedy,
	}
	switch {
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
		status >= http.StatusInternalServerError:
		problem = &job.Problem{
			Kind: job.Transient, Cause: fmt.Sprintf("%s cannot take %s now (%s)", c.service, c.what, reason),
		}
	case status == http.StatusBadRequest:
		// The fault may be this message's alone.
		problem.Kind = job.Lasting
	}
	asked := time.Duration(min(said.RetryAfter, longestPause.Seconds()) * float64(time.Second))
	return &rejection{
		Problem: problem, status: status, pause: max(asked, remote.AskedPause(response.Header, time.Now())),
	}
}

// fromAPI words an error of disgo's REST client.
func (c call) fromAPI(err error) error {
	if err == nil {
		return nil
	}
	refusal, ok := errors.AsType[*rest.Error](err)
	if !ok {
		return c.unreachable(err)
	}
	if refusal.Response.StatusCode == http.StatusUnauthorized && refusal.Request.Header.Get("Authorization") != "" {
		c.remedy = tokenRemedy(c.secret)
	}
	return c.rejected(refusal.Response, refusal.RsBody)
}

func tokenRemedy(token redact.Secret) string {
	return "Reset the bot's token in Discord's Developer Portal, set " + token.Variable() +
		" to it and restart autofixd."
}

func askedPause(err error) time.Duration {
	if rejected, ok := errors.AsType[*rejection](err); ok {
		return rejected.pause
	}
	return 0
}

// sentence ends an error's text with a full stop, so that another can follow.
func sentence(err error) string { return strings.TrimSuffix(err.Error(), ".") + "." }
