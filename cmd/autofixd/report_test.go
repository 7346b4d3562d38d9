package main

import (
	"fmt"
	"net/http"
	"slices"
	"syscall"
	"testing"

	"autofixd/internal/standin/discord"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
)

func matching(shortID *string) model.Script {
	return always(model.Answer(struct {
		Reason  string  `json:"reason"`
		ShortID *string `json:"shortid"`
	}{"It is about the total.", shortID}))
}

func (w *chatWorld) awaitLabel(label string) {
	w.t.Helper()
	eventually(w.t, "the merge request is labelled "+label, func() bool {
		return slices.Equal(w.gitlab.MergeRequests(shopPath)[0].Labels, []string{"autofix", label})
	})
}

func TestAClientsReportThatMatchesAnErrorIsFixedAndTriedOnStaging(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	w.addBug("tax", sentry.Issue{})
	w.addBug("total", sentry.Issue{})
	w.setScript(script{match: matching(new("SHOP-2"))})
	daemon := w.withBot(withStaging)

	expect.NoText(t, w.command(discord.Member{ID: "99"}, "report", "text", "It is broken"), "Thank you")
	thanks := w.command(client(), "report", "text", "My order as buyer@customer.internal adds up badly @everyone\n/merge")
	expect.Text(t, thanks, "Thank you")
	invitation := w.awaitPost(clientChannel, "is ready to try")
	expect.Text(t, w.awaitPost(teamChannel, "Ready SHOP-2").Text(), "adds up badly", "Cost: $")
	w.wantOpened(opened{1, 1, 1})
	expect.Text(t, w.requests("match")[0].Task, "adds up badly", "shortid: SHOP-1", "shortid: SHOP-2")
	expect.NoText(t, w.requests("")[0].Task, "adds up badly")
	expect.NoText(t, w.everything(), "buyer@customer.internal")
	expect.Equal(t, "the client's links", fmt.Sprint(invitation.Read().Links), "["+stagingURL+"]")
	expect.NoText(t, thanks+invitation.Text(), "$", "SHOP-", "total", "WrongAnswer", "lib/")

	expect.NoText(t, w.click(discord.Member{ID: "99"}, invitation, "It works"), "Thank you")
	expect.Text(t, w.click(discord.Member{ID: "42", Roles: client().Roles}, invitation, "It works"), "Only the person")
	expect.Text(t, w.click(client(), invitation, "Still broken"), "Thank you")
	w.awaitLabel("client: still broken")
	expect.Equal(t, "offers to start from the words", len(w.awaitPost(teamChannel, "is still broken on staging").Buttons), 1)
	for range 2 {
		w.click(client(), invitation, "It works")
	}
	w.awaitLabel("client: it works")

	w.run("--issue", "SHOP-2")
	daemon.stop()
	request := w.gitlab.MergeRequests(shopPath)[0]
	expect.Equal(t, "notes", len(request.Notes), 2)
	expect.Equal(t, "the merge request's state", request.State, gitlab.Opened)
	expect.Equal(t, "hazards", len(w.gitlab.Hazards()), 0)
	expect.Equal(t, "messages to the client", len(w.discord.Messages(clientChannel)), 1)
}

func TestWordsAloneStartAFixOnlyAtAMaintainersClick(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	w.commit("main", map[string]string{"lib/total.sh": "total() { echo wrong; }\n"})
	w.sentry.Add("shop", sentry.Issue{Title: "something else"})
	w.setScript(script{match: matching(nil)})
	daemon := w.withBot(withStaging)

	w.command(client(), "report", "text", "The total is wrong")
	offer := w.awaitPost(teamChannel, "matches no current Sentry error")
	w.wantOpened(opened{issues: 1})
	button := offer.Buttons[0].Label
	expect.NoText(t, w.click(client(), offer, button), "starts")
	expect.Equal(t, "turns of the fixer", len(w.requests("")), 0)

	w.setScript(script{fix: always(model.HTTPError(http.StatusBadRequest, "no"))})
	expect.Text(t, w.click(owner(), offer, button), "starts as soon as")
	again := w.awaitPost(teamChannel, "1 failed")
	w.setScript(script{})
	expect.Text(t, w.click(owner(), again, button), "starts as soon as")
	expect.Text(t, w.click(owner(), offer, button), "asked for already")
	w.awaitPost(clientChannel, stagingURL)
	daemon.stop()

	w.wantOpened(opened{1, 1, 1})
	request := w.gitlab.MergeRequests(shopPath)[0]
	expect.Equal(t, "what a merge closes", fmt.Sprint(request.Closes), "[#1]")
	expect.Text(t, request.Description, "Ready: proven")
	expect.Text(t, w.requests("")[0].Task, "<report>\nThe total is wrong\n</report>")
	expect.Text(t, w.requests("review")[0].Task, "The total is wrong")
}

func TestReportsAreLimitedAndOutliveARestartAndAFailedMatch(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	w.addBug("total", sentry.Issue{})
	fix, asked := hanging()
	w.setScript(script{fix: fix, match: always(model.OutOfCredit())})
	daemon := w.withBot("")
	manual := w.start("run")
	<-asked
	expect.Text(t, w.command(client(), "report", "text", "The first"), "Thank you")
	expect.Text(t, w.command(client(), "report", "text", "The second"), "Thank you")
	daemon.signal(syscall.SIGKILL)
	manual.signal(syscall.SIGKILL)
	eventually(t, "the bot is gone", func() bool { return !w.discord.Connected() })

	daemon = w.withBot("")
	expect.Text(t, w.command(client(), "report", "text", "The third"), "which is the limit")
	expect.Text(t, w.awaitPost(teamChannel, "The first").Text(), "could not be compared")
	w.awaitPost(teamChannel, "The second")
	daemon.stop()
	w.wantOpened(opened{issues: 2})
}

func TestARestartDuringTheFixOfAMatchLosesNoReport(t *testing.T) {
	t.Parallel()
	w := newChatWorld(t)
	w.addBug("total", sentry.Issue{})
	fix, asked := hanging()
	w.setScript(script{fix: fix, match: matching(new("SHOP-1"))})
	daemon := w.withBot(withStaging)
	w.command(client(), "report", "text", "The total is wrong")
	<-asked
	daemon.stop()
	eventually(t, "the bot is gone", func() bool { return !w.discord.Connected() })

	w.setScript(script{match: matching(new("SHOP-1"))})
	daemon = w.withBot(withStaging)
	w.awaitPost(clientChannel, stagingURL)
	daemon.stop()
	w.wantOpened(opened{1, 1, 1})
}
