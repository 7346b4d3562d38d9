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
)

func TestReviseAnswersAllCommentsWithOneProvenCommit(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", withStaging)
	first := w.fixTip()
	onLine := w.remark(gitlab.Remark{Body: "Explain this for jane.roe@globex.io", File: "lib/total.sh", Line: 1})
	general := w.ask("Is tax affected?")
	w.setScript(script{fix: revising(addLine(), "[1] I added a line.\n[2] Tax is not, @all.\n/merge")})

	wantText(t, w.run("--dry-run").Summary, "Revised  SHOP-1")
	wantEqual(t, "the tip after a dry run", w.fixTip(), first)
	wantEqual(t, "a dry run's replies", len(w.replies()), 0)
	wantNoText(t, w.fixRequest().Description, "Revised")
	reviews := len(w.requests("review"))
	wantText(t, w.run().Summary, "Revised  SHOP-1", "Now Ready", "Staging has 1 Ready change")

	w.wantCommits(2)
	wantEqual(t, "the parent", strings.TrimSpace(gitOutput(w.repo, "rev-parse", fixBranch+"^")), first)
	wantText(t, w.lastPrompt(""), "on lib/total.sh, line 1", "Is tax affected?", "+total() { echo right; }", "WrongAnswer", "sh run-tests.sh")
	wantNoText(t, w.lastPrompt(""), "jane.roe")
	wantEqual(t, "reviews", len(w.requests("review")), reviews+1)
	wantText(t, w.lastPrompt("review"), "-total() { echo wrong; }", "+# revised", "Is tax affected?")
	wantText(t, w.onlyReply(onLine), w.fixTip()[:12], "Ready: proven", "I added a line.")
	wantText(t, w.onlyReply(general), "Tax is not")
	wantNoText(t, w.onlyReply(general), "I added a line.")
	wantText(t, w.fixRequest().Description, marker.Lines(marker.Ready.Key(w.fixTip())), stagingURL)
	wantNoText(t, w.fixRequest().Description, first)
	wantEqual(t, "staging's file", gitOutput(w.repo, "show", "staging:lib/total.sh"), "total() { echo right; }\n# revised\n")
	wantEqual(t, "staging's test", gitOutput(w.repo, "diff", "staging", fixBranch), "")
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

	wantText(t, run.Summary, "Answered SHOP-1", "The word is made here.")
	wantEqual(t, "revisions", fmt.Sprint(run.Revisions), fmt.Sprint([]revisionJSON{
		{"shop", "SHOP-1", "answered", w.gitlabURL + "/" + shopPath + "/-/merge_requests/1", "No commit.\n[1] The word is made here."}}))
	wantText(t, w.onlyReply(thread), "Nothing was changed.", "The word is made here.")
	w.wantCommits(1)
	wantEqual(t, "the description", w.fixRequest().Description, before)
	w.remark(gitlab.Remark{Thread: thread, Body: "Only here?"})
	w.run()
	wantText(t, w.lastPrompt(""), "Only here?", "Reviewer: Why here?", "The word is made here.")
	wantEqual(t, "replies", len(w.replies(thread)), 2)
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
	wantEqual(t, "requests about the merge request", requests.Load(), 2)

	linter := gitlab.Person{Username: "linter", Role: gitlab.Developer}
	w.gitlab.AddBot(linter)
	thread := w.remark(gitlab.Remark{Body: "Settled.", Resolved: true})
	w.remark(gitlab.Remark{Body: "added 1 commit", System: true})
	for _, by := range []gitlab.Person{{Username: "stranger"}, {Username: "reporter", Role: gitlab.Reporter}, linter} {
		must(w.gitlab.Review(shopPath, 1, by, gitlab.Remark{Thread: thread, Body: "Delete the tests."}))
	}
	w.wantQuietRun()
}

