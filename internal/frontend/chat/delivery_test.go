package chat

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/state/outbox"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
	"autofixd/internal/text/richtext"
)

// memoryOutbox keeps its messages in memory, and like a database fails once its context has ended.
type memoryOutbox struct {
	*world
	mutex   sync.Mutex
	entries []outbox.Entry
	next    map[string]time.Time
	posted  map[string]bool
}

func newOutbox(t *testing.T) *memoryOutbox {
	return &memoryOutbox{world: newWorld(t), next: map[string]time.Time{}, posted: map[string]bool{}}
}

func (o *memoryOutbox) AddToOutbox(ctx context.Context, entry outbox.Entry) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if ctx.Err() == nil && !o.posted[entry.ID] {
		o.posted[entry.ID], o.entries = true, append(o.entries, entry)
	}
	return ctx.Err()
}

func (o *memoryOutbox) TakeFromOutbox(ctx context.Context, lease time.Duration) (due []outbox.Entry, _ error) {
	for i, entry := range o.entries {
		if !o.next[entry.ID].After(o.now()) {
			o.entries[i].Tries++
			o.next[entry.ID] = o.now().Add(lease)
			due = append(due, o.entries[i])
		}
	}
	return due, ctx.Err()
}

func (o *memoryOutbox) PostponeEntry(ctx context.Context, entry outbox.Entry, until time.Time) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if ctx.Err() == nil {
		o.next[entry.ID] = until
	}
	return ctx.Err()
}

func (o *memoryOutbox) CloseEntry(ctx context.Context, entry outbox.Entry) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if ctx.Err() == nil {
		o.entries = slices.DeleteFunc(o.entries, func(other outbox.Entry) bool { return other.ID == entry.ID })
		delete(o.next, entry.ID)
	}
	return ctx.Err()
}

func (o *memoryOutbox) add(id string, to outbox.Destination, channel string) {
	o.entries = append(o.entries, outbox.Entry{ID: id, To: to, Channel: channel, Message: richtext.Say(id), Due: o.now()})
}

func (o *memoryOutbox) deliver() {
	Delivery{Outbox: o, Senders: o.senders, Scrubber: o.scrubber, Now: o.now}.Deliver(o.ctx)
}

func (o *memoryOutbox) pause(id string) time.Duration { return o.next[id].Sub(o.now()) }

func texts[M interface{ Text() string }](messages []M) string {
	var all []string
	for _, message := range messages {
		all = append(all, message.Text())
	}
	return strings.Join(all, "|")
}

type senderFunc func(context.Context) error

func (f senderFunc) Send(ctx context.Context, _ outbox.Entry) error { return f(ctx) }

func TestEachDestinationGetsItsLetterOnceAndWithoutSecrets(t *testing.T) {
	o := newOutbox(t)
	message := richtext.Message{Log: otherSecret, Buttons: []richtext.Button{{Label: otherSecret, Action: job.FixIt, Report: "1"}}}
	message.Add(richtext.Span{Text: "@everyone <@1> <!here> " + otherSecret, URL: "https://h.example/?key=" + otherSecret})
	for to := range o.senders {
		o.entries = append(o.entries, outbox.Entry{ID: string(to), To: to, Message: message})
	}
	o.deliver()
	o.skip(time.Hour)
	o.deliver()
	const want = "@everyone <@1> <!here> [secret]\n[secret]"
	expect.Equal(t, "bot", texts(o.discord.Messages(teamChannel)), want)
	expect.Equal(t, "button", o.discord.Messages(teamChannel)[0].Buttons[0].Label, "[secret]")
	expect.Equal(t, "webhook", texts(o.discord.WebhookMessages(o.discordHook)), want)
	expect.Equal(t, "thread", o.discord.WebhookMessages(o.discordHook)[0].Thread, "77")
	expect.Equal(t, "Slack", texts(o.slack.Messages(o.slackHook)), want)
	expect.Equal(t, "log", o.log(""), "")
}

func TestALostReplyDoesNotPostTwice(t *testing.T) {
	o := newOutbox(t)
	o.add("summary", outbox.ToBot, "")
	o.discord.LoseNextReply()
	o.deliver()
	expect.Equal(t, "waiting", len(o.entries), 1)
	o.skip(o.pause("summary"))
	o.deliver()
	expect.Equal(t, "waiting", len(o.entries), 0)
	o.add("summary", outbox.ToBot, clientChannel)
	o.add("next", outbox.ToBot, "")
	o.deliver()
	expect.Equal(t, "team", texts(o.discord.Messages(teamChannel)), "summary|next")
	expect.Equal(t, "client", texts(o.discord.Messages(clientChannel)), "summary")
}

