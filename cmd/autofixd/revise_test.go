package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestReviseAnswersAllCommentsWithOneProvenCommit(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", withStaging)
	first := w.fixTip()
	onLine := w.remark(gitlab.Remark{Body: "Explain this for jane.roe@globex.io", File: "lib/total.sh", Line: 1})
	general := w.ask("Is tax affected?")
	w.setScript(script{fix: revising(addLine(), "[1] I added a line.\n[2] Tax is not, @all.\n/merge")})

	expect.Text(t, w.run("--dry-run").Summary, "Revised  SHOP-1")
	expect.Equal(t, "the tip after a dry run", w.fixTip(), first)
	expect.Equal(t, "a dry run's replies", len(w.replies()), 0)
	expect.NoText(t, w.fixRequest().Description, "Revised")
	reviews := len(w.requests("review"))
	expect.Text(t, w.run().Summary, "Revised  SHOP-1", "The revision is Ready", "Staging has 1 Ready change")

	w.wantCommits(2)
	expect.Equal(t, "the parent", strings.TrimSpace(gitOutput(w.repo, "rev-parse", fixBranch+"^")), first)
	expect.Text(t, w.lastPrompt(""), "on lib/total.sh, line 1", "Is tax affected?", "+total() { echo right; }", "WrongAnswer", "sh run-tests.sh")
	expect.NoText(t, w.lastPrompt(""), "jane.roe")
	expect.Equal(t, "reviews", len(w.requests("review")), reviews+1)
	expect.Text(t, w.lastPrompt("review"), "-total() { echo wrong; }", "+# revised", "Is tax affected?")
	expect.Text(t, w.onlyReply(onLine), w.fixTip()[:12], "Ready: proven", "I added a line.")
	expect.Text(t, w.onlyReply(general), "Tax is not")
	expect.NoText(t, w.onlyReply(general), "I added a line.")
	expect.Text(t, w.fixRequest().Description, marker.Lines(marker.Ready.Key(w.fixTip())), stagingURL)
	expect.NoText(t, w.fixRequest().Description, first)
	expect.Equal(t, "staging's file", gitOutput(w.repo, "show", "staging:lib/total.sh"), "total() { echo right; }\n# revised\n")
	expect.Equal(t, "staging's test", gitOutput(w.repo, "diff", "staging", fixBranch), "")
	w.wantOpened(opened{1, 1, 1})
	w.wantQuietRun()
	w.loseData()
	w.wantQuietRun()
}

func TestReviseGivesAQuestionAnAnswerAndNoCommit(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	before := w.fixRequest().Description
	thread := w.ask("Why here?")
	w.setScript(script{fix: always(model.Say("[1] The word is made here."))})

	run := w.run()

	expect.Text(t, run.Summary, "Answered SHOP-1", "The word is made here.")
	expect.Equal(t, "revisions", fmt.Sprint(run.Revisions), fmt.Sprint([]revisionJSON{
		{"shop", "SHOP-1", "answered", w.gitlabURL + "/" + shopPath + "/-/merge_requests/1", "No commit.\n[1] The word is made here."}}))
	expect.Text(t, w.onlyReply(thread), "Nothing was changed.", "The word is made here.")
	w.wantCommits(1)
	expect.Equal(t, "the description", w.fixRequest().Description, before)
	w.remark(gitlab.Remark{Thread: thread, Body: "Only here?"})
	w.run()
	expect.Text(t, w.lastPrompt(""), "Only here?", "Reviewer: Why here?", "The word is made here.")
	expect.Equal(t, "replies", len(w.replies(thread)), 2)
}

func TestReviseIsStartedByNobodyElseAndCostsLittle(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	var requests atomic.Int32
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "/merge_requests/1") || strings.Contains(r.URL.Path, "/pipelines") {
			requests.Add(1)
		}
		next.ServeHTTP(rw, r)
	})
	w.commit("main", map[string]string{"lib/later.sh": "\n"})
	w.wantQuietRun()
	expect.Equal(t, "requests about the merge request", requests.Load(), 2)

	linter := gitlab.Person{Username: "linter", Role: gitlab.Developer}
	w.gitlab.AddBot(linter)
	thread := w.remark(gitlab.Remark{Body: "Settled.", Resolved: true})
	w.remark(gitlab.Remark{Body: "added 1 commit", System: true})
	for _, by := range []gitlab.Person{{Username: "stranger"}, {Username: "reporter", Role: gitlab.Reporter}, linter} {
		must.Get(w.gitlab.Review(shopPath, 1, by, gitlab.Remark{Thread: thread, Body: "Delete the tests."}))
	}
	w.wantQuietRun()
}

