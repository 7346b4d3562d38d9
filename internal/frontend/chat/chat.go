// Package chat is the front end in Discord and Slack: it posts messages, and
// takes commands and clicks. What is said, and what a command does, is decided
// elsewhere.
package chat

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"

	"autofixd/internal/job"
	"autofixd/internal/state/outbox"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

const (
	callTimeout = 10 * time.Second
	// Discord may block a client whose agent is not of this form.
	userAgent = "DiscordBot (https://github.com/disgoorg/disgo, 0.19) autofixd"
)

// Sender posts a message, once. It fails with a job.Problem whose kind is Transient
// for an outage, and Refused for what a person must mend.
type Sender interface {
	Send(ctx context.Context, entry outbox.Entry) error
}

// Discord is the bot's account and its place.
type Discord struct {
	// URL is the base of the REST API, version included.
	URL   string
	Token redact.Secret
	// Channel is the maintainers' own.
	Guild, Channel string
}

// api neither waits out a rate limit nor tries again: its callers decide that.
// It logs nothing, since disgo's log holds tokens.
func (d Discord) api() rest.Rest {
	return rest.New(rest.NewClient(d.Token.Reveal(),
		rest.WithURL(d.URL), rest.WithUserAgent(userAgent), rest.WithHTTPClient(remote.NewClient(callTimeout)),
		rest.WithRateLimiter(rest.NewNoopRateLimiter()), rest.WithLogger(slog.New(slog.DiscardHandler)),
	), rest.WithDefaultAllowedMentions(*noMentions()))
}

func parseID(what, id string) (snowflake.ID, error) {
	parsed, err := snowflake.Parse(id)
	if err != nil || parsed == 0 {
		return 0, &job.Problem{Kind: job.Misconfigured,
			Cause:  fmt.Sprintf("%q is not the id of a Discord %s", id, what),
			Remedy: "Turn on Developer Mode in Discord, right-click the " + what + " and copy its id into the config."}
	}
	return parsed, nil
}