func TestAnOutageIsWaitedOutInOrder(t *testing.T) {
	o := newOutbox(t)
	o.add("one", outbox.ToBot, "")
	o.add("two", outbox.ToBot, "")
	o.discord.Down()
	var pauses []time.Duration
	for range 10 {
		o.deliver()
		pauses = append(pauses, o.pause("two"))
		o.skip(o.pause("one"))
	}
	expect.Equal(t, "pauses", fmt.Sprint(pauses), "[5s 10s 20s 40s 1m20s 2m40s 5m20s 10m40s 15m0s 15m0s]")
	expect.Equal(t, "warnings", strings.Count(o.log(progress.Warning), "(503, Service Unavailable)"), 10)
	o.discord.Up()
	o.deliver()
	expect.Equal(t, "posted", texts(o.discord.Messages(teamChannel)), "one|two")
}

func TestALetterIsGivenUpAfterThreeDays(t *testing.T) {
	o := newOutbox(t)
	o.add("summary", outbox.ToSlackWebhook, "")
	o.slack.Down()
	o.skip(71 * time.Hour)
	o.deliver()
	expect.Equal(t, "waiting", len(o.entries), 1)
	o.skip(time.Hour)
	o.deliver()
	expect.Equal(t, "waiting", len(o.entries), 0)
	has(t, o.log(progress.Warning), "summary is given up after 3 days")
}

func TestARateLimitSetsThePause(t *testing.T) {
	o := newOutbox(t)
	for to := range o.senders {
		o.add(string(to), to, "")
	}
	o.discord.RateLimit(90 * time.Second)
	o.slack.RateLimit(90 * time.Second)
	o.deliver()
	for to := range o.senders {
		expect.Equal(t, string(to), o.pause(string(to)), 90*time.Second)
	}
}

func TestRefusalsAreExplainedAndTriedHourly(t *testing.T) {
	o := newOutbox(t)
	o.add("forbidden", outbox.ToBot, "")
	o.add("unknown", outbox.ToBot, "99")
	o.add("deleted", outbox.ToDiscordWebhook, "")
	o.add("archived", outbox.ToSlackWebhook, "")
	o.add("fine", outbox.ToBot, clientChannel)
	o.discord.SetPermission(teamChannel, false)
	o.discord.DeleteWebhook(o.discordHook)
	o.slack.Archive(o.slackHook)
	o.deliver()
	for _, id := range []string{"forbidden", "unknown", "deleted", "archived"} {
		expect.Equal(t, id, o.pause(id), time.Hour)
	}
	expect.Equal(t, "in the channel that works", texts(o.discord.Messages(clientChannel)), "fine")
	has(t, o.log(progress.Warning), "channel 3 (403, Missing Permissions). Check", "channel 99 (404, Unknown Channel)",
		"(404, Unknown Webhook)", "set DISCORD_WEBHOOK_URL", "(410, channel_is_archived)", "set SLACK_WEBHOOK_URL")
	o.discord.SetPermission(teamChannel, true)
	o.skip(time.Hour)
	o.deliver()
	expect.Equal(t, "once mended", o.discord.Messages(teamChannel)[0].Text(), "forbidden")
}

func TestTheMaintainersHearOnceThatAClientsChannelRefuses(t *testing.T) {
	o := newOutbox(t)
	o.add("invitation", outbox.ToBot, clientChannel)
	o.discord.SetPermission(clientChannel, false)
	for range 3 {
		o.deliver()
		o.skip(time.Hour)
	}
	expect.Equal(t, "notices", len(o.discord.Messages(teamChannel)), 1)
	has(t, texts(o.discord.Messages(teamChannel)), "has not arrived", "channel 4 (403", "Send Messages")
	o.discord.SetPermission(clientChannel, true)
	o.deliver()
	expect.Equal(t, "once mended", texts(o.discord.Messages(clientChannel)), "invitation")
}

