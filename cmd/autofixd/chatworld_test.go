package main

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/standin/discord"
	"autofixd/internal/testenv/must"
)

const (
	botToken      = "MQ.test-token.for-the-bot"
	teamChannel   = "30"
	clientChannel = "31"
	stagingURL    = "https://staging.shop.test"
	withStaging   = "staging: {branch: staging, url: " + stagingURL + "}"
)

func owner() discord.Member { return discord.Member{ID: "40", Channel: teamChannel} }

func client() discord.Member {
	return discord.Member{ID: "41", Roles: []string{"50"}, Channel: clientChannel}
}

// chatWorld is a team that has a Discord server.
type chatWorld struct {
	*world
	discord    *discord.Server
	discordURL string
}

func newChatWorld(t *testing.T) *chatWorld {
	w := &chatWorld{world: newWorld(t), discord: discord.New(botToken, "2")}
	w.discord.AddChannel(teamChannel)
	w.discord.AddChannel(clientChannel)
	server := httptest.NewServer(w.discord)
	w.discordURL = server.URL
	t.Cleanup(func() {
		server.Close()
		if pings := w.discord.Pings(); len(pings) > 0 {
			t.Errorf("autofixd pinged %v", pings)
		}
	})
	return w
}

// withBot starts the daemon with its bot, and more keys for the project.
func (w *chatWorld) withBot(project string) *process {
	w.env = append(w.env, "DISCORD_TOKEN="+botToken)
	w.configure(fmt.Sprintf("%s\nchat: {discord: {url: %q, guild: 2, channel: %s, users: [%s], reports_per_day: 2}}",
		middayZone(), w.discordURL+discord.APIPath, teamChannel, owner().ID), "client_roles: [50]\n"+project)
	daemon := w.start("serve")
	eventually(w.t, "the bot is connected", w.discord.Connected)
	must.Do(w.discord.WaitConnected(w.t.Context()))
	return daemon
}

func (p *process) stop() ending { return p.signal(syscall.SIGTERM).wantCode(exitOK) }

func (w *chatWorld) command(from discord.Member, name string, options ...string) string {
	filled := discord.Options{}
	for i := 0; i < len(options); i += 2 {
		filled[options[i]] = options[i+1]
	}
	return must.Get(w.discord.Command(w.t.Context(), from, name, filled)).Text()
}

func (w *chatWorld) click(from discord.Member, message discord.Message, label string) string {
	return must.Get(w.discord.Click(w.t.Context(), from, message, label)).Text()
}

// awaitPost returns the first message in a channel that holds text.
func (w *chatWorld) awaitPost(channel, text string) (found discord.Message) {
	w.t.Helper()
	eventually(w.t, fmt.Sprintf("channel %s has %q", channel, text), func() bool {
		for _, found = range w.discord.Messages(channel) {
			if strings.Contains(found.Text(), text) {
				return true
			}
		}
		return false
	})
	return found
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}