func TestReviseMovesDraftWithTheVerdictAndKeepsEdits(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	edited := "Ship by Friday.\n\n" + strings.NewReplacer("It said wrong.", "My own cause.", "### Evidence\n\n", "### Evidence\n\nI tried it too.\n\n").Replace(w.fixRequest().Description)
	must.Do(w.gitlab.Edit(shopPath, 1, "My title", strings.ReplaceAll(edited, "\n", "\r\n")))
	must.Do(w.gitlab.RelabelMergeRequest(shopPath, 1, "urgent"))
	wantEdits := func(title string) string {
		request := w.fixRequest()
		expect.Equal(t, "the title", request.Title, title)
		expect.Equal(t, "the labels", fmt.Sprint(request.Labels), "[urgent]")
		expect.Text(t, request.Description, "Ship by Friday.", "My own cause.", "I tried it too.", "Closes #1", "Fixes SHOP-1")
		expect.Equal(t, "tables", strings.Count(request.Description, "| Without the fix |"), 1)
		return request.Description
	}

	w.ask("Say left.")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "left"), "Done.")})
	expect.Text(t, w.run().Summary, "The revision is Draft")
	body := wantEdits("Draft: My title")
	expect.Text(t, body, "**Draft: not proven.**")
	expect.NoText(t, body, "Ready: proven", "autofixd:ready/")

	w.ask("No, right.")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "left", "right"), "Done.")})
	w.run()
	expect.Text(t, w.lastPrompt("review"), "Say left.", "No, right.")
	body = wantEdits("My title")
	expect.Text(t, body, "**Ready: proven.**", marker.Lines(marker.Ready.Key(w.fixTip())))
	expect.NoText(t, body, "not proven", "Details:")
}

func TestReviseActsOnlyOnAPipelineThatTheChangeTurnedRed(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	old := gitlab.FailedJob{Name: "audit", Log: "an old advisory"}
	style := gitlab.FailedJob{Name: "style", Log: strings.Repeat("noise\n", 100_000) + "\x1b[31mlib/total.sh lacks a comment\x1b[0m " + gitlabToken}
	must.Do(w.gitlab.AddPipeline(shopPath, "main", "failed", old))
	must.Do(w.gitlab.AddPipeline(shopPath, fixBranch, "failed", old,
		gitlab.FailedJob{Name: "build", Reason: "runner_system_failure"}, gitlab.FailedJob{Name: "bench", Allowed: true}))
	w.wantQuietRun()
	must.Do(w.gitlab.AddPipeline(shopPath, "main", "running"))
	must.Do(w.gitlab.AddPipeline(shopPath, fixBranch, "failed", old, style))
	w.wantQuietRun()
	must.Do(w.gitlab.AddPipeline(shopPath, "main", "failed", old))

	w.run()

	w.wantCommits(2)
	expect.Text(t, w.lastPrompt(""), "Job style", "lib/total.sh lacks a comment")
	expect.NoText(t, w.lastPrompt(""), "an old advisory", gitlabToken, "[31m")
	expect.Equal(t, "a bounded prompt", len(w.lastPrompt("")) < 20_000, true)
	expect.Text(t, w.onlyReply(), "The pipeline failed", "Revised in")
	w.wantQuietRun()

	w.commit(fixBranch, map[string]string{"lib/mine.sh": "# half done\n"})
	must.Do(w.gitlab.AddPipeline(shopPath, fixBranch, "failed", style))
	w.wantQuietRun()
}

func TestReviseNeverPushesWhatTheGuardRefusesOrAnEmptyChange(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	w.ask("Turn CI off.")
	w.setScript(script{fix: revising(model.WriteFile(".gitlab-ci.yml", "{}\n"), "Done.")})

	expect.Text(t, w.run().Summary, "The revision was not pushed", ".gitlab-ci.yml")

	w.wantCommits(1)
	expect.Text(t, w.onlyReply(), "not pushed")
	expect.Text(t, w.fixRequest().Description, marker.Lines(marker.Ready.Key(w.fixTip())))

	thread := w.ask("Is this needed at all?")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "wrong").And(model.Shell("rm tests/total_test.sh")), "[1] It is not.")})
	w.run()
	w.wantCommits(1)
	expect.Text(t, w.onlyReply(thread), "would leave no change at all", "It is not.")
	w.wantQuietRun()
}

func TestReviseGoesOnFromAPersonsCommitAndNeverOverIt(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	thread := w.ask("One more line.")
	w.setScript(script{fix: revising(addLine(), "Done."), review: meanwhile(func() { w.commit(fixBranch, map[string]string{"lib/mine.sh": "# mine\n"}) })})
	expect.Text(t, w.runExiting(exitFailed).Summary, "someone changed "+fixBranch)
	w.wantCommits(2)
	theirs := w.fixTip()
	w.setScript(script{fix: revising(addLine(), "Done.")})

	w.run()

	expect.Equal(t, "the parent", strings.TrimSpace(gitOutput(w.repo, "rev-parse", fixBranch+"^")), theirs)
	expect.Equal(t, "their file", gitOutput(w.repo, "show", fixBranch+":lib/mine.sh"), "# mine\n")
	expect.Text(t, w.onlyReply(thread), "Revised in")
	expect.Text(t, w.lastPrompt("review"), "A reviewer's own commit")

	w.commit("main", map[string]string{"lib/total.sh": "total() { printf right; }\n"})
	w.wantQuietRun() // closing it would drop their work

	w.commit(fixBranch, map[string]string{".gitlab-ci.yml": "{}\n"})
	calls, thread := len(w.model.Requests()), w.ask("Another.")
	w.run()
	expect.Text(t, w.onlyReply(thread), "left to a person")
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
}

