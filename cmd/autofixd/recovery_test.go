package main

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"syscall"
	"testing"

	"autofixd/internal/standin/model"
	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/workspace"
)

func isPost(r *http.Request, suffix string) bool {
	return r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, suffix)
}

// killAt runs autofixd and kills it at its first write to a path: before the
// server sees it, or after it took effect and before the reply.
func (w *world) killAt(suffix string, tookEffect bool, args ...string) {
	w.t.Helper()
	reached, killed := make(chan struct{}), make(chan struct{})
	w.setInterceptor(func(rw http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodGet || !strings.HasSuffix(r.URL.Path, suffix) {
			next.ServeHTTP(rw, r)
			return
		}
		if tookEffect {
			next.ServeHTTP(httptest.NewRecorder(), r)
		}
		close(reached)
		<-killed
	})
	w.killWhen(reached, args...)
	w.setInterceptor(nil)
	close(killed)
}

func (w *world) killWhen(reached <-chan struct{}, args ...string) {
	w.t.Helper()
	p := w.start(append([]string{"run"}, args...)...)
	ended := make(chan ending, 1)
	go func() { ended <- p.wait() }()
	select {
	case <-reached:
		must.Do(p.command.Process.Kill())
		<-ended
	case result := <-ended:
		w.t.Fatalf("the run ended before it could be killed:\n%s%s", result.stderr, result.stdout)
	}
}

// hanging is a script that never answers, and a channel that is closed when it is asked.
func hanging() (model.Script, <-chan struct{}) {
	asked := make(chan struct{})
	tell := sync.OnceFunc(func() { close(asked) })
	return func(model.Request) model.Reply {
		tell()
		return model.Hang()
	}, asked
}

func outsideWrites() []string { return []string{"/issues", "/git-receive-pack", "/merge_requests"} }

func TestAKillAtEachOutsideWriteIsFinishedByTheNextRun(t *testing.T) {
	t.Parallel()
	for _, write := range outsideWrites() {
		for when, tookEffect := range map[string]bool{"before": false, "after": true} {
			t.Run(when+" "+write[1:], func(t *testing.T) {
				testenv.Variations(t, "before issues", "before git-receive-pack", "after git-receive-pack",
					"before merge_requests")
				t.Parallel()
				w := newWorld(t)
				w.addBug("total", sentry.Issue{})
				w.killAt(write, tookEffect)
				calls := len(w.model.Requests())
				must.Do(workspace.Remove(w.path("work")))
				expect.Text(t, w.exec("status").stdout, "interrupted")

				run := wantOutcomes(t, w.run(), "SHOP-1 ready")

				w.wantOpened(opened{1, 1, 1})
				expect.Equal(t, "model calls", len(w.model.Requests()), calls)
				expect.Text(t, run.Summary, "/issues/1", "/merge_requests/1")
				expect.Text(t, w.gitlab.MergeRequests(shopPath)[0].Description, "**Ready: proven.**")
				wantOutcomes(t, w.run(), "")
			})
		}
	}
}

func TestAKillAndALostDataFolderStillOpenNothingTwice(t *testing.T) {
	t.Parallel()
	for write, want := range map[string]string{"/issues": "SHOP-1 ready", "/git-receive-pack": "SHOP-1 draft evidence_lost", "/merge_requests": ""} {
		t.Run(write[1:], func(t *testing.T) {
			testenv.Variations(t, "issues", "git-receive-pack")
			t.Parallel()
			w := newWorld(t)
			w.addBug("total", sentry.Issue{})
			w.killAt(write, true)
			w.loseData()

			wantOutcomes(t, w.run(), want)

			w.wantOpened(opened{1, 1, 1})
		})
	}
}

func TestAStagedFixIsNotPaidForAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	review, asked := hanging()
	w.setScript(script{review: review})
	w.killWhen(asked)
	turns := len(w.requests(""))
	must.Do(workspace.Remove(w.path("work")))
	w.commit("main", map[string]string{"lib/later.sh": "\n"})
	w.setScript(script{})

	run := wantOutcomes(t, w.run(), "SHOP-1 ready")

	w.wantOpened(opened{1, 1, 1})
	expect.Equal(t, "the fixer's turns", len(w.requests("")), turns)
	expect.Equal(t, "triage calls", len(w.requests("triage")), 1)
	expect.Equal(t, "the cost of both runs", run.Attempts[0].CostUSD, w.model.Spent().USD())
}

func TestAKillInMidFixIsTriedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	fix, asked := hanging()
	w.setScript(script{fix: fix})
	w.killWhen(asked)
	w.setScript(script{})

	wantOutcomes(t, w.run(), "SHOP-1 ready")
	w.wantOpened(opened{1, 1, 1})
}

func TestAnIssueClosedBeforeItsMergeRequestIsADecline(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.killAt("/issues", true)
	must.Do(w.gitlab.CloseIssue(shopPath, 1))

	wantOutcomes(t, w.run(), "SHOP-1 skipped declined")
	wantOutcomes(t, w.run(), "")
	w.wantOpened(opened{issues: 1})
}

func TestASecondRunFindsTheLockAndAStoppedRunHandlesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	fix, asked := hanging()
	w.setScript(script{fix: fix})
	first := w.start("run")
	<-asked

	expect.Text(t, w.exec("run").wantCode(exitLocked).stderr, "another run holds the lock", "autofixd status")
	expect.Text(t, w.exec("status").wantCode(exitOK).stdout, "Run 1 is going. shop SHOP-1: Fixing on autofix/SHOP-1")
	expect.Text(t, first.signal(syscall.SIGINT).wantCode(exitFailed).stdout, "was told to stop")

	w.wantOpened(opened{})
	w.setScript(script{})
	wantOutcomes(t, w.run(), "SHOP-1 ready")
}

func TestARunEndsAtItsTimeout(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure("limits: {run_timeout: 2s}", "")
	w.setScript(script{triage: always(model.Hang())})
	expect.Text(t, w.runExiting(exitFailed).Summary, "limits.run_timeout (2s)")
}
