package main

import (
	"fmt"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestReviseStopsAfterThreeAndSaysSoOnce(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	for range 3 {
		w.ask("One more line.")
		w.run()
		w.loseData()
	}
	calls := len(w.model.Requests())
	w.ask("And a fourth.")

	expect.Text(t, w.run().Summary, "revised 3 times")

	w.wantCommits(4)
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
	expect.Text(t, w.replies()[3], "revised 3 times")
	w.ask("And a fifth.")
	w.wantQuietRun()
}

func TestReviseKeepsToTheMoneyLimits(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, middayZone(), "")
	w.setScript(costing(0.25, script{fix: revising(addLine(), "Done.")}))
	w.ask("One more line.")
	w.run()
	calls, thread := len(w.model.Requests()), w.ask("Another.")

	w.configure("limits: {usd_per_day: 0.5}\n"+middayZone(), "")
	expect.Text(t, w.run().Summary, "Its feedback waits", "limits.usd_per_day")
	w.configure("limits: {usd_per_fix: 0.5}", "")
	expect.Text(t, w.run().Summary, "limits.usd_per_fix")
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
	w.wantQuietRun()

	w.configure("limits: {usd_per_fix: 0.9}", "")
	w.run()
	expect.Equal(t, "model calls within what was left", len(w.model.Requests()), calls+1)
	expect.Text(t, w.onlyReply(thread), "Draft", "limits.usd_per_fix")
}

func TestReviseThatBreaksIsToldOfTriedAgainAndGivenUp(t *testing.T) {
	t.Parallel()
	for name, breakIt := range map[string]func(*world){
		"the model": func(w *world) { w.setScript(script{fix: always(model.HTTPError(400, `{"error":"no"}`))}) },
		"the setup": func(w *world) {
			w.write("autofixd.yaml", readFile(w.path("autofixd.yaml"))+"    setup: exit 1\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Variations(t, "the setup")
			w := newFixedWorld(t)
			thread := w.ask("One more line.")
			breakIt(w.world)
			actions := func(args ...string) (done []string) {
				for _, revision := range w.runAt(w.clock, args...).Revisions {
					done = append(done, revision.Action)
				}
				return done
			}

			expect.Equal(t, "three follow-ups", fmt.Sprint(actions("--follow-up"), actions("--follow-up"), actions("--follow-up")), "[failed] [failed] []")
			posts := w.discord.WebhookMessages(w.hook)
			expect.Equal(t, "posts to chat", len(posts), 3)
			expect.Text(t, posts[len(posts)-1].Text(), "1 failed", "Failed SHOP-1")
			expect.Text(t, w.runAt(w.clock).Summary, "Waiting  SHOP-1", "has failed 2 times, and is tried again after Wed 2 Jan 13:00")
			for range 2 {
				w.clock.pass(4 * day)
				expect.Equal(t, "a later night", fmt.Sprint(actions()), "[failed]")
			}
			calls := len(w.model.Requests())
			expect.Equal(t, "the last nights", fmt.Sprint(actions(), actions()), "[left] []")
			expect.Text(t, w.onlyReply(thread), "tried 4 times")
			expect.Equal(t, "model calls", len(w.model.Requests()), calls)
		})
	}
}

func TestRevisePushesNothingThatWouldBeMergedUnread(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	setAutoMerge := func(on bool) { must.Do(w.gitlab.SetAutoMerge(shopPath, 1, on)) }
	thread := w.ask("One more line.")
	setAutoMerge(true)
	expect.Text(t, w.run().Summary, "set to merge by itself")
	w.wantQuietRun()

	setAutoMerge(false)
	w.setScript(script{fix: revising(addLine(), "Done."), review: meanwhile(func() { setAutoMerge(true) })})
	w.run()
	w.wantCommits(1)
	expect.Text(t, w.onlyReply(), "set to merge by itself")

	calls := len(w.model.Requests())
	setAutoMerge(false)
	w.run()
	expect.Text(t, w.onlyReply(thread), "Revised in")
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
}