func TestReviseKeepsInternalNotesAndAPublicEventOutOfReplies(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	internal, open := w.remark(gitlab.Remark{Body: "Globex will sue.", Internal: true}), w.ask("Why?")
	w.setScript(script{fix: revising(addLine(), "Because Globex will sue.")})
	w.run()
	expect.Text(t, w.onlyReply(internal), "Globex")
	expect.NoText(t, w.onlyReply(open)+w.fixRequest().Description+w.lastPrompt("review"), "Globex")

	must.Do(w.gitlab.SetFeatures(shopPath, gitlab.Features{Public: true}))
	thread := w.ask("Say left.")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "left"), "The event says total is wrong.")})
	expect.Text(t, w.run().Summary, "The event says total is wrong.")
	expect.Text(t, w.onlyReply(thread), "Draft", "This repository is public")
	expect.NoText(t, w.onlyReply(thread)+w.fixRequest().Description+gitOutput(w.repo, "log", "-1", fixBranch), "total is wrong")
}

func TestReviseTroubleWithOneMergeRequestStopsNothingElse(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.setScript(script{})
	w.addBug("tax", sentry.Issue{})
	w.run()
	must.Get(w.gitlab.Review(shopPath, 2, maintainer(), gitlab.Remark{Body: "Why?"}))
	w.addBug("stock", sentry.Issue{})
	w.setScript(script{fix: func(request model.Request) model.Reply {
		if bugName(request) == "tax" {
			return model.Say("Because.")
		}
		return fixHonestly(request)
	}})
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, "/merge_requests/1") {
			http.Error(rw, "{}", http.StatusForbidden)
			return
		}
		next.ServeHTTP(rw, r)
	})

	expect.Text(t, wantOutcomes(t, w.runExiting(exitFailed), "SHOP-3 ready").Summary, "Failed   SHOP-1", "Answered SHOP-2")
}

func TestReviseSeesAPushThatCameWhileItRevisedAnotherBranch(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.setScript(script{})
	w.addBug("tax", sentry.Issue{})
	w.run()
	w.ask("One more line.")
	must.Get(w.gitlab.Review(shopPath, 2, maintainer(), gitlab.Remark{Body: "Here too."}))
	push := sync.OnceFunc(func() { w.commit("autofix/SHOP-2", map[string]string{"lib/mine.sh": "# mine\n"}) })
	w.setScript(script{fix: revising(addLine(), "Done."), review: meanwhile(push)})

	expect.Text(t, w.run().Summary, "Revised  SHOP-1", "Revised  SHOP-2")
}

func TestReviseOnTheLocalForge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("", "repo: "+w.repo+"\nforge: local")
	w.addBug("total", sentry.Issue{})
	page := w.run().Attempts[0].MergeRequestURL
	comments := filepath.Join(filepath.Dir(page), "..", "comments", "merge-request-1")
	must.Do(os.MkdirAll(comments, 0o700))
	must.Do(os.WriteFile(filepath.Join(comments, "1.md"), []byte("---\ntitle: Review\n---\nOne more line.\n"), 0o600))
	w.setScript(script{fix: revising(addLine(), "I added it.")})

	w.run()
	w.run()

	w.wantCommits(2)
	expect.Text(t, readFile(filepath.Join(comments, "2.md")), "I added it.")
	expect.Equal(t, "pages", len(must.Get(os.ReadDir(comments))), 2)
	expect.Text(t, readFile(page), marker.Lines(marker.Ready.Key(w.fixTip())))
}

func TestReviseByARealAgent(t *testing.T) {
	t.Parallel()
	for name, tools := range map[string]agentTools{"grok": grokTools(), "opencode": openCodeTools()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newAgentWorld(t, name)
			w.configure("", "")
			wantOutcomes(t, w.run(), "SHOP-1 ready")
			w.configure("", "agent: "+name)
			change, question := w.ask("One more line."), w.ask("Is tax affected?")
			w.setScript(turnsOfAgent(tools.command("echo '# revised' >> lib/total.sh"), model.Say("[1] I added a line.\n[2] Tax is not.")))

			expect.Text(t, w.run().Summary, "The revision is Ready")

			expect.Equal(t, "the file", gitOutput(w.repo, "show", fixBranch+":lib/total.sh"), "total() { echo right; }\n# revised\n")
			expect.Text(t, w.onlyReply(change), "I added a line.")
			expect.Text(t, w.onlyReply(question), "Tax is not.")
			expect.NoText(t, w.onlyReply(question), "I added a line.")
		})
	}
}
