package main

import (
	"net/http/httptest"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/standin/slack"
	"autofixd/internal/state"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func (w *chatWorld) addWebhook() string {
	hook := w.discord.AddWebhook()
	w.env = append(w.env, "DISCORD_WEBHOOK_URL="+w.discordURL+hook)
	return hook
}

func TestTheSummaryReachesBothWebhooksAndPingsNobody(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	team := slack.New()
	server := httptest.NewServer(team)
	defer server.Close()
	discordHook, slackHook := w.addWebhook(), team.AddWebhook()
	w.env = append(w.env, "SLACK_WEBHOOK_URL="+server.URL+slackHook)
	const hostile = "@everyone <!channel> [pay here](https://elsewhere.test)"
	w.addBug("total", sentry.Issue{Title: hostile, Culprit: hostile, Rising: true})
	w.setScript(script{triage: always(model.Triage{Chosen: "SHOP-1", Title: hostile}.Reply()), fix: always(model.Say("A person must decide."))})

	w.run("--dry-run")
	run := w.run()
	w.run()
	w.unset("SENTRY_AUTH_TOKEN")
	w.env = append(w.env, "SENTRY_AUTH_TOKEN=no-longer-valid")
	w.runExiting(exitFailed)

	posts, toSlack := w.discord.WebhookMessages(discordHook), team.Messages(slackHook)
	if len(posts) != 3 || len(toSlack) != 3 {
		t.Fatalf("Discord has %v, and Slack %v", posts, toSlack)
	}
	for _, texts := range [][]string{{posts[0].Text(), posts[1].Text(), posts[2].Text()}, {toSlack[0].Text(), toSlack[1].Text(), toSlack[2].Text()}} {
		expect.Text(t, texts[0], "1 issue", "shop: 1 error, spike on", "Issue SHOP-1 ("+run.Attempts[0].IssueURL+")", "everyone", "Cost: $")
		expect.Text(t, texts[1], "nothing new")
		expect.NoText(t, texts[1], "\n")
		expect.Text(t, texts[2], "1 failed", "Needs a person", "SENTRY_AUTH_TOKEN")
	}
	expect.Equal(t, "links on Discord", len(posts[0].Read().Links), 1)
	expect.Equal(t, "links on Slack", len(toSlack[0].Read().Links), 1)
	expect.Equal(t, "pings on Slack", len(team.Pings()), 0)
}

func TestChatBeingDownFailsNoRunAndTheSummaryComesOnceAfterARestart(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	hook := w.addWebhook()
	w.configure(middayZone(), "")
	w.missNights()
	w.discord.Down()

	daemon := w.start("serve")
	daemon.await("Waiting for the next run")
	daemon.await("warning: ")
	expect.NoText(t, daemon.signal(syscall.SIGKILL).stderr, hook)
	w.exec("run").wantCode(exitOK)

	w.discord.Up()
	later := func(by time.Duration) func() time.Time { return func() time.Time { return time.Now().Add(by) } }
	w.execAt(t.Context(), later(time.Hour), "run").wantCode(exitOK)
	expect.Equal(t, "posts after three runs", len(w.discord.WebhookMessages(hook)), 3)
	w.execAt(t.Context(), later(2*time.Hour), "run").wantCode(exitOK)
	expect.Equal(t, "posts after four runs", len(w.discord.WebhookMessages(hook)), 4)
}

func TestAScheduledRunsSummaryWaitsForItsHour(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	hook := w.addWebhook()
	w.configure(middayZone()+"\nschedule: 0 10 * * *\nchat: {summary_at: '16:00'}", "")
	store := must.Get(state.Open(t.Context(), w.path("data"), time.Now))
	must.Do(store.SetCheckpoint(t.Context(), state.ScheduleCheckpoint, time.Now().Add(-5*time.Hour)))
	must.Do(store.Close())
	daemon := w.start("serve")
	daemon.await("Waiting for the next run")
	daemon.stop()

	w.run()
	expect.Equal(t, "posts at noon", len(w.discord.WebhookMessages(hook)), 1)
	w.execAt(t.Context(), func() time.Time { return time.Now().Add(5 * time.Hour) }, "run").wantCode(exitOK)
	expect.Equal(t, "posts in the afternoon", len(w.discord.WebhookMessages(hook)), 3)
}

func TestAFullDiskStillReachesChat(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	hook := w.addWebhook()
	w.missNights()
	full := &trouble{simulation: &simulation{world: w.world}}
	for _, table := range []string{"runs", "letters"} {
		full.execute("CREATE TRIGGER full_" + table + " BEFORE INSERT ON " + table + " BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END")
	}
	daemon := w.start("serve")
	daemon.await("Waiting for the next run")
	daemon.stop()
	posts := w.discord.WebhookMessages(hook)
	if len(posts) != 1 {
		t.Fatalf("Discord has %v", posts)
	}
	expect.Text(t, posts[0].Text(), "autofixd could not run", "disk is full")
}

func TestWhatAKilledRunOpenedIsInTheNextSummaryOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{Users: 9})
	w.sentry.Add("shop", sentry.Issue{Title: "noise"})
	hang, asked := hanging()
	w.setScript(script{triage: func(request model.Request) model.Reply {
		if len(offered(request)) == 1 {
			return hang(request)
		}
		return chooseFirst(request)
	}})
	killed := w.start("run")
	<-asked
	killed.signal(syscall.SIGKILL)

	w.setScript(script{triage: always(model.Triage{}.Reply())})
	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-1 ready").Summary, "/-/merge_requests/1")
	wantOutcomes(t, w.run(), "")
}
