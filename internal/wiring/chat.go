package wiring

import (
	"context"
	"maps"
	"slices"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/frontend"
	"autofixd/internal/frontend/chat"
	"autofixd/internal/state"
	"autofixd/internal/state/outbox"
	"autofixd/internal/summarize"
	"autofixd/internal/text/redact"
)

// deliveryPause is how soon a queued message is noticed.
const deliveryPause = time.Second

const sendTimeout = 10 * time.Second

// Chat is the ways into chat that the config and the secrets name. There may be none.
type Chat struct {
	Post     frontend.Announcer
	delivery chat.Delivery
	// bot is nil unless it is configured. It has no Requests yet.
	bot *chat.Bot
}

// Chat takes a nil store where there is none, and can then only send at once.
func (w Wiring) Chat(store *state.Store) (Chat, error) {
	senders := map[outbox.Destination]chat.Sender{}
	for _, webhook := range []struct {
		variable string
		to       outbox.Destination
		open     func(redact.Secret) (chat.Sender, error)
	}{
		{"DISCORD_WEBHOOK_URL", outbox.ToDiscordWebhook, chat.NewDiscordWebhook},
		{"SLACK_WEBHOOK_URL", outbox.ToSlackWebhook, chat.NewSlackWebhook},
	} {
		address, err := w.Config.OptionalSecret(webhook.variable)
		if err == nil && !address.Empty() {
			senders[webhook.to], err = webhook.open(address)
		}
		if err != nil {
			return Chat{}, err
		}
	}
	bot, err := w.Bot()
	if err == nil && bot != nil {
		senders[outbox.ToBot], err = chat.NewBotSender(bot.Discord)
	}
	delivery := chat.Delivery{Outbox: store, Senders: senders, Scrubber: w.Scrubber, Now: w.Now}
	post := frontend.Announcer{Store: store, To: slices.Sorted(maps.Keys(senders)),
		Words: summarize.Chat{Scrubber: w.Scrubber}, Now: w.Now,
		SendNow: func(ctx context.Context, entry outbox.Entry) error {
			ctx, cancel := context.WithTimeout(ctx, sendTimeout)
			defer cancel()
			return senders[entry.To].Send(ctx, entry)
		}}
	return Chat{post, delivery, bot}, err
}

// Bot is nil unless the config has one.
func (w Wiring) Bot() (*chat.Bot, error) {
	discord := w.Config.Chat.Discord
	if discord.Guild == "" {
		return nil, nil
	}
	token, err := w.Config.Secret("DISCORD_TOKEN")
	bot := &chat.Bot{
		Discord: chat.Discord{URL: discord.URL, Token: token, Guild: discord.Guild, Channel: discord.Channel},
		Users:   discord.Users, Roles: discord.Roles, Scrubber: w.Scrubber,
	}
	for _, project := range w.Config.Projects {
		bot.Clients = append(bot.Clients, chat.Clients{Project: project.Name, Roles: project.ClientRoles})
	}
	return bot, err
}

// Deliver sends the messages that are due. A process with no way into chat leaves
// them for one that has.
func (c Chat) Deliver(ctx context.Context) {
	if len(c.delivery.Senders) > 0 {
		c.delivery.Deliver(ctx)
	}
}

// Requests takes what people ask for through chat or the page.
func (w Wiring) Requests(wired Wired, nextRun func(after time.Time) time.Time) *frontend.Requests {
	return &frontend.Requests{
		Night: wired.Night, Post: wired.Chat.Post, NextRun: nextRun, ReportsPerDay: w.Config.Chat.Discord.ReportsPerDay,
		CurrentErrors: w.CurrentErrors(wired.Night.Runner.Store),
		OpenForge: func(name string) (forge.Forge, error) {
			project, err := w.Config.Project(name)
			if err != nil {
				return nil, err
			}
			return w.Forge(project, false)
		},
	}
}
