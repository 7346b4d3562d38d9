package main

import (
	"testing"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestReviseRedoesAConflictAsAMergeOnlyOnItsOwnBranch(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", withStaging)
	first := w.fixTip()
	base := w.commit("main", map[string]string{"lib/total.sh": "total() { echo wrong; } # moved on\n"})
	must.Do(w.gitlab.SetConflict(shopPath, 1))
	w.setScript(script{fix: revising(writeFix("total"), "[1] Made again.")})

	expect.Text(t, w.run().Summary, "The revision is Ready", "Staging has 1 Ready change")

	expect.Equal(t, "the parents", gitOutput(w.repo, "log", "-1", "--format=%P", fixBranch), first+" "+base+"\n")
	expect.Equal(t, "the file", gitOutput(w.repo, "show", fixBranch+":lib/total.sh"), "total() { echo right; } # moved on\n")
	expect.Equal(t, "staging against the branch", gitOutput(w.repo, "diff", "staging", fixBranch), "")
	expect.Text(t, w.onlyReply(), "conflicted", "Ready: proven")
	expect.Text(t, w.fixRequest().Description, base[:12])
	w.wantQuietRun()

	theirs := w.commit(fixBranch, map[string]string{"lib/mine.sh": "# mine\n"})
	w.commit("main", map[string]string{"lib/total.sh": "total() { echo wrong; } # and again\n"})
	must.Do(w.gitlab.SetConflict(shopPath, 1))
	expect.Text(t, w.run().Summary, "someone else's commit")
	expect.Equal(t, "the tip", w.fixTip(), theirs)
	w.commit(fixBranch, map[string]string{"lib/mine.sh": "# more\n"})
	must.Do(w.gitlab.SetConflict(shopPath, 1))
	w.wantQuietRun()
}

func TestReviseRedoesOnlyARealConflictAndNeverDropsTheFix(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	first := w.fixTip()
	w.commit("main", map[string]string{"lib/later.sh": "\n"})
	must.Do(w.gitlab.SetConflict(shopPath, 1))
	w.wantQuietRun()

	w.commit("main", map[string]string{"lib/total.sh": "total() { echo wrong; } # moved on\n"})
	w.setScript(script{fix: always(model.Say("[1] I cannot."))})
	w.run()

	expect.Equal(t, "the tip", w.fixTip(), first)
	expect.Text(t, w.onlyReply(), "not pushed", "not made again in lib/total.sh")
	w.wantQuietRun()

	thread := w.ask("One more line.")
	w.setScript(script{fix: revising(addLine(), "Done.")})
	w.run()
	expect.Text(t, w.onlyReply(thread), "Draft", "main has changed files that the fix touches")
}

func TestReviseClosesWhatTheBaseNoLongerNeeds(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.commit("main", map[string]string{"lib/total.sh": "total() { echo still wrong; }\n"})
	expect.Text(t, w.exec("run").stderr, "Running the change's tests on the new base")
	expect.Equal(t, "the state", w.fixRequest().State, gitlab.Opened)
	w.wantQuietRun()
	calls := len(w.model.Requests())
	w.commit("main", map[string]string{"lib/total.sh": "total() { printf right; }\n"})

	expect.Text(t, w.run().Summary, "Closed   SHOP-1")

	expect.Equal(t, "the state", w.fixRequest().State, gitlab.Closed)
	expect.Text(t, w.onlyReply(), "passes this change's test")
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
	w.loseData()
	wantOutcomes(t, w.run("--issue", "SHOP-1"), "SHOP-1 skipped already_handled")

	must.Do(w.gitlab.ReopenMergeRequest(shopPath, 1))
	w.wantQuietRun()
	must.Do(w.gitlab.CloseMergeRequest(shopPath, 1))
	wantOutcomes(t, w.run("--issue", "SHOP-1"), "SHOP-1 skipped declined")
}

func TestReviseClosesBeforeItPaysForARevisionAndAnswersAfterAReopening(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.commit("main", map[string]string{"run-tests.sh": "echo 'total() { echo right; }' > lib/total.sh\n" + runTests})
	calls, thread := len(w.model.Requests()), w.ask("Why here?")
	w.setScript(script{fix: always(model.Say("[1] The word is made here."))})
	w.killAt("/notes", true)

	w.run()

	expect.Equal(t, "the state", w.fixRequest().State, gitlab.Closed)
	expect.Text(t, w.onlyReply(), "passes this change's test")
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
	must.Do(w.gitlab.ReopenMergeRequest(shopPath, 1))
	w.run()
	expect.Text(t, w.onlyReply(thread), "The word is made here.")
}
