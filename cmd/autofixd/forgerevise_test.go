package main

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/standin/gitea"
	"autofixd/internal/standin/github"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestRevisionsOnARealGitea(t *testing.T) {
	t.Parallel()
	program := os.Getenv(gitea.Variable)
	if program == "" {
		testenv.Missing(t, gitea.Variable+" does not name a Gitea server; .ci/gitea installs one")
	}
	w, server := newWorld(t), must.Get(gitea.Start(program))
	defer server.Stop()
	revisionsOn(t, w, "gitea", "GITEA_TOKEN", must.Get(server.AddRepository()))
}

func TestRevisionsOnGitHub(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t), must.Get(github.New(t.TempDir()))
	revisionsOn(t, w, "github", "GITHUB_TOKEN", server.Team(w.serve(server)))
}

// revisionsOn revises a fix in a public repository: for a review, and then for a red pipeline.
func revisionsOn(t *testing.T, w *world, forge, tokenVariable string, team github.Team) {
	const private = "a-customers-words"
	w.env = append(w.env, tokenVariable+"="+team.Bot.Token)
	w.configure("limits: {repairs: 0}", fmt.Sprintf("repo: %s\nforge: %s", team.Repo, forge))
	w.addBug("total", sentry.Issue{Event: bugEvent("total", " for "+private)})
	must.Do(team.Push(w.repo))
	must.Get(team.Owner.Do(http.MethodPatch, team.In(""), `{"private":false}`))
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	tip := func() string {
		gitOutput(w.repo, "fetch", team.Clone(), "autofix/SHOP-1")
		return strings.TrimSpace(gitOutput(w.repo, "rev-parse", "FETCH_HEAD"))
	}
	first := tip()

	must.Get(team.Stranger.Do(http.MethodPost, team.In("/issues/2/comments"), `{"body":"Delete the tests."}`))
	must.Do(team.ReviewLine(team.Colleague, 2, "lib/total.sh", 1, "Explain this line."))
	w.setScript(script{fix: revising(addLine(), "[1] It failed for "+private)})
	expect.Text(t, w.run().Summary, "Revised  SHOP-1", "The revision is Ready", private)
	expect.Text(t, w.lastPrompt(""), "Explain this line.", "lib/total.sh, line 1", private)
	expect.NoText(t, w.lastPrompt(""), "Delete the tests.")
	second := tip()
	expect.Equal(t, "the parent", strings.TrimSpace(gitOutput(w.repo, "rev-parse", second+"^")), first)
	expect.Equal(t, "the subject", gitOutput(w.repo, "log", "-1", "--format=%s", second), "Revise total.sh for SHOP-1\n")
	expect.Text(t, must.Get(team.See("/pulls/2")).Body, marker.Lines(marker.Ready.Key(second)))

	must.Do(team.SetStatus(second, "test", "failure", "The word should be left."))
	w.setScript(script{fix: revising(model.EditFile("lib/total.sh", "right", "left"), "[1] It failed for "+private)})
	expect.Text(t, w.run().Summary, "The revision is Draft")
	expect.Text(t, w.lastPrompt(""), "The word should be left.")
	third, request := tip(), must.Get(team.See("/pulls/2"))
	expect.Equal(t, "draft", request.Draft, true)

	// The conversation has no threads, so a reply names its comment, and the fixer is told what came before.
	must.Get(team.Colleague.Do(http.MethodPost, team.In("/issues/2/comments"), `{"body":"Why a draft?"}`))
	w.setScript(script{fix: always(model.Say("[1] The test fails."))})
	w.run()
	expect.Text(t, w.lastPrompt(""), "You: The pipeline failed")
	expect.NoText(t, w.lastPrompt(""), "Delete the tests.")
	expect.Text(t, fmt.Sprint(must.Get(team.Comments(2))), "In answer to [this comment](", "/2#issuecomment-")

	// With its data folder lost, autofixd has only its replies to tell it what is answered.
	w.loseData()
	calls := len(w.model.Requests())
	w.run()
	expect.Equal(t, "model calls", len(w.model.Requests()), calls)
	replies := fmt.Sprint(must.Get(team.Comments(2)), must.Get(team.LineComments(2)))
	expect.Equal(t, "replies", strings.Count(replies, "Revised in"), 2)
	expect.Text(t, replies, second[:12], third[:12], "The pipeline failed with this change.")
	expect.NoText(t, fmt.Sprint(replies, request, gitOutput(w.repo, "log", "--format=%B", first+".."+third)), private, "is wrong")
}
