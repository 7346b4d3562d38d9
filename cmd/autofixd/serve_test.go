package main

import (
	"io"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/state"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
)

// missNights makes the data folder say that the daemon has been down for days.
func (w *world) missNights() {
	store := must.Get(state.Open(w.t.Context(), w.path("data"), time.Now))
	defer store.Close()
	must.Do(store.SetCheckpoint(w.t.Context(), state.ScheduleCheckpoint, time.Now().Add(-3*day)))
}

func TestServeCatchesUpOnceChecksInAndStopsCleanly(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.configure(middayZone(), "")
	var envelopes output
	monitor := w.serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(&envelopes, r.Body) }))
	w.env = append(w.env, "AUTOFIXD_SENTRY_DSN="+strings.Replace(monitor, "://", "://public@", 1)+"/7")
	w.missNights()
	expect.Text(t, w.exec("health").wantCode(exitFailed).stderr, "no scheduler is running")

	daemon := w.start("serve")
	daemon.await("Waiting for the next run")

	w.exec("health").wantCode(exitOK)
	status := decode[statusJSON](w.exec("status", "--json"))
	expect.Equal(t, "serving", status.Serving, true)
	expect.Equal(t, "runs", len(status.Runs), 1)
	wantOutcomes(t, w.run(), "")
	result := daemon.signal(syscall.SIGTERM).wantCode(exitOK)
	expect.Text(t, result.stderr, "Catching up")
	expect.Text(t, result.stdout, "Ready    SHOP-1")
	expect.Text(t, envelopes.String(), `"status":"in_progress"`, `"status":"ok"`, `"value":"0 0 * * *"`)
	w.exec("health").wantCode(exitFailed)

	again := w.start("serve")
	again.await("Waiting for the next run")
	expect.NoText(t, again.signal(syscall.SIGTERM).wantCode(exitOK).stderr, "Catching up")
}

func TestARunThatSIGTERMStopsIsStillOwed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.missNights()
	fix, asked := hanging()
	w.setScript(script{fix: fix})
	daemon := w.start("serve")
	<-asked
	daemon.signal(syscall.SIGTERM).wantCode(exitOK)
	w.wantOpened(opened{})

	w.setScript(script{})
	daemon = w.start("serve")
	daemon.await("Waiting for the next run")
	daemon.signal(syscall.SIGTERM).wantCode(exitOK)
	w.wantOpened(opened{1, 1, 1})
}

func TestAScheduledRunWaitsForTheLock(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.addBug("total", sentry.Issue{})
	w.missNights()
	fix, asked := hanging()
	w.setScript(script{fix: fix})
	manual := w.start("run")
	<-asked
	daemon := w.start("serve")
	daemon.await("Catching up")
	w.exec("run").wantCode(exitLocked)
	w.setScript(script{})
	manual.signal(syscall.SIGKILL)

	daemon.await("Ready    SHOP-1")
	daemon.signal(syscall.SIGTERM).wantCode(exitOK)
}

func TestServeRefusesToStartWithoutItsTokens(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.unset("GITLAB_TOKEN")
	expect.Text(t, w.exec("serve").wantCode(exitUsage).stderr, "GITLAB_TOKEN")
}

func TestItsOwnReportsNeverBecomeItsInput(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.sentry.Add("shop", sentry.Issue{Event: []byte(`{"message":"panic: oops","tags":{"reporter":"autofixd"}}`)})
	wantOutcomes(t, w.run(), "")
	expect.Text(t, w.runExiting(exitFailed, "--issue", "SHOP-1").Summary, "autofixd's own report")
	expect.Equal(t, "model calls", len(w.model.Requests()), 0)
}