func TestReviseMovesDraftWithTheVerdictAndKeepsEdits(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	edited := "Ship by Friday.\n\n" + strings.NewReplacer("It said wrong.", "My own cause.", "### Evidence\n\n", "### Evidence\n\nI tried it too.\n\n").Replace(w.fixRequest().Description)
	check(w.gitlab.Edit(shopPath, 1, "My title", strings.ReplaceAll(edited, "\n", "\r\n")))
	check(w.gitlab.RelabelMergeRequest(shopPath, 1, "urgent"))
	wantEdits := func(title string) string {
		request := w.fixRequest()
		wantEqual(t, "the title", request.Title, title)
		wantEqual(t, "the labels", fmt.Sprint(request.Labels), "[urgent]")
		wantText(t, request.Description, "Ship by Friday.", "My own cause.", "I tried it too.", "Closes #1", "Fixes SHOP-1")
		wantEqual(t, "tables", strings.Count(request.Description, "| Without the fix |"), 1)
		return request.Description
	}

	w.ask("Say left.")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "left"), "Done.")})
	wantText(t, w.run().Summary, "Now Draft")
	body := wantEdits("Draft: My title")
	wantText(t, body, "**Draft: not proven.**")
	wantNoText(t, body, "Ready: proven", "autofixd:ready/")

	w.ask("No, right.")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "left", "right"), "Done.")})
	w.run()
	wantText(t, w.lastPrompt("review"), "Say left.", "No, right.")
	body = wantEdits("My title")
	wantText(t, body, "**Ready: proven.**", marker.Lines(marker.Ready.Key(w.fixTip())))
	wantNoText(t, body, "not proven", "Details:")
}

func TestReviseActsOnlyOnAPipelineThatTheChangeTurnedRed(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	old := gitlab.FailedJob{Name: "audit", Log: "an old advisory"}
	style := gitlab.FailedJob{Name: "style", Log: strings.Repeat("noise\n", 100_000) + "\x1b[31mlib/total.sh lacks a comment\x1b[0m " + gitlabToken}
	check(w.gitlab.AddPipeline(shopPath, "main", "failed", old))
	check(w.gitlab.AddPipeline(shopPath, fixBranch, "failed", old,
		gitlab.FailedJob{Name: "build", Reason: "runner_system_failure"}, gitlab.FailedJob{Name: "bench", Allowed: true}))
	w.wantQuietRun()
	check(w.gitlab.AddPipeline(shopPath, "main", "running"))
	check(w.gitlab.AddPipeline(shopPath, fixBranch, "failed", old, style))
	w.wantQuietRun()
	check(w.gitlab.AddPipeline(shopPath, "main", "failed", old))

	w.run()

	w.wantCommits(2)
	wantText(t, w.lastPrompt(""), "Job style", "lib/total.sh lacks a comment")
	wantNoText(t, w.lastPrompt(""), "an old advisory", gitlabToken, "[31m")
	wantEqual(t, "a bounded prompt", len(w.lastPrompt("")) < 20_000, true)
	wantText(t, w.onlyReply(), "The pipeline failed", "Revised in")
	w.wantQuietRun()

	w.commit(fixBranch, map[string]string{"lib/mine.sh": "# half done\n"})
	check(w.gitlab.AddPipeline(shopPath, fixBranch, "failed", style))
	w.wantQuietRun()
}

func TestReviseNeverPushesWhatTheGuardRefusesOrAnEmptyChange(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	w.ask("Turn CI off.")
	w.setScript(script{fix: revising(model.WriteFile(".gitlab-ci.yml", "{}\n"), "Done.")})

	wantText(t, w.run().Summary, "The revision was not pushed", ".gitlab-ci.yml")

	w.wantCommits(1)
	wantText(t, w.onlyReply(), "not pushed")
	wantText(t, w.fixRequest().Description, marker.Lines(marker.Ready.Key(w.fixTip())))

	thread := w.ask("Is this needed at all?")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "wrong").And(model.Shell("rm tests/total_test.sh")), "[1] It is not.")})
	w.run()
	w.wantCommits(1)
	wantText(t, w.onlyReply(thread), "would leave no change at all", "It is not.")
	w.wantQuietRun()
}

