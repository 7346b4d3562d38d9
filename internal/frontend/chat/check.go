package chat

import (
	"context"
	"io"
	"net/http"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

// CheckDiscordWebhook fetches a webhook's description, which posts nothing.
func CheckDiscordWebhook(ctx context.Context, url redact.Secret) error {
	if _, err := NewDiscordWebhook(url); err != nil {
		return err
	}
	fetch := call{service: "Discord", what: "a look at " + url.Variable(), secret: url,
		remedy: "Make a new webhook in the channel's settings, and set " + url.Variable() + " to its URL."}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url.Reveal(), nil)
	if err != nil {
		return fetch.unreachable(err)
	}
	request.Header.Set("User-Agent", userAgent)
	response, err := remote.NewClient(callTimeout).Do(request)
	if err != nil {
		return fetch.unreachable(err)
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return nil
	}
	reply, _ := io.ReadAll(io.LimitReader(response.Body, replyLimit))
	return fetch.rejected(response, reply)
}

// Check has the bot look at its channel, which posts nothing, and returns the channel's name.
func (d Discord) Check(ctx context.Context) (string, error) {
	id, err := parseID("channel", d.Channel)
	if err != nil {
		return "", err
	}
	channel, err := d.api().GetChannel(id, rest.WithCtx(ctx))
	if err != nil {
		return "", call{service: "Discord", what: "the bot a look at channel " + d.Channel, secret: d.Token,
			remedy: "Check chat.discord.channel, invite the bot to the server, and give it View Channel, " +
				"Send Messages and Embed Links there."}.fromAPI(err)
	}
	if in, ok := channel.(discord.GuildChannel); !ok || in.GuildID().String() != d.Guild {
		return "", &job.Problem{Kind: job.Refused, Cause: "channel " + d.Channel + " is not in the server " + d.Guild,
			Remedy: "Set chat.discord.guild to the id of the channel's server."}
	}
	return channel.Name(), nil
}
