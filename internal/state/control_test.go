package state_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
)

// steered is a run, and a second store on its folder, as another process would have.
type steered struct {
	t      *testing.T
	ctx    context.Context
	person *state.Store
	run    int64
	events chan progress.Event
	passed atomic.Int64
}

func steer(t *testing.T) *steered {
	s, dir := &steered{t: t, events: make(chan progress.Event, 16)}, t.TempDir()
	now := func() time.Time { return noon().Add(time.Duration(s.passed.Load())) }
	store := open(t, dir, now)
	run := must.Get(store.StartRun(t.Context(), "cli", false))
	transcript := must.Get(store.OpenTranscript(run, redact.NewScrubber()))
	ctx, release := transcript.Attach(t.Context(), func(event progress.Event) { s.events <- event })
	t.Cleanup(func() { release(); must.Do(transcript.Close()) })
	s.ctx, s.run, s.person = ctx, run.ID, open(t, dir, now)
	return s
}

// ask returns the question's number, and a check of how it ends.
func (s *steered) ask() (question int64, want func(progress.Decision)) {
	decided := make(chan progress.Decision, 1)
	go func() { decided <- progress.Ask(s.ctx, "rm f") }()
	question = (<-s.events).Number
	return question, func(want progress.Decision) {
		s.t.Helper()
		if got, event := <-decided, <-s.events; got != want || event.Kind != progress.Answer || event.Text != string(want) {
			s.t.Errorf("decided %q and recorded %+v, want %q", got, event, want)
		}
		if s.decide(question, progress.Approved) {
			s.t.Errorf("a late answer was taken after %q", want)
		}
	}
}

func (s *steered) decide(question int64, decision progress.Decision) bool {
	return must.Get(s.person.Decide(s.t.Context(), s.run, question, decision))
}

func TestAQuestionTakesOneAnswerAndOnlyItsOwn(t *testing.T) {
	s := steer(t)
	must.Do(s.person.Attend(t.Context(), s.run))
	first, want := s.ask()
	if s.decide(first+2, progress.Approved) {
		t.Error("a question was answered before it was asked")
	}
	if !s.decide(first, progress.Approved) || s.decide(first, progress.Denied) {
		t.Error("not just the first answer was taken")
	}
	want(progress.Approved)

	second, want := s.ask()
	if s.decide(first+1, progress.Approved) || must.Get(s.person.Decide(t.Context(), s.run+1, second, progress.Approved)) {
		t.Error("an event that is no question was answered")
	}
	s.decide(second, progress.Denied)
	want(progress.Denied)
}

func TestAQuestionIsDeniedWithNobodyThere(t *testing.T) {
	s := steer(t)
	_, want := s.ask()
	want(progress.Unattended)

	must.Do(s.person.Attend(t.Context(), s.run))
	s.passed.Store(int64(10 * time.Second))
	_, want = s.ask()
	select {
	case event := <-s.events:
		t.Fatalf("a short absence ended the question: %+v", event)
	case <-time.After(500 * time.Millisecond):
	}
	s.passed.Store(int64(time.Minute))
	want(progress.Unattended)
}

func TestStopEndsTheRunAndItsQuestion(t *testing.T) {
	s := steer(t)
	must.Do(s.person.Attend(t.Context(), s.run))
	_, want := s.ask()
	must.Do(s.person.AskToStop(t.Context(), s.run))
	want(progress.Stopped)
	if cause := context.Cause(s.ctx); cause == nil || !strings.Contains(cause.Error(), "a person stopped") {
		t.Errorf("the run ended with %v", cause)
	}
}
