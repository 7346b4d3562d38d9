package main

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/standin/gitea"
	"autofixd/internal/standin/github"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

func TestNightsOnARealGitea(t *testing.T) {
	t.Parallel()
	program := os.Getenv(gitea.Variable)
	if program == "" {
		testenv.Missing(t, gitea.Variable+" does not name a Gitea server; .ci/gitea installs one")
	}
	w, server := newWorld(t), must.Get(gitea.Start(program))
	defer server.Stop()
	nightsOn(t, w, "gitea", "GITEA_TOKEN", must.Get(server.AddRepository()))
}

func TestNightsOnGitHub(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t), must.Get(github.New(t.TempDir()))
	nightsOn(t, w, "github", "GITHUB_TOKEN", server.Team(w.serve(server)))
}

// nightsOn fixes one error while the repository is private, and one once it is public.
func nightsOn(t *testing.T, w *world, forge, tokenVariable string, team github.Team) {
	w.env = append(w.env, tokenVariable+"="+team.Bot.Token)
	w.configure("", fmt.Sprintf("repo: %s\nforge: %s\nreviewers: [nobody-here, '@colleague']\nlabels: [bug]", team.Repo, forge))
	w.addBug("total", sentry.Issue{})
	must.Do(team.Push(w.repo))

	wantOutcomes(t, w.run("--dry-run"), "SHOP-1 ready")
	if _, err := team.See("/issues/1"); err == nil {
		t.Fatal("the dry run opened an issue")
	}

	result := w.exec("run", "--json").wantCode(exitOK)
	wantOutcomes(t, decode[runJSON](result), "SHOP-1 ready")
	expect.Text(t, result.stderr, "nobody-here was not asked for a review")
	issue, request := must.Get(team.See("/issues/1")), must.Get(team.See("/pulls/2"))
	expect.Text(t, issue.Body, "It said wrong.", "WrongAnswer: total is wrong")
	expect.Text(t, request.Body, "**Ready: proven.**", "It said wrong.", "Closes #1")
	expect.Equal(t, "the pull request", fmt.Sprint(request.Title, request.Draft, request.Labels, request.Reviewers), "Return the right wordfalse [{autofix} {bug}] [{colleague}]")

	// With its data folder lost, autofixd has only the forge to tell it what is done.
	w.loseData()
	must.Get(team.Owner.Do(http.MethodPatch, team.In(""), `{"private":false}`))
	const private = "a-customers-words"
	w.addBug("tax", sentry.Issue{Event: bugEvent("tax", " for "+private)})
	must.Do(team.Push(w.repo))
	w.setScript(script{
		triage: func(request model.Request) model.Reply {
			return model.Triage{Chosen: offered(request)[0], Title: private, Body: private}.Reply()
		},
		review:  always(model.Review("hides_symptom", private)),
		summary: always(model.Summary(job.Words{Title: private, RootCause: private, Change: private})),
	})

	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-2 draft hides_symptom").Summary, "1 already handled")
	issue, request = must.Get(team.See("/issues/3")), must.Get(team.See("/pulls/4"))
	expect.Equal(t, "draft", request.Draft, true)
	expect.Text(t, issue.Title+issue.Body, "WrongAnswer in lib/tax.sh (SHOP-2)", "at tax (/srv/app/lib/tax.sh:1)")
	gitOutput(w.repo, "fetch", team.Clone(), "autofix/SHOP-2")
	commit := gitOutput(w.repo, "log", "-1", "--format=%B", "FETCH_HEAD")
	expect.Text(t, commit, "Stop WrongAnswer in lib/tax.sh")
	expect.NoText(t, fmt.Sprint(issue, request, commit), private, "is wrong")
}
