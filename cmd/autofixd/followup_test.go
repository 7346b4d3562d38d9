package main

import (
	"context"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestIdleFollowUpsTakeUpNothingAndLeaveNoTrace(t *testing.T) {
	w := newFixedWorld(t)
	w.addBug("tax", sentry.Issue{})
	calls := len(w.model.Requests())
	for range 3 {
		expect.Text(t, w.followUp(), "a follow-up", "Nothing new")
	}
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
	expect.Equal(t, "posts to chat", len(w.discord.WebhookMessages(w.hook)), 1)
	expect.Equal(t, "runs listed", len(decode[statusJSON](w.execAt(t.Context(), w.clock.now, "status", "--json")).Runs), 1)
	expect.Equal(t, "runs kept", len(must.Get(os.ReadDir(w.path("data", "runs")))), 2)
	w.execAt(t.Context(), w.clock.now, "run", "--follow-up", "--issue", "SHOP-2").wantCode(exitUsage)
}

func TestServeFollowsUpOnItsOwnSchedule(t *testing.T) {
	w := newFixedWorld(t)
	w.merge()
	w.clock.pass(8*day - 2*time.Second)
	w.configure(`follow_up: "* * * * *"`, "")
	ctx, stop := context.WithCancel(t.Context())
	var ended atomic.Bool
	go func() {
		defer ended.Store(true)
		w.execAt(ctx, w.clock.now, "serve")
	}()
	eventually(t, "the daemon is up", func() bool { return w.execAt(ctx, w.clock.now, "health").code == exitOK })
	w.clock.pass(2 * time.Second)
	eventually(t, "the issue has its note", func() bool { return len(w.gitlab.Issues(shopPath)[0].Notes) > 0 })
	stop()
	eventually(t, "the daemon has ended", ended.Load)
	w.wantIssue(gitlab.Closed, goneNote)
}
