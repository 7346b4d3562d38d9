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
	"autofixd/internal/redact"
)

// outbox keeps its letters in memory, and like a database fails once its context has ended.
type outbox struct {
	*world
	mutex   sync.Mutex
	letters []job.Letter
	next    map[string]time.Time
	posted  map[string]bool
}

func newOutbox(t *testing.T) *outbox {
	return &outbox{world: newWorld(t), next: map[string]time.Time{}, posted: map[string]bool{}}
}

func (o *outbox) PostLetter(ctx context.Context, letter job.Letter) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if ctx.Err() == nil && !o.posted[letter.ID] {
		o.posted[letter.ID], o.letters = true, append(o.letters, letter)
	}
	return ctx.Err()
}

func (o *outbox) TakeLetters(ctx context.Context, lease time.Duration) (due []job.Letter, _ error) {
	for i, letter := range o.letters {
		if !o.next[letter.ID].After(o.now()) {
			o.letters[i].Tries++
			o.next[letter.ID] = o.now().Add(lease)
			due = append(due, o.letters[i])
		}
	}
	return due, ctx.Err()
}

func (o *outbox) PostponeLetter(ctx context.Context, letter job.Letter, until time.Time) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if ctx.Err() == nil {
		o.next[letter.ID] = until
	}
	return ctx.Err()
}

func (o *outbox) CloseLetter(ctx context.Context, letter job.Letter) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if ctx.Err() == nil {
		o.letters = slices.DeleteFunc(o.letters, func(other job.Letter) bool { return other.ID == letter.ID })
		delete(o.next, letter.ID)
	}
	return ctx.Err()
}

func (o *outbox) add(id string, to job.Destination, channel string) {
	o.letters = append(o.letters, job.Letter{ID: id, To: to, Channel: channel, Message: job.Say(id), Due: o.now()})
}

func (o *outbox) deliver() {
	Courier{Outbox: o, Senders: o.senders, Scrubber: o.scrubber, Now: o.now}.Deliver(o.ctx)
}

func (o *outbox) pause(id string) time.Duration { return o.next[id].Sub(o.now()) }

func texts[M interface{ Text() string }](messages []M) string {
	var all []string
	for _, message := range messages {
		all = append(all, message.Text())
	}
	return strings.Join(all, "|")
}

type senderFunc func(context.Context) error

func (f senderFunc) Send(ctx context.Context, _ job.Letter) error { return f(ctx) }

func TestEachDestinationGetsItsLetterOnceAndWithoutSecrets(t *testing.T) {
	o := newOutbox(t)
	message := job.Message{Log: otherSecret, Buttons: []job.Button{{Label: otherSecret, Action: job.FixIt, Report: "1"}}}
	message.Add(job.Span{Text: "@everyone <@1> <!here> " + otherSecret, URL: "https://h.example/?key=" + otherSecret})
	for to := range o.senders {
		o.letters = append(o.letters, job.Letter{ID: string(to), To: to, Message: message})
	}
	o.deliver()
	o.skip(time.Hour)
	o.deliver()
	const want = "@everyone <@1> <!here> [secret]\n[secret]"
	equal(t, "bot", texts(o.discord.Messages(teamChannel)), want)
	equal(t, "button", o.discord.Messages(teamChannel)[0].Buttons[0].Label, "[secret]")
	equal(t, "webhook", texts(o.discord.WebhookMessages(o.discordHook)), want)
	equal(t, "thread", o.discord.WebhookMessages(o.discordHook)[0].Thread, "77")
	equal(t, "Slack", texts(o.slack.Messages(o.slackHook)), want)
	equal(t, "log", o.log(""), "")
}

func TestALostReplyDoesNotPostTwice(t *testing.T) {
	o := newOutbox(t)
	o.add("summary", job.ToBot, "")
	o.discord.LoseNextReply()
	o.deliver()
	equal(t, "waiting", len(o.letters), 1)
	o.skip(o.pause("summary"))
	o.deliver()
	equal(t, "waiting", len(o.letters), 0)
	o.add("summary", job.ToBot, clientChannel)
	o.add("next", job.ToBot, "")
	o.deliver()
	equal(t, "team", texts(o.discord.Messages(teamChannel)), "summary|next")
	equal(t, "client", texts(o.discord.Messages(clientChannel)), "summary")
}

