package main

import (
	"fmt"
	"strings"
	"testing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/standin/model"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/workspace"
)

func TestReviseAnswersOnceAfterAKillAtEachWrite(t *testing.T) {
	t.Parallel()
	for _, kill := range []struct {
		write            string
		tookEffect, lost bool
	}{
		{"/git-receive-pack", false, false}, {"/git-receive-pack", true, false}, {"/git-receive-pack", true, true},
		{"/merge_requests/1", true, false},
		{"/notes", false, false}, {"/notes", true, false}, {"/notes", true, true},
	} {
		t.Run(fmt.Sprintf("%s took effect %t, data lost %t", strings.Trim(kill.write, "/1"), kill.tookEffect, kill.lost), func(t *testing.T) {
			testenv.Variations(t, "git-receive-pack took effect false, data lost false",
				"git-receive-pack took effect true, data lost false",
				"merge_requests took effect true, data lost false", "notes took effect false, data lost false",
				"notes took effect true, data lost true")
			t.Parallel()
			w := newReviewedWorld(t, "", "")
			first, second := w.ask("One more line."), w.ask("Yes, do.")
			w.killAt(kill.write, kill.tookEffect)
			turns := len(w.requests(""))
			must.Do(workspace.Remove(w.path("work")))
			if kill.lost {
				w.loseData()
			}

			expect.Text(t, w.run().Summary, "Revised  SHOP-1")

			w.wantCommits(2)
			expect.Equal(t, "the fixer's turns", len(w.requests("")), turns)
			expect.Text(t, w.onlyReply(first), w.fixTip()[:12])
			expect.Text(t, w.onlyReply(second), w.fixTip()[:12])
			expect.Text(t, w.fixRequest().Description, marker.Lines(marker.Ready.Key(w.fixTip())))
			w.wantQuietRun()
		})
	}
}

func TestReviseDoesNotPayTwiceForAStagedRevision(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.ask("One more line.")
	review, asked := hanging()
	w.setScript(script{fix: revising(addLine(), "I added it."), review: review})
	w.killWhen(asked)
	turns := len(w.requests(""))
	must.Do(workspace.Remove(w.path("work")))
	w.setScript(script{})

	w.run()

	w.wantCommits(2)
	expect.Equal(t, "the fixer's turns", len(w.requests("")), turns)
	expect.Text(t, w.onlyReply(), "I added it.")
}

func TestReviseIsADraftBeforeAnUnprovenCommitIsPushed(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	w.ask("Say left.")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "left"), "Done.")})

	w.killAt("/git-receive-pack", true)

	w.wantCommits(2)
	expect.Equal(t, "Draft", w.fixRequest().Draft, true)
}

func TestReviseStillOwesItsAnswerIfTheMergeRequestWasClosedMeanwhile(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", withStaging)
	thread := w.ask("One more line.")
	w.setScript(script{fix: revising(addLine(), "Done."), review: meanwhile(func() { must.Do(w.gitlab.CloseMergeRequest(shopPath, 1)) })})
	expect.Text(t, w.run().Summary, "closed while the fixer worked")
	w.wantCommits(1)

	must.Do(w.gitlab.ReopenMergeRequest(shopPath, 1))
	must.Do(w.gitlab.Edit(shopPath, 1, "Draft: Not yet", w.fixRequest().Description))
	w.setScript(script{fix: revising(addLine(), "Done.")})
	w.run()

	expect.Text(t, w.onlyReply(thread), "Ready: proven")
	expect.Equal(t, "a person's Draft", w.fixRequest().Draft, true)
	expect.NoText(t, w.fixRequest().Description, stagingURL)
}
