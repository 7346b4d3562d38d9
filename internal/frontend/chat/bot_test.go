package chat

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/discord"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
	"autofixd/internal/text/richtext"
)

var (
	owner      = discord.Member{ID: "10"}
	developer  = discord.Member{ID: "11", Roles: []string{"29", "20"}}
	shopClient = discord.Member{ID: "12", Roles: []string{"21"}, Channel: clientChannel}
	twoClient  = discord.Member{ID: "13", Roles: []string{"21", "22"}}
	stranger   = discord.Member{ID: "14", Roles: []string{"29"}}
)

// requests is given each call as text.
type requests func(call string) (richtext.Message, error)

func (d requests) Run(_ context.Context, issue, project string) (richtext.Message, error) {
	return d(fmt.Sprintf("run(%s,%s)", issue, project))
}
func (d requests) Status(context.Context) (richtext.Message, error) { return d("status()") }
func (d requests) Stop(context.Context) (richtext.Message, error)   { return d("stop()") }
func (d requests) Errors(_ context.Context, project string) (richtext.Message, error) {
	return d("errors(" + project + ")")
}
func (d requests) Report(_ context.Context, project, person, channel, text string) (richtext.Message, error) {
	return d(fmt.Sprintf("report(%s,%s,%s,%s)", project, person, channel, text))
}
func (d requests) FixReport(_ context.Context, report string) (richtext.Message, error) {
	return d("fix(" + report + ")")
}
func (d requests) Answer(_ context.Context, report, person string, answer job.Action) (richtext.Message, error) {
	return d(fmt.Sprintf("answer(%s,%s,%s)", report, person, answer))
}

func echo(call string) (richtext.Message, error) { return richtext.Say(call), nil }

func (w *world) bot(d requests) Bot {
	return Bot{
		Discord: w.account, Users: []string{owner.ID}, Roles: []string{"20"}, Requests: d, Scrubber: w.scrubber,
		Clients: []Clients{{"shop", []string{"21"}}, {"blog", []string{"22"}}, {"intranet", nil}},
	}
}

// start returns a function that waits for Serve to return.
func (w *world) start(bot Bot) (cancel, wait func()) {
	ctx, cancel := context.WithCancel(w.ctx)
	var stopped atomic.Bool
	go func() {
		bot.Serve(ctx)
		stopped.Store(true)
	}()
	w.t.Cleanup(cancel)
	return cancel, func() { w.eventually("Serve to return", stopped.Load) }
}

func (w *world) connect(bot Bot) (cancel, wait func()) {
	cancel, wait = w.start(bot)
	w.eventually("the bot", w.discord.Connected)
	return cancel, wait
}

func (w *world) ask(from discord.Member, subcommand string, options discord.Options) string {
	w.t.Helper()
	return w.shown(w.discord.Command(w.ctx, from, subcommand, options))
}

func (w *world) shown(reply discord.Message, err error) string {
	w.t.Helper()
	if err != nil || !reply.Ephemeral {
		w.t.Fatalf("reply %+v, error %v; the log:\n%s", reply, err, w.log(""))
	}
	return reply.Text()
}

func (w *world) logins() string { return fmt.Sprint(w.discord.Logins()) }

func (w *world) buttons() discord.Message {
	message := richtext.Say("Try it")
	for _, action := range []job.Action{job.FixIt, job.ItWorks, job.StillBroken} {
		message.Buttons = append(message.Buttons, richtext.Button{Label: string(action), Action: action, Report: "r:1"})
	}
	posted, _ := w.post(w.t, message)
	return posted
}

func TestMaintainersReachTheDesk(t *testing.T) {
	w := newWorld(t)
	w.connect(w.bot(echo))
	for _, who := range []discord.Member{owner, developer} {
		expect.Equal(t, "run", w.ask(who, "run", nil), "run(,)")
		expect.Equal(t, "run", w.ask(who, "run", discord.Options{"issue": " APP-1 ", "project": "shop"}), "run(APP-1,shop)")
		expect.Equal(t, "status", w.ask(who, "status", nil), "status()")
		expect.Equal(t, "sentry", w.ask(who, "sentry", discord.Options{"project": "blog"}), "errors(blog)")
		expect.Equal(t, "stop", w.ask(who, "stop", nil), "stop()")
		expect.Equal(t, "report", w.ask(who, "report", discord.Options{"text": "odd", "project": "intranet"}), "report(intranet,"+who.ID+",3,odd)")
		expect.Equal(t, "fix", w.shown(w.discord.Click(w.ctx, who, w.buttons(), "fix")), "fix(r:1)")
		expect.Equal(t, "works", w.shown(w.discord.Click(w.ctx, who, w.buttons(), "works")), "answer(r:1,"+who.ID+",works)")
	}
	has(t, w.log(progress.Info), `user 11 used /autofix run issue:"APP-1" project:"shop"`)
	lacks(t, w.log(""), "odd")
	expect.Equal(t, "warnings", w.log(progress.Warning), "")
}

