package chat

import (
	"context"
	"runtime/debug"
	"strings"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"autofixd/internal/run/progress"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/richtext"
)

// answer tells Discord to wait, since it allows three seconds, then does the
// work and edits the reply in. Only the person who asked sees it.
func (b Bot) answer(ctx context.Context, api rest.Rest, interaction discord.Interaction) {
	defer b.survive(ctx)
	who := b.identify(interaction)
	reply := call{
		service: "Discord", what: "the reply to user " + who.id, secret: b.Discord.Token, remedy: "They can ask again.",
	}
	err := api.CreateInteractionResponse(interaction.ID(), interaction.Token(), discord.InteractionResponse{
		Type: discord.InteractionResponseTypeDeferredCreateMessage,
		Data: discord.MessageCreate{Flags: discord.MessageFlagEphemeral},
	}, rest.WithCtx(ctx))
	if err != nil {
		// Discord tells them that it failed, so it must not happen after all.
		b.record(ctx, progress.Warning, "%s Their request was not carried out.", sentence(reply.fromAPI(err)))
		return
	}

	message := scrubbed(b.Scrubber, b.carryOut(ctx, interaction, who))
	post := forDiscord(message)
	edit := discord.MessageUpdate{Content: &post.Content, AllowedMentions: post.AllowedMentions}
	if len(post.Embeds) > 0 {
		edit.Embeds = &post.Embeds
	}
	if rows := buttonRows(message.Buttons); len(rows) > 0 {
		edit.Components = &rows
	}
	_, err = remote.Retry(ctx, remote.DefaultPolicy(), func() (*discord.Message, error) {
		// A shutdown still gets one try, or the reply would say "thinking" for good.
		edited, err := api.UpdateInteractionResponse(interaction.ApplicationID(), interaction.Token(), edit,
			rest.WithCtx(context.WithoutCancel(ctx)))
		if err = reply.fromAPI(err); err != nil {
			return nil, remote.After(askedPause(err), err)
		}
		return edited, nil
	})
	if err != nil && ctx.Err() == nil {
		b.record(ctx, progress.Warning, "%v", err)
	}
}

func (b Bot) carryOut(ctx context.Context, interaction discord.Interaction, who person) (reply richtext.Message) {
	// This stands after a panic, and is all that a client learns of an error.
	reply = richtext.Say("That did not work, and the fault is on our side. Please try again later.")
	defer b.survive(ctx)
	asked := b.read(interaction, who)
	if allowed := who.maintainer || asked.forClients && who.isClient(); !allowed {
		b.record(ctx, progress.Info, "Discord user %s was refused %s", who.id, asked.name)
		return richtext.Say("You are not allowed to do that here. Ask whoever runs this bot.")
	}
	b.record(ctx, progress.Info, "Discord user %s used %s", who.id, asked.name)
	message, err := asked.do(ctx)
	if err == nil {
		return message
	}
	b.record(ctx, progress.Warning, "%s failed for Discord user %s: %v", asked.name, who.id, err)
	if who.maintainer {
		reply = richtext.Say("That did not work.")
		// An error may repeat what a stranger or another service wrote.
		for line := range strings.Lines(b.Scrubber.Hide(err.Error())) {
			reply.Add(richtext.Span{Text: strings.TrimSpace(line), Style: richtext.Quoted})
		}
	}
	return reply
}

// survive is deferred, so that a fault in one answer does not end the daemon.
func (b Bot) survive(ctx context.Context) {
	if fault := recover(); fault != nil {
		b.record(ctx, progress.Warning, "a bug in autofixd broke an answer in Discord: %v\n%s", fault, debug.Stack())
	}
}
