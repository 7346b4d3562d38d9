package main

import (
	"crypto/ed25519"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"autofixd/internal/job"
	"autofixd/internal/standin/gitea"
	"autofixd/internal/standin/github"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

const (
	strictKeys   = "branch_prefix: bugfix/\ncommit_style: conventional\nauthor: {signing_key: key, sign_off: true}\n"
	strictBranch = "bugfix/SHOP-1"
)

func strictRules() gitlab.PushRules {
	return gitlab.PushRules{Branch: "^(main$|bugfix/)", Message: "^fix: [a-z]", Signed: true}
}

// writeKey saves a signing key as Windows would, and returns its public half.
func (w *world) writeKey() string {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	text := string(pem.EncodeToMemory(must.Get(ssh.MarshalPrivateKey(key, ""))))
	w.write("key", "\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n"))
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(must.Get(ssh.NewPublicKey(key.Public())))))
}

// meetRules adds one setting after another, as each refusal names it.
func (w *world) meetRules(keys string, refused func(setting string)) {
	w.writeKey()
	for line := range strings.Lines(strictKeys) {
		w.configure("", keys)
		setting, _, _ := strings.Cut(line, ":")
		refused("Set " + setting)
		keys += "\n" + line
	}
	w.configure("", keys+"trailers:\n  - Assisted-by: autofixd")
}

func TestPushRulesAreLearntBeforeAFixIsPaidFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	rules := strictRules()
	rules.Message, rules.OnlyMembers = "", true
	must.Do(w.gitlab.SetPushRules(shopPath, rules))
	expect.Text(t, w.runExiting(exitFailed).Summary, "the branch's name must match `^(main$|bugfix/)`", "Set branch_prefix")
	w.configure("", "branch_prefix: bugfix")
	expect.Text(t, w.exec("doctor").wantCode(exitFailed).stdout, "demands the commit's signature", "Set author.signing_key")
	expect.Equal(t, "model calls", len(w.model.Requests()), 0)

	public := w.writeKey()
	w.configure("", strictKeys+"trailers: {Assisted-by: autofixd}")
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Equal(t, "the title", w.fixRequest().Title, "fix: return the right word")
	email := strings.TrimSpace(gitOutput(w.repo, "log", "-1", "--format=%ae", strictBranch))
	expect.Text(t, gitOutput(w.repo, "log", "-1", "--format=%(trailers)", strictBranch),
		"Sentry-Issue: SHOP-1", "Assisted-by: autofixd\nSigned-off-by: autofixd <"+email+">")

	// The branch is still followed under another prefix.
	w.configure("", strings.Replace(strictKeys, "bugfix/", "bugfix/auto/", 1))
	w.ask("Add a comment.")
	w.setScript(script{fix: revising(addLine(), "[1] Done.\n\nSubject: Explain the word")})
	w.run()
	expect.Equal(t, "the revision", gitOutput(w.repo, "log", "-1", "--format=%s", strictBranch), "fix: explain the word\n")
	expect.NoText(t, w.onlyReply(), "Subject")

	testenv.Program(t, "ssh-keygen")
	w.write("signers", email+" "+public)
	gitOutput(w.repo, "-c", "gpg.ssh.allowedSignersFile="+w.path("signers"), "verify-commit", strictBranch, strictBranch+"^")
}

func TestASavedFixGoesOutOnceTheSettingThatARefusalNamesIsSet(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{Users: 2})
	w.addBug("tax", sentry.Issue{})
	rules := strictRules()
	rules.Hidden = true
	must.Do(w.gitlab.SetPushRules(shopPath, rules))
	w.meetRules("", func(setting string) {
		for range testenv.Size(1, 2) { // more nights than an error has tries
			expect.Text(t, wantOutcomes(t, w.runExiting(exitFailed), "SHOP-1 failed error").Summary, setting, "No new fix starts")
		}
	})
	wantOutcomes(t, w.run("--follow-up"), "SHOP-1 ready")
	expect.Equal(t, "the branch", w.fixRequest().Branch, strictBranch)
	expect.Equal(t, "the fixer's turns", len(w.requests("")), 2)
}

func TestAPersonsBranchUnderThePrefixIsNeverTakenForOurs(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	clock := w.fakeClock()
	w.configure("", "branch_prefix: bugfix/")
	w.addBug("total", sentry.Issue{})
	theirs := w.commit(strictBranch, map[string]string{"mine.txt": "mine"})
	must.Get(w.gitlab.OpenMergeRequest(shopPath, maintainer(), strictBranch, "Mine", "<!-- autofixd:a/b/1 -->", "autofix"))
	w.ask("Add a comment.")
	must.Get(w.gitlab.OpenMergeRequest(shopPath, maintainer(), strictBranch+"-2", "From a branch that is gone", ""))
	must.Do(w.gitlab.CloseMergeRequest(shopPath, 2))
	clock.pass(day / 24)

	expect.Text(t, wantOutcomes(t, w.runAt(clock), "SHOP-1 ready").Attempts[0].MergeRequestURL, "/merge_requests/3")
	expect.Equal(t, "their branch", must.Get(w.gitlab.Branches(shopPath))[strictBranch], theirs)
	expect.Equal(t, "the fixer's turns", len(w.requests("")), 2)
}