func TestNobodyElseReachesTheDesk(t *testing.T) {
	w := newWorld(t)
	w.connect(w.bot(func(call string) (richtext.Message, error) { t.Error("called " + call); return echo(call) }))
	outsiders := []discord.Member{stranger, {ID: owner.ID, Direct: true}, {ID: owner.ID, Roles: []string{"20", "21"}, Guild: "8"}}
	for _, who := range append(outsiders, shopClient) {
		for _, subcommand := range []string{"run", "status", "sentry", "stop"} {
			has(t, w.ask(who, subcommand, nil), "not allowed")
		}
		has(t, w.shown(w.discord.Click(w.ctx, who, w.buttons(), "fix")), "not allowed")
	}
	for _, who := range outsiders {
		has(t, w.ask(who, "report", discord.Options{"text": "odd", "project": "shop"}), "not allowed")
		has(t, w.shown(w.discord.Click(w.ctx, who, w.buttons(), "works")), "not allowed")
	}
	has(t, w.log(progress.Info), "user 14 was refused /autofix stop", `user 12 was refused the button "fix:r:1"`)
}

func TestWithNobodyConfiguredNobodyMay(t *testing.T) {
	w := newWorld(t)
	w.connect(Bot{Discord: w.account, Requests: requests(echo), Clients: []Clients{{Project: "shop"}}})
	has(t, w.ask(developer, "status", nil), "not allowed")
	has(t, w.ask(developer, "report", discord.Options{"text": "odd"}), "not allowed")
}

func TestClientsReportInTheirOwnProjects(t *testing.T) {
	w := newWorld(t)
	w.connect(w.bot(echo))
	report := func(who discord.Member, project string) string {
		return w.ask(who, "report", discord.Options{"text": "@everyone odd", "project": project})
	}
	expect.Equal(t, "their only one", report(shopClient, ""), "report(shop,12,4,@everyone odd)")
	expect.Equal(t, "one of two", report(twoClient, "blog"), "report(blog,13,3,@everyone odd)")
	has(t, report(twoClient, ""), "Nothing was reported", "project: shop, blog\n", "You wrote: @everyone odd")
	expect.Equal(t, "another's, and none", report(shopClient, "blog"), report(shopClient, "nothing"))
	lacks(t, report(shopClient, "blog"), "blog", "intranet")
	expect.Equal(t, "click", w.shown(w.discord.Click(w.ctx, shopClient, w.buttons(), "broken")), "answer(r:1,12,broken)")
}

func TestOnlyMaintainersSeeAnErrorAndAPanicEndsNothing(t *testing.T) {
	w := newWorld(t)
	w.connect(w.bot(func(call string) (richtext.Message, error) {
		switch call {
		case "stop()":
			panic("out of range")
		case "status()":
			return richtext.Message{Lines: richtext.Say("idle").Lines, Log: otherSecret, Buttons: []richtext.Button{{Label: "Fix", Action: job.FixIt}}}, nil
		}
		return richtext.Message{}, errors.New("the disk is full, " + otherSecret)
	}))
	has(t, w.ask(owner, "run", nil), "the disk is full, [secret]")
	has(t, w.ask(owner, "stop", nil), "did not work")
	toClient := w.ask(shopClient, "report", discord.Options{"text": "odd"})
	has(t, toClient, "did not work")
	lacks(t, toClient, "disk")
	has(t, w.log(progress.Warning), "user 12: the disk is full", "out of range")
	status := must.Get(w.discord.Command(w.ctx, owner, "status", nil))
	expect.Equal(t, "status", status.Text(), "idle\n[secret]")
	expect.Equal(t, "buttons", len(status.Buttons), 1)
}

func TestASlowAnswerHoldsUpNoOtherAndMayOutlastItsToken(t *testing.T) {
	w := newWorld(t)
	working, finish := make(chan bool), make(chan bool)
	w.connect(w.bot(func(call string) (richtext.Message, error) {
		if call == "errors()" {
			working <- true
			<-finish
		}
		return echo(call)
	}))
	for takes, want := range map[time.Duration]string{time.Minute: "errors() <nil>", 16 * time.Minute: "expired"} {
		outcome := make(chan string)
		go func() {
			reply, err := w.discord.Command(w.ctx, owner, "sentry", nil)
			outcome <- fmt.Sprint(reply.Text(), " ", err)
		}()
		<-working
		w.skip(takes)
		expect.Equal(t, "meanwhile", w.ask(owner, "status", nil), "status()")
		finish <- true
		has(t, <-outcome, want)
	}
	w.awaitWarning("Invalid Webhook Token")
	expect.Equal(t, "afterwards", w.ask(owner, "status", nil), "status()")
}

