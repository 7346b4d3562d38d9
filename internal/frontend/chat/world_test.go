package chat

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/standin/discord"
	"autofixd/internal/standin/slack"
	"autofixd/internal/state/outbox"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
)

func TestMain(m *testing.M) {
	testenv.SameCases(400)
	testenv.Overlap()
	m.Run()
}

const (
	botToken      = "the-bots-own-token"
	otherSecret   = "the_sentry_token"
	guild         = "2"
	teamChannel   = "3"
	clientChannel = "4"
)

// world is both services, a clock that they share with the delivery, and the log.
type world struct {
	t                      *testing.T
	ctx                    context.Context
	discord                *discord.Server
	slack                  *slack.Server
	account                Discord
	discordHook, slackHook string
	senders                map[outbox.Destination]Sender
	scrubber               *redact.Scrubber
	skipped                atomic.Int64

	mutex  sync.Mutex
	events []progress.Event
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, discord: discord.New(botToken, guild), slack: slack.New()}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	w.ctx = progress.WithRecorder(ctx, func(event progress.Event) {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.events = append(w.events, event)
	})
	w.discord.SetClock(w.now)
	w.discord.AddChannel(teamChannel)
	w.discord.AddChannel(clientChannel)
	w.discordHook, w.slackHook = w.discord.AddWebhook(), w.slack.AddWebhook()
	origin := serve(t, w.discord)
	w.account = Discord{URL: origin + discord.APIPath, Token: redact.NewSecret("DISCORD_TOKEN", botToken), Guild: guild, Channel: teamChannel}
	w.scrubber = redact.NewScrubber(redact.NewSecret("SENTRY_AUTH_TOKEN", otherSecret))
	w.senders = map[outbox.Destination]Sender{
		outbox.ToBot:            must.Get(NewBotSender(w.account)),
		outbox.ToDiscordWebhook: must.Get(NewDiscordWebhook(redact.NewSecret("DISCORD_WEBHOOK_URL", origin+w.discordHook+"?thread_id=77"))),
		outbox.ToSlackWebhook:   must.Get(NewSlackWebhook(redact.NewSecret("SLACK_WEBHOOK_URL", serve(t, w.slack)+w.slackHook))),
	}
	t.Cleanup(func() {
		if pings := append(w.discord.Pings(), w.slack.Pings()...); len(pings) > 0 {
			t.Errorf("pinged %v", pings)
		}
		lacks(t, w.log(""), botToken, otherSecret, "webhook-token", "interaction-token")
	})
	return w
}

func serve(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// now stands still, so that pauses can be compared exactly.
func (w *world) now() time.Time {
	return time.Date(2026, 3, 1, 7, 0, 0, 0, time.UTC).Add(time.Duration(w.skipped.Load()))
}

func (w *world) skip(d time.Duration) { w.skipped.Add(int64(d)) }

// log returns the events of one kind, or all of them, one to a line.
func (w *world) log(kind progress.Kind) string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var log strings.Builder
	for _, event := range w.events {
		if kind == "" || event.Kind == kind {
			log.WriteString(event.Text + "\n")
		}
	}
	return log.String()
}

func (w *world) eventually(what string, done func() bool) {
	w.t.Helper()
	for !done() {
		if w.ctx.Err() != nil {
			w.t.Fatalf("waited in vain for %s; the log:\n%s", what, w.log(""))
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (w *world) awaitWarning(text string) {
	w.t.Helper()
	w.eventually(text, func() bool { return strings.Contains(w.log(progress.Warning), text) })
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}