func TestTheRepositorysHabitsAreFollowed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("", "template: true")
	w.commit("main", map[string]string{
		".commitlintrc.json": `{"extends": ["@commitlint/config-conventional"]}`, ".changeset/config.json": "{}",
		".gitlab/merge_request_templates/Default.md": "## Summary\n\n- [ ] Tests added\n- [x] Seen by QA\n/merge\n",
	})
	w.addBug("total", sentry.Issue{})
	const toDo = "Stored totals must be repaired."
	w.setScript(script{
		fix:     rounds(writeTest("total").And(writeFix("total"), model.WriteFile(".changeset/total.md", "Say right.\n"))),
		summary: always(model.Summary(job.Words{Title: "Say right", RootCause: "It said wrong.", Change: "It says right.", BeforeDeploy: new(toDo)})),
	})
	expect.Text(t, wantOutcomes(t, w.run(), "SHOP-1 ready").Summary, "Before you deploy, in the model's words: "+toDo)
	expect.Text(t, w.requests("")[0].Task, "an entry in .changeset/")
	request := w.fixRequest()
	expect.Equal(t, "the title", request.Title, "fix: say right")
	top, _, _ := strings.Cut(request.Description, "**Ready")
	expect.Text(t, top, "### Before you deploy", "In the model's words", toDo)
	expect.Text(t, request.Description, "## Summary\n\nIt said wrong.\n\nIt says right.\n\n- [x] Tests added\n- [ ] Seen by QA")
	expect.Equal(t, "hazards", len(w.gitlab.Hazards()), 0)
	expect.Text(t, w.gitlab.Issues(shopPath)[0].Description, "It said wrong.")
	expect.NoText(t, w.gitlab.Issues(shopPath)[0].Description, "It answers wrongly.")
}

func TestAFixIsOpenedWithoutAnIssue(t *testing.T) {
	t.Parallel()
	for name, turnOff := range map[string]func(*world){
		"by the config": func(w *world) { w.configure("", "issues: false") },
		"on the forge":  func(w *world) { must.Do(w.gitlab.SetFeatures(shopPath, gitlab.Features{IssuesOff: true})) },
		"as spam": func(w *world) {
			w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
				if isPost(r, "/issues") {
					http.Error(rw, `{"message":{"error":"Spam detected"}}`, http.StatusBadRequest)
				} else {
					next.ServeHTTP(rw, r)
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			testenv.Variations(t, "by the config", "on the forge")
			t.Parallel()
			w := newWorld(t)
			clock := w.fakeClock()
			turnOff(w)
			bug := w.addBug("total", sentry.Issue{Users: 2})
			w.addBug("tax", sentry.Issue{})
			w.setScript(script{fix: func(request model.Request) model.Reply {
				if bugName(request) == "tax" {
					return model.Say("The rate must be decided.")
				}
				return fixHonestly(request)
			}})
			expect.Text(t, w.runAt(clock).Summary, "Ready", "no issue: ", "diagnosis, unchecked: The rate must be decided.")
			w.wantOpened(opened{branches: 1, mergeRequests: 1})
			expect.Text(t, w.fixRequest().Description, "WrongAnswer: total is wrong\n  at total")
			expect.NoText(t, w.fixRequest().Description, "Closes #")

			must.Do(w.gitlab.Merge(shopPath, 1))
			clock.pass(day / 24)
			expect.NoText(t, w.runAt(clock).Summary, "diagnosis")
			clock.pass(8 * day)
			expect.Text(t, w.runAt(clock).Summary, "Gone")
			w.loseData()
			w.runAt(clock)
			expect.Text(t, w.onlyReply(), "Confirmed gone")

			release := `{"release": "` + must.Get(w.gitlab.Branches(shopPath))["main"] + `",`
			w.sentry.Add("shop", sentry.Issue{ID: bug.ID, Event: append([]byte(release), bug.Event[1:]...)})
			w.setScript(script{fix: always(model.Say("It is back."))})
			expect.Text(t, wantOutcomes(t, w.runAt(clock), "SHOP-1 issue_only empty_diff").Summary, "Back")
		})
	}
}