func TestAnAnswerIsEditedInAfterABlip(t *testing.T) {
	w := newWorld(t)
	w.connect(w.bot(func(call string) (richtext.Message, error) { w.discord.Down(); return echo(call) }))
	go func() {
		for !strings.Contains(w.log(progress.Warning), "503") && w.ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		w.discord.Up()
	}()
	expect.Equal(t, "status", w.ask(owner, "status", nil), "status()")
}

func TestARequestThatDiscordCallsFailedIsNotCarriedOut(t *testing.T) {
	w := newWorld(t)
	w.connect(w.bot(func(call string) (richtext.Message, error) { t.Error("called " + call); return echo(call) }))
	w.discord.RateLimit(time.Minute)
	_, err := w.discord.Command(w.ctx, owner, "run", nil)
	has(t, fmt.Sprint(err), "did not respond")
	w.awaitWarning("not carried out")
}

func TestADroppedConnectionIsResumedAndAnEndedOneReplaced(t *testing.T) {
	w := newWorld(t)
	w.connect(w.bot(echo))
	expect.Equal(t, "before", w.ask(owner, "status", nil), "status()")
	w.discord.Drop()
	expect.Equal(t, "sent during the gap", w.ask(owner, "stop", nil), "stop()")
	expect.Equal(t, "identifies and resumes", w.logins(), "1 1")
	w.discord.EndSession(4009)
	w.eventually("a new session", w.discord.Connected)
	expect.Equal(t, "in a new session", w.ask(owner, "status", nil), "status()")
	expect.Equal(t, "identifies and resumes", w.logins(), "2 1")
	has(t, w.log(progress.Warning), "was lost")
}

func TestTheBotWaitsForDiscordToComeUp(t *testing.T) {
	w := newWorld(t)
	w.discord.Down()
	w.start(w.bot(echo))
	w.awaitWarning("keeps trying")
	time.Sleep(firstReconnect * 3 / 2)
	w.discord.Up()
	w.eventually("the bot", w.discord.Connected)
	expect.Equal(t, "status", w.ask(owner, "status", nil), "status()")
	expect.Equal(t, "warnings", strings.Count(w.log(progress.Warning), "\n"), 1)
}

func TestAFinalCloseStopsTheBot(t *testing.T) {
	w := newWorld(t)
	_, wait := w.connect(w.bot(echo))
	w.ask(owner, "status", nil)
	w.discord.EndSession(4004)
	wait()
	has(t, w.log(progress.Warning), "has stopped", "4004", "set DISCORD_TOKEN")
	expect.Equal(t, "warnings", strings.Count(w.log(progress.Warning), "\n"), 1)
}

func TestAWrongTokenStopsTheBot(t *testing.T) {
	w := newWorld(t)
	w.account.Token = redact.NewSecret("DISCORD_TOKEN", "another-token")
	_, wait := w.start(w.bot(echo))
	wait()
	has(t, w.log(progress.Warning), "has stopped", "401", "set DISCORD_TOKEN")
}

func TestABotThatWasNotInvitedSaysHow(t *testing.T) {
	w := newWorld(t)
	w.account.Guild = "8"
	w.start(w.bot(echo))
	w.awaitWarning("authorize?client_id=1&")
	expect.Equal(t, "identifies and resumes", w.logins(), "0 0")
}

func TestTheLastLoginsOfTheDayAreSpared(t *testing.T) {
	w := newWorld(t)
	w.discord.SpendIdentifies(960)
	w.start(w.bot(echo))
	w.awaitWarning("nearly used up")
	expect.Equal(t, "identifies and resumes", w.logins(), "960 0")
}

func TestNothingReconnectsAfterAShutdown(t *testing.T) {
	w := newWorld(t)
	cancel, wait := w.connect(w.bot(echo))
	w.ask(owner, "status", nil)
	w.discord.Drop()
	// disgo now waits a second before it resumes.
	time.Sleep(200 * time.Millisecond)
	cancel()
	wait()
	before := w.logins()
	time.Sleep(2 * time.Second)
	expect.Equal(t, "identifies and resumes", w.logins(), before)
}