func TestAnOutageIsWaitedOutInOrder(t *testing.T) {
	o := newOutbox(t)
	o.add("one", job.ToBot, "")
	o.add("two", job.ToBot, "")
	o.discord.Down()
	var pauses []time.Duration
	for range 10 {
		o.deliver()
		pauses = append(pauses, o.pause("two"))
		o.skip(o.pause("one"))
	}
	equal(t, "pauses", fmt.Sprint(pauses), "[5s 10s 20s 40s 1m20s 2m40s 5m20s 10m40s 15m0s 15m0s]")
	equal(t, "warnings", strings.Count(o.log(job.EventWarning), "(503, Service Unavailable)"), 10)
	o.discord.Up()
	o.deliver()
	equal(t, "posted", texts(o.discord.Messages(teamChannel)), "one|two")
}

func TestALetterIsGivenUpAfterThreeDays(t *testing.T) {
	o := newOutbox(t)
	o.add("summary", job.ToSlackWebhook, "")
	o.slack.Down()
	o.skip(71 * time.Hour)
	o.deliver()
	equal(t, "waiting", len(o.letters), 1)
	o.skip(time.Hour)
	o.deliver()
	equal(t, "waiting", len(o.letters), 0)
	has(t, o.log(job.EventWarning), "summary is given up after 3 days")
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
		equal(t, string(to), o.pause(string(to)), 90*time.Second)
	}
}

func TestRefusalsAreExplainedAndTriedHourly(t *testing.T) {
	o := newOutbox(t)
	o.add("forbidden", job.ToBot, "")
	o.add("unknown", job.ToBot, "99")
	o.add("deleted", job.ToDiscordWebhook, "")
	o.add("archived", job.ToSlackWebhook, "")
	o.add("fine", job.ToBot, clientChannel)
	o.discord.SetPermission(teamChannel, false)
	o.discord.DeleteWebhook(o.discordHook)
	o.slack.Archive(o.slackHook)
	o.deliver()
	for _, id := range []string{"forbidden", "unknown", "deleted", "archived"} {
		equal(t, id, o.pause(id), time.Hour)
	}
	equal(t, "in the channel that works", texts(o.discord.Messages(clientChannel)), "fine")
	has(t, o.log(job.EventWarning), "channel 3 (403, Missing Permissions). Check", "channel 99 (404, Unknown Channel)",
		"(404, Unknown Webhook)", "set DISCORD_WEBHOOK_URL", "(410, channel_is_archived)", "set SLACK_WEBHOOK_URL")
	o.discord.SetPermission(teamChannel, true)
	o.skip(time.Hour)
	o.deliver()
	equal(t, "once mended", o.discord.Messages(teamChannel)[0].Text(), "forbidden")
}

func TestTheMaintainersHearOnceThatAClientsChannelRefuses(t *testing.T) {
	o := newOutbox(t)
	o.add("invitation", job.ToBot, clientChannel)
	o.discord.SetPermission(clientChannel, false)
	for range 3 {
		o.deliver()
		o.skip(time.Hour)
	}
	equal(t, "notices", len(o.discord.Messages(teamChannel)), 1)
	has(t, texts(o.discord.Messages(teamChannel)), "has not arrived", "channel 4 (403", "Send Messages")
	o.discord.SetPermission(clientChannel, true)
	o.deliver()
	equal(t, "once mended", texts(o.discord.Messages(clientChannel)), "invitation")
}

func TestALetterThatCausesAPanicEndsNothing(t *testing.T) {
	o := newOutbox(t)
	o.senders[job.ToBot] = senderFunc(func(context.Context) error { panic("out of range") })
	o.add("cursed", job.ToBot, "")
	o.deliver()
	has(t, o.log(job.EventWarning), "a bug in autofixd", "out of range")
	equal(t, "pause", o.pause("cursed"), time.Hour)
}