func TestATeamsRulesOnGitHub(t *testing.T) {
	t.Parallel()
	w, server := newWorld(t), must.Get(github.New(t.TempDir()))
	team := server.Team(w.serve(server))
	keys := w.withoutIssuesOn("github", "GITHUB_TOKEN", team)
	must.Do(server.SetRules(strictRules()))
	w.meetRules(keys, func(setting string) { expect.Text(t, w.runExiting(exitFailed).Summary, setting) })
	expect.Equal(t, "model calls", len(w.model.Requests()), 0)
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	w.learnsAndLeaves(team)
}

func TestATeamsRulesOnARealGitea(t *testing.T) {
	t.Parallel()
	program := os.Getenv(gitea.Variable)
	if program == "" {
		testenv.Missing(t, gitea.Variable+" does not name a Gitea server; .ci/gitea installs one")
	}
	w, server := newWorld(t), must.Get(gitea.Start(program))
	defer server.Stop()
	team := must.Get(server.AddRepository())
	keys := w.withoutIssuesOn("gitea", "GITEA_TOKEN", team)
	must.Do(server.AddSigningKey(github.Bot, w.writeKey()))
	for _, rule := range []string{`"autofix/*"`, `"bugfix/*", "enable_push": true, "require_signed_commits": true`} {
		must.Get(team.Owner.Do(http.MethodPost, team.In("/branch_protections"), `{"rule_name": `+rule+`}`))
	}
	w.configure("", keys)
	expect.Text(t, w.runExiting(exitFailed).Summary, "Set branch_prefix")
	w.configure("", keys+"\nbranch_prefix: bugfix/")
	expect.Text(t, w.runExiting(exitFailed).Summary, "Set author.signing_key")
	w.configure("", keys+"\n"+strictKeys)
	wantOutcomes(t, w.run(), "SHOP-1 ready")
	expect.Equal(t, "the fixer's turns", len(w.requests("")), 2)
	expect.Text(t, string(must.Get(team.Owner.Do(http.MethodGet, team.In("/pulls/1/commits"), ""))), `"verified":true`)
	w.learnsAndLeaves(team)
}

// withoutIssuesOn puts a bug into a repository whose issues are off, and returns the project's keys.
func (w *world) withoutIssuesOn(forge, tokenVariable string, team github.Team) string {
	w.env = append(w.env, tokenVariable+"="+team.Bot.Token)
	w.addBug("total", sentry.Issue{})
	w.commit("main", map[string]string{"lib/tax.sh": "tax() { echo wrong; }\n"})
	w.commit("theirs", map[string]string{"mine.txt": "mine"})
	must.Do(team.Push(w.repo))
	must.Get(team.Owner.Do(http.MethodPatch, team.In(""), `{"has_issues":false}`))
	return fmt.Sprintf("repo: %s\nforge: %s", team.Repo, forge)
}

// learnsAndLeaves declines the first pull request, and has a colleague take up the next error and give it back.
func (w *world) learnsAndLeaves(team github.Team) {
	t, request := w.t, must.Get(team.See("/pulls/1"))
	expect.Equal(t, "the title", request.Title, "fix: return the right word")
	expect.Text(t, request.Body, "WrongAnswer: total is wrong\n  at total")
	must.Get(team.Colleague.Do(http.MethodPost, team.In("/issues/1/comments"), `{"body":"We never echo in lib/."}`))
	must.Get(team.Owner.Do(http.MethodPatch, team.In("/pulls/1"), `{"state":"closed"}`))
	w.sentry.Add("shop", sentry.Issue{Event: bugEvent("tax", "")})
	must.Get(team.Colleague.Do(http.MethodPost, team.In("/pulls"), `{"title":"Mend SHOP-2","head":"theirs","base":"main"}`))
	w.loseData()
	expect.Text(t, wantOutcomes(t, w.run(), "").Summary, "SHOP-2, since colleague has a merge request open")

	must.Get(team.Owner.Do(http.MethodPatch, team.In("/pulls/2"), `{"state":"closed"}`))
	wantOutcomes(t, w.run(), "SHOP-2 ready")
	expect.Text(t, w.lastPrompt(""), "(declined): A reviewer wrote: We never echo in lib/.")
}

func TestAPushedFixWithNoIssueGetsItsMergeRequestAfterTheDataIsLost(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.configure("", "issues: false")
	w.addBug("total", sentry.Issue{})
	refused := "/merge_requests"
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		// Push rules that cannot be read hold nothing up.
		if isPost(r, refused) || strings.HasSuffix(r.URL.Path, "/push_rule") {
			http.Error(rw, `{"message": "500"}`, http.StatusInternalServerError)
			return
		}
		next.ServeHTTP(rw, r)
	})
	w.exec("run")
	refused = "/nothing"
	w.loseData()
	wantOutcomes(t, w.run(), "SHOP-1 draft evidence_lost")
}
