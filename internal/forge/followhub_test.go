package forge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/standin/github"
	"autofixd/internal/testenv/expect"
)

func TestFollowerOnAHubReadsSubmittedReviewsAndRepliesOnceThoughTheAnswerIsLost(t *testing.T) {
	onEachHub(t, func(t *testing.T, h *hubBench) {
		b := h.reviewBench()
		h.do(h.Colleague, http.MethodPost, "/pulls/1/reviews", `{"event":"REQUEST_CHANGES","body":"Add a test."}`)
		b.sayOnLine(github.Colleague, "Rename this.")
		b.say(github.Colleague, "Why?")
		h.do(h.Colleague, http.MethodPost, "/pulls/1/reviews", `{"body":"Not sent yet."}`)
		before := b.details()
		if review := saying(t, before, "Add a test."); len(before.Comments) != 3 || review.Resolved {
			t.Errorf("%+v", before.Comments)
		}
		wantDistinctIDs(t, before)

		f := b.follower()
		h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method == http.MethodGet {
				next.ServeHTTP(w, r)
				return
			}
			next.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusInternalServerError)
		})
		expect.NoError(t, f.Reply(t.Context(), forge.NewReply{MergeRequest: 1, Thread: saying(t, before, "Rename").Thread, Token: "a", Body: "Renamed."}))
		expect.NoError(t, f.Reply(t.Context(), forge.NewReply{MergeRequest: 1, Token: "b", Body: "Added."}))
		h.front.Store(nil)
		if after := b.details(); len(after.Comments) != 5 {
			t.Errorf("%+v", after.Comments)
		}
	})
}

func TestFollowerOnGiteaAnswersWhereTheFileIsGoneAndMatchesJobsAcrossEvents(t *testing.T) {
	h := onGitea(t)
	b := h.reviewBench()
	b.sayOnLine(github.Colleague, "Delete this.")
	before := b.details()
	h.changeFile(http.MethodDelete, followed)
	b.await("the push", func(got forge.Details) bool { return got.Head != before.Head })
	expect.NoError(t, b.follower().Reply(t.Context(), forge.NewReply{MergeRequest: 1, Thread: before.Comments[0].Thread, Token: "a", Body: "Deleted."}))
	b.failCI(followed, "Failing after 3s", "CI / test (pull_request)", "CI / test (push)")
	expect.NoError(t, h.SetStatus(b.tip(followed), "deploy", "error", ""))
	if got := b.details(); fmt.Sprint(got.Said()) != "[a]" || !sameItems(failedNames(got.Pipeline), "CI / test", "deploy (infrastructure)") {
		t.Errorf("%+v", got)
	}
}

