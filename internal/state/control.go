package state

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/sleep"
)

// A person steers a run through rows, so that it works from any process.
const (
	controlPoll = 200 * time.Millisecond
	// absence outlasts the reload of a page, or a phone's change of network.
	absence = 20 * time.Second
)

// AskToStop asks a run to stop.
func (s *Store) AskToStop(ctx context.Context, run int64) error {
	return s.write(ctx, `INSERT OR IGNORE INTO stops SELECT id FROM runs WHERE id = ?`, run)
}

// AskedToStop reports whether a run has been asked to stop.
func (s *Store) AskedToStop(ctx context.Context, run int64) (bool, error) {
	asked, err := read(ctx, s, column[int64], `SELECT run FROM stops WHERE run = ?`, run)
	return len(asked) > 0, err
}

// Attend says that a person is following a run and can answer its questions. It
// must be repeated every few seconds.
func (s *Store) Attend(ctx context.Context, run int64) error {
	return s.write(ctx, `INSERT OR REPLACE INTO attendance SELECT id, ? FROM runs WHERE id = ?`,
		s.now().UnixMilli(), run)
}

// Decide answers the question that is a run's event of that number. It reports
// false if there is no such question, or it has had its answer.
func (s *Store) Decide(ctx context.Context, run, question int64, decision progress.Decision) (bool, error) {
	taken, err := read(ctx, s, column[int64], `INSERT OR IGNORE INTO decisions
		SELECT run, number, ? FROM events WHERE run = ? AND number = ? AND kind = ? RETURNING run`, decision, run,
		question, progress.Question)
	return len(taken) > 0, err
}

// Attach returns the context for a run's work. Its events are written here and
// shown to watch, its questions go to whoever attends, and it ends when a person
// asks the run to stop.
func (t *Transcript) Attach(ctx context.Context, watch progress.Recorder) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	output := &live{path: filepath.Join(t.store.runDir(t.run), liveFile), hide: t.scrubber.Hide}
	var polling sync.WaitGroup
	polling.Go(func() {
		defer os.Remove(output.path)
		for sleep.For(ctx, controlPoll) {
			output.save()
			// A data folder that cannot be read ends the run by itself.
			if asked, _ := t.store.AskedToStop(ctx, t.run); asked {
				cancel(&job.Problem{Kind: job.Transient, Err: context.Canceled, Cause: "a person stopped the run"})
			}
		}
	})
	var inOrder sync.Mutex
	recorded := progress.WithRecorder(ctx, func(event progress.Event) {
		inOrder.Lock()
		defer inOrder.Unlock()
		watch(t.Write(ctx, event))
	})
	return progress.WithAsker(progress.WithWatcher(recorded, output.watcher(recorded)), t.ask), func() {
		cancel(nil)
		polling.Wait()
	}
}

func (t *Transcript) ask(ctx context.Context, command string) progress.Decision {
	t.asking.Lock()
	defer t.asking.Unlock()
	progress.Record(ctx, progress.Event{Kind: progress.Question, Text: command})
	t.mu.Lock()
	question := t.question
	t.mu.Unlock()
	decision := t.await(ctx, question)
	// This closes the question to a late answer.
	_, _ = t.store.Decide(ctx, t.run, question, decision)
	progress.Record(ctx, progress.Event{Kind: progress.Answer, Text: string(decision)})
	return decision
}

// await takes a data folder that cannot be read for nobody being there.
func (t *Transcript) await(ctx context.Context, question int64) progress.Decision {
	s := t.store
	for ctx.Err() == nil {
		decided, _ := read(ctx, s, column[progress.Decision],
			`SELECT decision FROM decisions WHERE run = ? AND question = ?`, t.run, question)
		if len(decided) > 0 {
			return decided[0]
		}
		present, _ := read(ctx, s, column[int64], `SELECT run FROM attendance WHERE run = ? AND seen > ?`, t.run,
			s.now().Add(-absence).UnixMilli())
		if len(present) == 0 {
			return progress.Unattended
		}
		sleep.For(ctx, controlPoll)
	}
	return progress.Stopped
}
