package main

import (
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/standin/discord"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

func TestTheBotRunsANightThatOutlastsItsTokenAndItsConnection(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	w.addBug("total", sentry.Issue{Title: "@everyone total is wrong", Users: 3})
	w.sentry.Add("shop", sentry.Issue{Title: "the worst", Level: "fatal"})
	var late atomic.Int64
	w.discord.SetClock(func() time.Time { return time.Now().Add(time.Duration(late.Load())) })
	asked, goOn := make(chan bool, 9), make(chan bool)
	w.setScript(script{fix: func(request model.Request) model.Reply {
		asked <- true
		select {
		case <-goOn:
		case <-t.Context().Done():
		}
		return fixHonestly(request)
	}})
	daemon := w.withBot("")

	expect.Text(t, w.command(owner(), "status"), "There has been no run yet")
	expect.Text(t, w.command(owner(), "sentry"), "2 unresolved errors, the worst first:\nSHOP-2 ", "fatal", "3 users")
	expect.Equal(t, "model calls", len(w.model.Requests()), 0)
	expect.Text(t, w.command(owner(), "run", "project", "blog"), `no project named "blog"`)
	expect.Text(t, w.command(owner(), "run", "issue", "SHOP-1"), "Run 1 has started")
	<-asked
	late.Store(int64(20 * time.Minute))
	w.discord.Drop()
	eventually(t, "the bot is back", w.discord.Connected)

	expect.Text(t, w.command(owner(), "run"), "A run is going already")
	w.exec("run").wantCode(exitLocked)
	expect.Text(t, w.command(owner(), "status"), "Run 1 has been going", "Step: shop SHOP-1: Fixing on autofix/SHOP-1", "Triaging 1 error")
	close(goOn)
	posted := w.awaitPost(teamChannel, "Ready SHOP-1")
	expect.Text(t, posted.Text(), "/-/merge_requests/1")
	expect.NoText(t, daemon.stop().stderr, botToken)
	expect.Equal(t, "posts", len(w.discord.Messages(teamChannel)), 1)
}

func TestTheBotStopsARunOfAnotherProcessButNotForAStranger(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	w.addBug("total", sentry.Issue{})
	fix, asked := hanging()
	w.setScript(script{fix: fix})
	daemon := w.withBot("")
	expect.Text(t, w.command(owner(), "stop"), "No run is going")
	manual := w.start("run")
	<-asked

	for _, outsider := range []discord.Member{{ID: "99"}, client(), {ID: owner().ID, Direct: true}, {ID: owner().ID, Guild: "7"}} {
		for _, name := range []string{"stop", "run", "status", "sentry"} {
			expect.NoText(t, w.command(outsider, name), "Run", "run is", "SHOP")
		}
	}
	expect.Text(t, w.command(owner(), "status"), "Run 1 has been going")
	expect.Text(t, w.command(owner(), "stop"), "Run 1 is stopping")

	expect.Text(t, manual.wait().wantCode(exitFailed).stdout, "a person stopped the run")
	w.awaitPost(teamChannel, "a person stopped the run")
	w.wantOpened(opened{})
	daemon.stop()
}
