package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"autofixd/internal/frontend/terminal"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/system/sleep"
)

const attendEvery = 3 * time.Second

// attendant puts a run's questions to the person at the terminal. Call started
// with the run's number before its first event, give each event to watch, and
// call leave in the end. With no terminal it only shows the events.
type attendant struct {
	ctx   context.Context
	store *state.Store
	show  progress.Recorder
	out   io.Writer
	// keyboard is nil unless both stdin and stderr are a terminal.
	keyboard *terminal.Keyboard

	run      int64
	withdraw func()
	cancel   func()
	working  sync.WaitGroup
}

// attend takes the view that shows events on stderr, such as Printer.Live or Printer.Follow.
func (a *app) attend(ctx context.Context, store *state.Store, show progress.Recorder) *attendant {
	t := &attendant{store: store, show: show, out: a.stderr, withdraw: func() {}}
	t.ctx, t.cancel = context.WithCancel(ctx)
	if a.atTerminal() {
		t.keyboard = terminal.NewKeyboard(os.Stdin)
	}
	return t
}

func (t *attendant) started(run int64) {
	t.run = run
	if t.keyboard == nil {
		return
	}
	// A failure to write leaves the run unattended, and its transcript reports the cause.
	_ = t.store.Attend(t.ctx, run)
	t.working.Go(func() {
		for sleep.For(t.ctx, attendEvery) {
			_ = t.store.Attend(t.ctx, run)
		}
	})
}

func (t *attendant) watch(event progress.Event) {
	if event.Kind == progress.Answer {
		t.withdraw()
	}
	t.show(event)
	if event.Kind == progress.Question && t.keyboard != nil {
		t.prompt(event.Number)
	}
}

// prompt does not wait for the answer, since the page may give it first.
func (t *attendant) prompt(question int64) {
	ctx, cancel := context.WithCancel(t.ctx)
	done := make(chan struct{})
	t.withdraw = func() { cancel(); <-done }
	t.working.Go(func() {
		defer close(done)
		answer, err := t.keyboard.Ask(ctx, t.out, "           Run it? [y/N] ")
		if err != nil && ctx.Err() != nil {
			return
		}
		decision := progress.Denied
		answer = strings.ToLower(answer)
		if answer == "y" || answer == "yes" {
			decision = progress.Approved
		}
		switch taken, err := t.store.Decide(t.ctx, t.run, question, decision); {
		case err != nil:
			// Leaving ends the wait: the question is then denied for want of anyone to ask.
			_, _ = fmt.Fprintf(t.out, "The answer could not be saved: %v\n", err)
			t.cancel()
		case !taken:
			_, _ = fmt.Fprintln(t.out, "That question had its answer already.")
		}
	})
}

func (t *attendant) leave() {
	t.cancel()
	t.working.Wait()
}