func TestAWrongTokenIsNamed(t *testing.T) {
	o := newOutbox(t)
	o.account.Token = redact.NewSecret("DISCORD_TOKEN", "another-token")
	o.senders[job.ToBot] = must(NewBotSender(o.account))
	o.add("summary", job.ToBot, "")
	o.deliver()
	has(t, o.log(job.EventWarning), "401", "set DISCORD_TOKEN", "again in 1h")
}

func TestALetterWithNoSenderIsClosed(t *testing.T) {
	o := newOutbox(t)
	delete(o.senders, job.ToSlackWebhook)
	o.add("summary", job.ToSlackWebhook, "")
	o.deliver()
	equal(t, "waiting", len(o.letters), 0)
	has(t, o.log(job.EventWarning), "slack_webhook is no longer configured")
}

func TestASilentDestinationHoldsUpNoOther(t *testing.T) {
	o := newOutbox(t)
	o.senders[job.ToBot] = senderFunc(func(ctx context.Context) error {
		for len(o.slack.Messages(o.slackHook)) == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		if deadline, _ := ctx.Deadline(); time.Until(deadline) > 10*time.Second {
			t.Error("a send may take over 10 seconds")
		}
		return ctx.Err()
	})
	o.add("silent", job.ToBot, "")
	o.add("fine", job.ToSlackWebhook, "")
	o.deliver()
	equal(t, "waiting", len(o.letters), 0)
}

func TestAPassEndsWithinItsLease(t *testing.T) {
	o := newOutbox(t)
	o.senders[job.ToBot] = senderFunc(func(context.Context) error { o.skip(9 * time.Second); return nil })
	for i := range 20 {
		o.add(fmt.Sprint(i), job.ToBot, "")
	}
	start := o.now()
	o.deliver()
	equal(t, "within the lease", o.now().Sub(start) < lease, true)
	equal(t, "pause of the last", o.pause("19"), 0)
}

func TestAShutdownLosesAndRepeatsNothing(t *testing.T) {
	o := newOutbox(t)
	ctx, stop := context.WithCancel(o.ctx)
	defer stop()
	o.ctx = ctx
	o.senders[job.ToBot] = senderFunc(func(context.Context) error { stop(); return nil })
	o.add("sent", job.ToBot, "")
	o.add("unsent", job.ToBot, "")
	o.deliver()
	equal(t, "waiting", len(o.letters), 1)
	equal(t, "pause", o.pause("unsent"), 0)
}

func TestNoErrorShowsAWebhooksURL(t *testing.T) {
	t.Parallel()
	const path = "/api/webhooks/1/hush-hush-hush-hush-hush"
	for _, value := range []string{"", "hush", "ftp://h.example" + path, "https://" + path, "https://hush.example", "https://h.example/%hush", " https://h.example" + path} {
		_, err := NewDiscordWebhook(redact.NewSecret("HOOK", value))
		equal(t, value, job.KindOf(err), job.Misconfigured)
		has(t, fmt.Sprint(err), "HOOK is not")
		lacks(t, fmt.Sprint(err), "hush")
	}
	for want, handler := range map[string]http.HandlerFunc{
		"cannot reach": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"404":          func(w http.ResponseWriter, r *http.Request) { http.Error(w, "no "+r.URL.Path, http.StatusNotFound) },
		"302":          func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path+"/", http.StatusFound) },
		"403": func(w http.ResponseWriter, r *http.Request) {
			equal(t, "wait", r.URL.Query().Get("wait"), "true")
			http.Error(w, `{"message":"`+r.URL.Path+`"}`, http.StatusForbidden)
		},
	} {
		err := must(NewDiscordWebhook(redact.NewSecret("HOOK", serve(t, handler)+path))).Send(t.Context(), job.Letter{Message: job.Say("hello")})
		has(t, fmt.Sprint(err), want, "HOOK")
		lacks(t, fmt.Sprint(err), "hush")
	}
}
