package chat

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/sleep"
	"autofixd/internal/text/redact"
	"autofixd/internal/text/richtext"
)

// Discord resets the token of a bot that starts over 1,000 sessions in a day.
// These pauses keep one process below that, and spareSessions a loop of crashes.
const (
	firstReconnect   = time.Second
	longestReconnect = 2 * time.Minute
	steadySession    = 15 * time.Minute
	spareSessions    = 50
)

// Bot answers the slash command and the buttons in one guild.
type Bot struct {
	Discord Discord
	// Users, and the holders of Roles, are the maintainers.
	Users, Roles []string
	// Clients has an entry for every project.
	Clients  []Clients
	Requests Requests
	Scrubber *redact.Scrubber
}

// Clients are the roles that may report bugs in a project.
type Clients struct {
	Project string
	Roles   []string
}

// Requests does what an admitted person asks. It is called from several goroutines,
// with the context of Serve. A person and a channel are Discord's ids.
type Requests interface {
	// Run returns at once; the result comes later as a message.
	Run(ctx context.Context, issue, project string) (richtext.Message, error)
	Status(ctx context.Context) (richtext.Message, error)
	Errors(ctx context.Context, project string) (richtext.Message, error)
	Stop(ctx context.Context) (richtext.Message, error)
	Report(ctx context.Context, project, person, channel, text string) (richtext.Message, error)
	FixReport(ctx context.Context, report string) (richtext.Message, error)
	// Answer must check that person made the report.
	Answer(ctx context.Context, report, person string, answer job.Action) (richtext.Message, error)
}

// Serve stays connected until ctx ends, or until Discord will not have the bot
// back. It returns once every interaction that it took has been answered.
func (b Bot) Serve(ctx context.Context) {
	api := b.Discord.api()
	var answering sync.WaitGroup
	defer answering.Wait()
	pause, warned := firstReconnect, ""
	for {
		began := time.Now()
		address, err := b.prepare(ctx, api)
		if err == nil {
			err = session{
				address: address, token: b.Discord.Token,
				ready: func() {
					warned = ""
					b.record(ctx, progress.Info, "the Discord bot is connected")
				},
				take: func(interaction discord.Interaction) {
					answering.Go(func() { b.answer(ctx, api, interaction) })
				},
			}.hold(ctx)
		}
		switch {
		case ctx.Err() != nil:
			return
		case isFinal(err):
			b.record(ctx, progress.Warning, "the Discord bot has stopped: %v", err)
			return
		case err.Error() != warned:
			warned = err.Error()
			b.record(ctx, progress.Warning, "%s The bot keeps trying.", sentence(err))
		}
		if time.Since(began) > steadySession {
			pause = firstReconnect
		}
		if !sleep.For(ctx, max(pause, askedPause(err))) {
			return
		}
		pause = min(2*pause, longestReconnect)
	}
}

// prepare registers the command, and returns the gateway's address if a session may start.
func (b Bot) prepare(ctx context.Context, api rest.Rest) (address string, err error) {
	guild, err := parseID("server", b.Discord.Guild)
	if err != nil {
		return "", err
	}
	login := call{
		service: "Discord", what: "the bot's login", secret: b.Discord.Token,
		remedy: "Check Discord's address in the config.",
	}
	application, err := api.GetCurrentApplication(rest.WithCtx(ctx))
	if err != nil {
		return "", login.fromAPI(err)
	}
	if _, err := api.SetGuildCommands(application.ID, guild, commands(), rest.WithCtx(ctx)); err != nil {
		return "", call{
			service: "Discord", what: "the command /" + commandName + " in server " + guild.String(),
			secret: b.Discord.Token,
			remedy: "Check the server's id, and invite the bot: https://discord.com/oauth2/authorize?client_id=" +
				application.ID.String() + "&scope=bot+applications.commands&permissions=19456 has what it needs.",
		}.fromAPI(err)
	}
	entrance, err := api.GetGatewayBot(rest.WithCtx(ctx))
	if err != nil {
		return "", login.fromAPI(err)
	}
	if limit := entrance.SessionStartLimit; limit.Remaining < spareSessions {
		return "", &job.Problem{Kind: job.Transient,
			Cause: "the Discord bot has nearly used up today's logins, and waits for Discord to allow more",
			Remedy: "Check whether autofixd keeps restarting, or another program uses " +
				b.Discord.Token.Variable() + "."}
	}
	return entrance.URL, nil
}

// isFinal reports whether only a restart with other settings can help.
func isFinal(err error) bool {
	rejected, ok := errors.AsType[*rejection](err)
	return ok && rejected.status == http.StatusUnauthorized || job.KindOf(err) == job.Misconfigured
}

func (b Bot) record(ctx context.Context, kind progress.Kind, format string, args ...any) {
	progress.Recordf(ctx, kind, "%s", b.Scrubber.Hide(fmt.Sprintf(format, args...)))
}