func TestFollowerOnGitHubKnowsAppsAndResolvedAndDeletedThreads(t *testing.T) {
	h := onGitHub(t)
	b := h.reviewBench()
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.Contains(r.URL.Path, github.App) {
			fmt.Fprint(w, `{"permission":"write"}`)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	h.standin.CommentAsApp(1, "Lint failed.")
	b.sayOnLine(github.Colleague, "Open.")
	b.sayOnLine(github.Colleague, "Settled.")
	h.do(h.Colleague, http.MethodPost, "/pulls/1/comments/2/replies", `{"body":"Agreed."}`)
	h.standin.Resolve(2)
	expect.NoError(t, b.follower().Reply(t.Context(), forge.NewReply{MergeRequest: 1, Thread: "99", Token: "a", Body: "Too late."}))

	got := b.details()
	if len(got.Comments) != 3 || saying(t, got, "Open.").Resolved || !saying(t, got, "Settled.").Resolved || !saying(t, got, "Agreed.").Resolved {
		t.Errorf("%+v", got.Comments)
	}
	b.makeConflict()
	if !b.details().Conflict {
		t.Error("it did not wait for the trial merge")
	}
	if h.standin.EnableAutoMerge(1); got.AutoMerge || !b.details().AutoMerge {
		t.Error("auto-merge was misread")
	}
}

func TestFollowerOnGitHubWithoutDraftsUsesTheTitle(t *testing.T) {
	h := onGitHub(t)
	b := h.reviewBench()
	h.standin.Set(github.Options{NoDrafts: true})
	for _, title := range []string{"Draft: Mend", "Mend"} {
		expect.NoError(t, b.follower().Amend(t.Context(), 1, "New.", title != "Mend"))
		if got := h.see("pulls", 1); got.Title != title || got.Body != "New." {
			t.Errorf("%+v", got)
		}
	}
	f := b.follower()
	h.standin.Set(github.Options{Lacks: "pulls"})
	h.wantProblem(f.Amend(t.Context(), 1, "Newer.", true), job.Refused, "lacks the right to make #1 a draft")
}

func TestFollowerOnGitHubReadsWorkflowsAndKeepsTheTokenFromTheStoreOfLogs(t *testing.T) {
	h := onGitHub(t)
	b := h.reviewBench()
	const stamp = "2026-03-01T12:00:00.1234567Z "
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(fmt.Sprint(r.Header, r.URL), h.Bot.Token) {
			t.Error("the token went to another host")
		}
		if r.URL.Path == "/broken" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprint(w, strings.Repeat(stamp+strings.Repeat("compiling ", 10)+"\n", 10_000), stamp, "FAIL\n", stamp, "##[error]Exit code 1.\n", stamp, "Cleaning up\n")
	}))
	defer store.Close()
	head := b.tip(followed)
	run := func(workflow, conclusion string, jobs ...github.Job) {
		h.standin.AddRun(head, github.Run{Workflow: workflow, Event: "push", Conclusion: conclusion, Jobs: jobs})
	}
	run("ci.yml", "failure", github.Job{Name: "superseded", Conclusion: "failure"})
	run("canary.yml", "success", github.Job{Name: "allowed", Conclusion: "failure"})
	run("ci.yml", "failure", github.Job{Name: "test", Conclusion: "failure", LogURL: store.URL + "/log?sig=secret"}, github.Job{Name: "vet", Conclusion: "success"},
		github.Job{Name: "slow", Conclusion: "timed_out"}, github.Job{Name: "build", Conclusion: "failure", LogURL: store.URL + "/broken?sig=secret"})
	h.standin.AddCheck(head, "lint", "failure", "A line is too long.")

	f, got := b.follower(), b.details().Pipeline
	if got.Running || fmt.Sprint(failedNames(got)) != "[ci.yml / test ci.yml / slow (infrastructure) ci.yml / build lint]" {
		t.Fatalf("%+v", got)
	}
	for i, end := range map[int]string{0: "compiling \nFAIL\n##[error]Exit code 1.\n", 1: "erased.", 3: "too long.\n"} {
		if log, err := f.Log(t.Context(), got.Failed[i]); err != nil || !strings.HasSuffix(log, end) || i == 0 && len(log) != forge.LogLimit {
			t.Errorf("%s: %d bytes that end in %q: %v", got.Failed[i].Name, len(log), log[max(len(log)-80, 0):], err)
		}
	}
	if _, err := f.Log(t.Context(), got.Failed[2]); job.KindOf(err) != job.Transient || strings.Contains(fmt.Sprint(err), "secret") {
		t.Errorf("a broken store: %v", err)
	}
	if run("deploy.yml", ""); !b.details().Pipeline.Running {
		t.Error("a run in progress was missed")
	}

	h.standin.Set(github.Options{Hidden: []string{"actions", "checks", "statuses"}})
	ctx, heard := hearing(t)
	if got, err := f.Details(ctx, 1); err != nil || len(got.Pipeline.Failed) > 0 || strings.Count(heard.String(), "SHOP_TOKEN may not read") != 2 {
		t.Errorf("%+v, %v, warnings: %s", got, err, heard)
	}
}
