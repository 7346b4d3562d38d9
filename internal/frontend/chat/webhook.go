package chat

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"autofixd/internal/job"
	"autofixd/internal/state/outbox"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
	"autofixd/internal/text/richtext"
)

const replyLimit = 64 << 10

// webhook posts a Body as JSON to a secret URL.
type webhook[Body any] struct {
	call
	address redact.Secret
	render  func(richtext.Message) Body
}

// NewDiscordWebhook returns a Sender that posts to a Discord channel's webhook, without buttons.
func NewDiscordWebhook(url redact.Secret) (Sender, error) {
	// Without wait, Discord reports success before it has saved the message.
	return newWebhook("Discord", url, forDiscord, "wait")
}

// NewSlackWebhook returns a Sender that posts to an incoming webhook of Slack, without buttons.
func NewSlackWebhook(url redact.Secret) (Sender, error) { return newWebhook("Slack", url, forSlack) }

func newWebhook[Body any](
	service string, secret redact.Secret, render func(richtext.Message) Body, switches ...string,
) (Sender, error) {
	address, ok := remote.WebAddress(secret.Reveal())
	if !ok || len(address.Path) < 2 {
		return nil, &job.Problem{Kind: job.Misconfigured,
			Cause:  secret.Variable() + " is not the URL of a webhook",
			Remedy: "Set it to the whole URL that " + service + " shows for the webhook, from https:// on."}
	}
	query := address.Query()
	for _, name := range switches {
		query.Set(name, "true")
	}
	address.RawQuery = query.Encode()
	return webhook[Body]{
		call: call{
			service: service, what: "a message to " + secret.Variable(), secret: secret,
			remedy: "Check that the webhook and its channel still exist, or make a new webhook and set " +
				secret.Variable() + " to its URL.",
		},
		address: redact.NewSecret(secret.Variable(), address.String()), render: render,
	}, nil
}

func (w webhook[Body]) Send(ctx context.Context, entry outbox.Entry) error {
	body, err := json.Marshal(w.render(entry.Message))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.address.Reveal(), bytes.NewReader(body))
	if err != nil {
		return w.unreachable(err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", userAgent)
	response, err := remote.NewClient(callTimeout).Do(request)
	if err != nil {
		return w.unreachable(err)
	}
	defer response.Body.Close()
	// The status decides: after a success whose body broke off, another try would post twice.
	reply, _ := io.ReadAll(io.LimitReader(response.Body, replyLimit))
	if response.StatusCode >= http.StatusMultipleChoices {
		return w.rejected(response, reply)
	}
	return nil
}