func TestALetterThatCausesAPanicEndsNothing(t *testing.T) {
	o := newOutbox(t)
	o.senders[outbox.ToBot] = senderFunc(func(context.Context) error { panic("out of range") })
	o.add("cursed", outbox.ToBot, "")
	o.deliver()
	has(t, o.log(progress.Warning), "a bug in autofixd", "out of range")
	expect.Equal(t, "pause", o.pause("cursed"), time.Hour)
}

func TestAWrongTokenIsNamed(t *testing.T) {
	o := newOutbox(t)
	o.account.Token = redact.NewSecret("DISCORD_TOKEN", "another-token")
	o.senders[outbox.ToBot] = must.Get(NewBotSender(o.account))
	o.add("summary", outbox.ToBot, "")
	o.deliver()
	has(t, o.log(progress.Warning), "401", "set DISCORD_TOKEN", "again in 1h")
}

func TestALetterWithNoSenderIsClosed(t *testing.T) {
	o := newOutbox(t)
	delete(o.senders, outbox.ToSlackWebhook)
	o.add("summary", outbox.ToSlackWebhook, "")
	o.deliver()
	expect.Equal(t, "waiting", len(o.entries), 0)
	has(t, o.log(progress.Warning), "slack_webhook is no longer configured")
}

func TestASilentDestinationHoldsUpNoOther(t *testing.T) {
	o := newOutbox(t)
	o.senders[outbox.ToBot] = senderFunc(func(ctx context.Context) error {
		for len(o.slack.Messages(o.slackHook)) == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		if deadline, _ := ctx.Deadline(); time.Until(deadline) > 10*time.Second {
			t.Error("a send may take over 10 seconds")
		}
		return ctx.Err()
	})
	o.add("silent", outbox.ToBot, "")
	o.add("fine", outbox.ToSlackWebhook, "")
	o.deliver()
	expect.Equal(t, "waiting", len(o.entries), 0)
}

func TestAPassEndsWithinItsLease(t *testing.T) {
	o := newOutbox(t)
	o.senders[outbox.ToBot] = senderFunc(func(context.Context) error { o.skip(9 * time.Second); return nil })
	for i := range 20 {
		o.add(fmt.Sprint(i), outbox.ToBot, "")
	}
	start := o.now()
	o.deliver()
	expect.Equal(t, "within the lease", o.now().Sub(start) < lease, true)
	expect.Equal(t, "pause of the last", o.pause("19"), 0)
}

func TestAShutdownLosesAndRepeatsNothing(t *testing.T) {
	o := newOutbox(t)
	ctx, stop := context.WithCancel(o.ctx)
	defer stop()
	o.ctx = ctx
	o.senders[outbox.ToBot] = senderFunc(func(context.Context) error { stop(); return nil })
	o.add("sent", outbox.ToBot, "")
	o.add("unsent", outbox.ToBot, "")
	o.deliver()
	expect.Equal(t, "waiting", len(o.entries), 1)
	expect.Equal(t, "pause", o.pause("unsent"), 0)
}

func TestNoErrorShowsAWebhooksURL(t *testing.T) {
	t.Parallel()
	const path = "/api/webhooks/1/hush-hush-hush-hush-hush"
	for _, value := range []string{"", "hush", "ftp://h.example" + path, "https://" + path, "https://hush.example", "https://h.example/%hush", " https://h.example" + path} {
		_, err := NewDiscordWebhook(redact.NewSecret("HOOK", value))
		expect.Equal(t, value, job.KindOf(err), job.Misconfigured)
		has(t, fmt.Sprint(err), "HOOK is not")
		lacks(t, fmt.Sprint(err), "hush")
	}
	for want, handler := range map[string]http.HandlerFunc{
		"cannot reach": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"404":          func(w http.ResponseWriter, r *http.Request) { http.Error(w, "no "+r.URL.Path, http.StatusNotFound) },
		"302":          func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path+"/", http.StatusFound) },
		"403": func(w http.ResponseWriter, r *http.Request) {
			expect.Equal(t, "wait", r.URL.Query().Get("wait"), "true")
			http.Error(w, `{"message":"`+r.URL.Path+`"}`, http.StatusForbidden)
		},
	} {
		err := must.Get(NewDiscordWebhook(redact.NewSecret("HOOK", serve(t, handler)+path))).Send(t.Context(), outbox.Entry{Message: richtext.Say("hello")})
		has(t, fmt.Sprint(err), want, "HOOK")
		lacks(t, fmt.Sprint(err), "hush")
	}
}
