package web

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/testenv/must"
)

func TestAStreamResumesAfterItsCursor(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()
	for range 4 {
		progress.Recordf(b.work, progress.Output, "a line\n\nid: 99\nevent: end\r\n")
	}
	b.end()
	fields := regexp.MustCompile(`(?m)^(id|event): .*`)
	for cursor, want := range map[string]string{"": "[event: run id: 2 id: 3 id: 4 event: end]", "3": "[event: run id: 4 event: end]"} {
		text, _ := b.want(http.StatusOK, "GET api/runs/1/events?after=1", "", headers{"Last-Event-ID": cursor})
		if got := fmt.Sprint(fields.FindAllString(text, -1)); got != want {
			t.Errorf("after %q the stream has %s, want %s", cursor, got, want)
		}
	}
}

func TestAClosingServerStillSendsTheEnd(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()
	stream := b.follow()
	defer stream.Close()
	time.Sleep(streamPoll / 5)
	b.end()
	b.server.Close()
	if text, _ := io.ReadAll(stream); !strings.Contains(string(text), "event: end") {
		t.Errorf("the stream was %q", text)
	}
}

func TestAReaderThatTakesNothingHoldsNoRunUp(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()
	stream := b.follow()
	defer stream.Close()
	// This is more than the sockets hold.
	const events, size = 60, 200 << 10
	written := make(chan struct{})
	go func() {
		defer close(written)
		for range events {
			progress.Record(b.work, progress.Event{Kind: progress.Output, Text: strings.Repeat("x", size)})
			time.Sleep(10 * time.Millisecond)
		}
		b.end()
	}()
	await(t, "the run's end", written)

	lines, got := bufio.NewScanner(stream), 0
	for lines.Buffer(nil, 2*size); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "id: ") {
			got++
		}
	}
	if got != events {
		t.Errorf("the reader caught up with %d events of %d (%v)", got, events, lines.Err())
	}
}

// ask returns once the question has reached the stream.
func (b *bench) ask(stream *bufio.Scanner) <-chan progress.Decision {
	decided := make(chan progress.Decision, 1)
	go func() { decided <- progress.Ask(b.work, "make") }()
	for stream.Scan() && !strings.Contains(stream.Text(), `"kind":"question"`) {
	}
	return decided
}

func TestAnApprovalWorksOnce(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()
	stream := b.follow()
	defer stream.Close()
	const decide, approval = "POST api/runs/1/decisions", `{"question":1,"decision":"approved"}`
	b.want(http.StatusConflict, decide, approval, nil)
	lines := bufio.NewScanner(stream)

	first := b.ask(lines)
	b.want(http.StatusBadRequest, decide, `{"question":1,"decision":"yes"}`, nil)
	b.want(http.StatusOK, decide, approval, nil)
	if got := await(t, "the first decision", first); got != progress.Approved {
		t.Errorf("the first command was %s", got)
	}
	second := b.ask(lines)
	b.want(http.StatusConflict, decide, approval, nil)
	b.want(http.StatusOK, "POST api/runs/1/stop", "", nil)
	if got := await(t, "the second decision", second); got != progress.Stopped {
		t.Errorf("the second command was %s", got)
	}
}

func TestOnlyPatchesInTheRunsOwnFolderAreServed(t *testing.T) {
	t.Parallel()
	b := newBench(t).serve()
	outside, link := filepath.Join(b.run.Dir, "..", "other.patch"), filepath.Join(b.run.Dir, "link.patch")
	must.Do(os.WriteFile(outside, []byte("another's"), 0o600))
	must.Do(os.Symlink(outside, link))
	b.end(
		job.Case{Task: job.Task{Name: "own"}, Words: job.Words{Title: modelKey}, PatchPath: must.Get(b.site.Store.SaveFile(b.run, "shop/own.patch", []byte("+\r\n"+modelKey)))},
		job.Case{Task: job.Task{Name: "outside"}, PatchPath: outside}, job.Case{Task: job.Task{Name: "link"}, PatchPath: link}, job.Case{Task: job.Task{Name: "none"}})

	text, header := b.want(http.StatusOK, "GET api/runs/1/patch?task=own", "", nil)
	if text != "+\r\n[secret]" || header.Get("Content-Disposition") != "attachment; filename=own.patch" {
		t.Errorf("the patch is %q, with %v", text, header)
	}
	for _, path := range []string{"1/patch?task=outside", "1/patch?task=link", "1/patch?task=none", "1/patch?task=run.log", "2/patch?task=own"} {
		b.want(http.StatusNotFound, "GET api/runs/"+path, "", nil)
	}
	if view, _ := b.want(http.StatusOK, "GET api/runs/1", "", nil); !strings.Contains(view, `"title":"[secret]"`) {
		t.Errorf("the view is %s", view)
	}
}

func TestClosingTheOnlyRunsPageStopsItAndAReloadDoesNot(t *testing.T) {
	t.Parallel()
	const grace = 3 * time.Second
	b := newBench(t)
	only := NewOneRun(t.Context(), b.site.Store, b.run.ID, job.Task{}, grace)
	b.site.Only = only
	b.serve()
	stream := b.follow()
	await(t, "the page to open", only.Opened())
	decided := b.ask(bufio.NewScanner(stream))

	stream.Close()
	time.Sleep(streamPoll)
	stream = b.follow()
	select {
	case decision := <-decided:
		t.Fatalf("after a reload the command was %s", decision)
	case <-time.After(grace + time.Second):
	}
	stream.Close()

	await(t, "the page to close", only.Closed())
	if got := await(t, "the decision", decided); got != progress.Stopped {
		t.Errorf("the command was %s", got)
	}
	must.Get(b.site.Store.StartRun(t.Context(), "test", false))
	for _, line := range []string{"GET api/runs/2", "POST api/runs/2/stop", "POST api/runs", "GET api/home"} {
		b.want(http.StatusNotFound, line, "{}", nil)
	}
}
