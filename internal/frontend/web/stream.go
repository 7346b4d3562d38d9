package web

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"autofixd/internal/state"
	"autofixd/internal/system/sleep"
)

const (
	streamPoll = 250 * time.Millisecond
	// attendEvery also keeps a proxy from taking a quiet stream for a dead one.
	attendEvery = 4 * time.Second
	// stuckAfter drops a reader that takes nothing. It can resume where it was.
	stuckAfter = time.Minute
	// A browser has six connections to a host for all its tabs, and a click needs one.
	mostOpenStreams = 3
)

// follower sends one reader a run's rows. It holds nothing that the run needs
// while it writes, so a slow reader only falls behind.
type follower struct {
	Site
	w        http.ResponseWriter
	r        *http.Request
	after    int64
	lastView string
	lastLive []state.LiveOutput
	attended time.Time
}

// stream sends server-sent events: each row under its number, "run" whenever the
// run's view changes, "live" for output so far, and "end" after the last row. A reader that
// says "share" may be told "pause" and let go, and then asks again.
func (s Site) stream(w http.ResponseWriter, r *http.Request) {
	run, err := s.findRun(r)
	if err != nil {
		s.fail(w, err)
		return
	}
	f := &follower{Site: s, w: w, r: r}
	// A browser sends the header when it reconnects by itself, and the page the query when it must.
	for _, cursor := range []string{r.FormValue("after"), r.Header.Get("Last-Event-ID")} {
		if number, err := strconv.ParseInt(cursor, 10, 64); err == nil {
			f.after = number
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	if f.attend(run) != nil {
		return
	}
	if s.Only != nil {
		defer s.Only.join()()
	}
	open := s.streams.Add(1)
	defer s.streams.Add(-1)
	if open > mostOpenStreams && r.URL.Query().Has("share") {
		if f.catchUp(run) == nil {
			_ = f.send("event: pause\ndata: {}\n\n")
		}
		return
	}
	// A failure only ends the stream: the page reconnects, and is then told why.
	for goOn := true; f.catchUp(run) == nil && run.Status == state.Running && goOn; {
		// A server that is closing sends once more, so that the page sees the end.
		goOn = sleep.For(r.Context(), streamPoll)
		run, err = s.findRun(r)
		if err != nil || goOn && f.attend(run) != nil {
			return
		}
	}
	// The open stream is how a site for one run knows that its page is still there.
	for s.Only != nil && run.Status != state.Running && sleep.For(r.Context(), streamPoll) {
	}
}

func (f *follower) attend(run state.Run) error {
	if time.Since(f.attended) < attendEvery {
		return nil
	}
	f.attended = time.Now()
	if run.Status == state.Running {
		if err := f.Store.Attend(f.r.Context(), run.ID); err != nil {
			return err
		}
	}
	return f.send("retry: 1000\n\n")
}

// catchUp reads the rows after run was read, so an ended run has no more.
func (f *follower) catchUp(run state.Run) error {
	events, err := f.Store.Events(f.r.Context(), run.ID, f.after)
	if err != nil {
		return err
	}
	if len(events) > 0 || f.lastView == "" || run.Status != state.Running {
		if err := f.sendView(run); err != nil {
			return err
		}
	}
	for _, event := range events {
		if err := f.send(fmt.Sprintf("id: %d\ndata: %s\n", event.Number, f.encode(event))); err != nil {
			return err
		}
		f.after = event.Number
	}
	if run.Status != state.Running {
		return f.send("event: end\ndata: {}\n\n")
	}
	live := f.Store.Live(run.ID)
	if slices.Equal(live, f.lastLive) {
		return nil
	}
	f.lastLive = live
	return f.send("event: live\ndata: " + f.encode(live) + "\n")
}

func (f *follower) sendView(run state.Run) error {
	view, err := f.viewRun(f.r.Context(), run)
	encoded := f.encode(view)
	if err != nil || encoded == f.lastView {
		return err
	}
	f.lastView = encoded
	return f.send("event: run\ndata: " + encoded + "\n")
}

func (f *follower) send(message string) error {
	control := http.NewResponseController(f.w)
	_ = control.SetWriteDeadline(time.Now().Add(stuckAfter))
	if _, err := fmt.Fprint(f.w, message); err != nil {
		return err
	}
	return control.Flush()
}