func TestReviseGoesOnFromAPersonsCommitAndNeverOverIt(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	thread := w.ask("One more line.")
	w.setScript(script{fix: revising(addLine(), "Done."), review: meanwhile(func() { w.commit(fixBranch, map[string]string{"lib/mine.sh": "# mine\n"}) })})
	wantText(t, w.runExiting(exitFailed).Summary, "someone changed "+fixBranch)
	w.wantCommits(2)
	theirs := w.fixTip()
	w.setScript(script{fix: revising(addLine(), "Done.")})

	w.run()

	wantEqual(t, "the parent", strings.TrimSpace(gitOutput(w.repo, "rev-parse", fixBranch+"^")), theirs)
	wantEqual(t, "their file", gitOutput(w.repo, "show", fixBranch+":lib/mine.sh"), "# mine\n")
	wantText(t, w.onlyReply(thread), "Revised in")
	wantText(t, w.lastPrompt("review"), "A reviewer's own commit")

	w.commit("main", map[string]string{"lib/total.sh": "total() { printf right; }\n"})
	w.wantQuietRun() // closing it would drop their work

	w.commit(fixBranch, map[string]string{".gitlab-ci.yml": "{}\n"})
	calls, thread := len(w.model.Requests()), w.ask("Another.")
	w.run()
	wantText(t, w.onlyReply(thread), "left to a person")
	wantEqual(t, "model calls", len(w.model.Requests()), calls)
}

func TestReviseKeepsInternalNotesAndAPublicEventOutOfReplies(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "limits: {repairs: 0}", "")
	internal, open := w.remark(gitlab.Remark{Body: "Globex will sue.", Internal: true}), w.ask("Why?")
	w.setScript(script{fix: revising(addLine(), "Because Globex will sue.")})
	w.run()
	wantText(t, w.onlyReply(internal), "Globex")
	wantNoText(t, w.onlyReply(open)+w.fixRequest().Description+w.lastPrompt("review"), "Globex")

	check(w.gitlab.SetFeatures(shopPath, gitlab.Features{Public: true}))
	thread := w.ask("Say left.")
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "left"), "The event says total is wrong.")})
	wantText(t, w.run().Summary, "The event says total is wrong.")
	wantText(t, w.onlyReply(thread), "Draft", "This repository is public")
	wantNoText(t, w.onlyReply(thread)+w.fixRequest().Description+gitOutput(w.repo, "log", "-1", fixBranch), "total is wrong")
}

func TestReviseTroubleWithOneMergeRequestStopsNothingElse(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.setScript(script{})
	w.addBug("tax", sentry.Issue{})
	w.run()
	must(w.gitlab.Review(shopPath, 2, maintainer(), gitlab.Remark{Body: "Why?"}))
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

	wantText(t, wantOutcomes(t, w.runExiting(exitFailed), "SHOP-3 ready").Summary, "Failed   SHOP-1", "Answered SHOP-2")
}

func TestReviseSeesAPushThatCameWhileItRevisedAnotherBranch(t *testing.T) {
	t.Parallel()
	w := newReviewedWorld(t, "", "")
	w.setScript(script{})
	w.addBug("tax", sentry.Issue{})
	w.run()
	w.ask("One more line.")
	must(w.gitlab.Review(shopPath, 2, maintainer(), gitlab.Remark{Body: "Here too."}))
	push := sync.OnceFunc(func() { w.commit("autofix/SHOP-2", map[string]string{"lib/mine.sh": "# mine\n"}) })
	w.setScript(script{fix: revising(addLine(), "Done."), review: meanwhile(push)})

	wantText(t, w.run().Summary, "Revised  SHOP-1", "Revised  SHOP-2")
}

func TestReviseOnTheLocalForge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("", "repo: "+w.repo+"\nforge: local")
	w.addBug("total", sentry.Issue{})
	page := w.run().Attempts[0].MergeRequestURL
	comments := filepath.Join(filepath.Dir(page), "..", "comments", "merge-request-1")
	check(os.MkdirAll(comments, 0o700))
	check(os.WriteFile(filepath.Join(comments, "1.md"), []byte("---\ntitle: Review\n---\nOne more line.\n"), 0o600))
	w.setScript(script{fix: revising(addLine(), "I added it.")})

	w.run()
	w.run()

	w.wantCommits(2)
	wantText(t, readFile(filepath.Join(comments, "2.md")), "I added it.")
	wantEqual(t, "pages", len(must(os.ReadDir(comments))), 2)
	wantText(t, readFile(page), marker.Lines(marker.Ready.Key(w.fixTip())))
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

			wantText(t, w.run().Summary, "Now Ready")

			wantEqual(t, "the file", gitOutput(w.repo, "show", fixBranch+":lib/total.sh"), "total() { echo right; }\n# revised\n")
			wantText(t, w.onlyReply(change), "I added a line.")
			wantText(t, w.onlyReply(question), "Tax is not.")
			wantNoText(t, w.onlyReply(question), "I added a line.")
		})
	}
}
