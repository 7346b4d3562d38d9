package main

import (
	"context"
	"maps"
	"slices"
	"time"

	"autofixd/internal/chat"
	"autofixd/internal/desk"
	"autofixd/internal/job"
	"autofixd/internal/redact"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
)

// courierPause is how soon a queued letter is noticed.
const courierPause = time.Second

const sendTimeout = 10 * time.Second

// chatter is the ways into chat that the config and the secrets name. There may be none.
type chatter struct {
	post    desk.Post
	courier chat.Courier
	// bot is nil unless it is configured. It has no Desk yet.
	bot *chat.Bot
}

func (a *app) wireChat(store *state.Store) (chatter, error) {
	senders := map[job.Destination]chat.Sender{}
	for _, webhook := range []struct {
		variable string
		to       job.Destination
		open     func(redact.Secret) (chat.Sender, error)
	}{
		{"DISCORD_WEBHOOK_URL", job.ToDiscordWebhook, chat.NewDiscordWebhook},
		{"SLACK_WEBHOOK_URL", job.ToSlackWebhook, chat.NewSlackWebhook},
	} {
		address, err := a.config.OptionalSecret(webhook.variable)
		if err == nil && !address.Empty() {
			senders[webhook.to], err = webhook.open(address)
		}
		if err != nil {
			return chatter{}, err
		}
	}
	bot, err := a.wireBot()
	if err == nil && bot != nil {
		senders[job.ToBot], err = chat.NewBotSender(bot.Discord)
	}
	courier := chat.Courier{Outbox: store, Senders: senders, Scrubber: a.scrubber, Now: a.now}
	post := desk.Post{Store: store, To: slices.Sorted(maps.Keys(senders)), Words: summarize.Chat{Scrubber: a.scrubber}, Now: a.now,
		SendNow: func(ctx context.Context, letter job.Letter) error {
			ctx, cancel := context.WithTimeout(ctx, sendTimeout)
			defer cancel()
			return senders[letter.To].Send(ctx, letter)
		}}
	return chatter{post, courier, bot}, err
}

func (a *app) wireBot() (*chat.Bot, error) {
	discord := a.config.Chat.Discord
	if discord.Guild == "" {
		return nil, nil
	}
	token, err := a.config.Secret("DISCORD_TOKEN")
	bot := &chat.Bot{
		Discord: chat.Discord{URL: discord.URL, Token: token, Guild: discord.Guild, Channel: discord.Channel},
		Users:   discord.Users, Roles: discord.Roles, Scrubber: a.scrubber,
	}
	for _, project := range a.config.Projects {
		bot.Clients = append(bot.Clients, chat.Clients{Project: project.Name, Roles: project.ClientRoles})
	}
	return bot, err
}

// deliver sends the letters that are due. A process with no way into chat leaves
// them for one that has.
func (c chatter) deliver(ctx context.Context) {
	if len(c.courier.Senders) > 0 {
		c.courier.Deliver(ctx)
	}
}
