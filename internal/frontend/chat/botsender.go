package chat

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/disgoorg/disgo/rest"

	"autofixd/internal/state/outbox"
)

type botSender struct {
	discord Discord
	api     rest.Rest
}

// NewBotSender returns a Sender that posts as the bot. It needs no gateway, so
// any process can use it.
func NewBotSender(d Discord) (Sender, error) {
	if d.Channel != "" {
		if _, err := parseID("channel", d.Channel); err != nil {
			return nil, err
		}
	}
	return botSender{d, d.api()}, nil
}

func (s botSender) Send(ctx context.Context, entry outbox.Entry) error {
	channel, err := parseID("channel", cmp.Or(entry.Channel, s.discord.Channel))
	if err != nil {
		return err
	}
	post := forDiscord(entry.Message)
	post.Components = buttonRows(entry.Message.Buttons)
	// Discord compares a nonce with the bot's posts in every channel.
	post.Nonce, post.EnforceNonce = fmt.Sprintf("%.12x", sha256.Sum256([]byte(channel.String()+" "+entry.ID))), true
	_, err = s.api.CreateMessage(channel, post, rest.WithCtx(ctx))
	return call{
		service: "Discord", what: "a message to channel " + channel.String(), secret: s.discord.Token,
		remedy: "Check that the channel exists, and give the bot View Channel, Send Messages and Embed Links in it.",
	}.fromAPI(err)
}
