package state

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
	"autofixd/internal/text/redact"
)

// LogFile is the log's name in a run's folder.
const LogFile = "run.log"

// eventLimit is well above the longest prompt.
const eventLimit = 256 << 10

// Transcript numbers a run's events and writes each, without the daemon's
// secrets, as a row. The steps among them also go to the run's log.
type Transcript struct {
	store    *Store
	run      int64
	scrubber *redact.Scrubber

	// asking keeps a run to one open question, whose number is question.
	asking   sync.Mutex
	mu       sync.Mutex
	question int64
	log      *os.File
	last     int64
	failure  error
}

// OpenTranscript starts the transcript of a new run.
func (s *Store) OpenTranscript(run Run, scrubber *redact.Scrubber) (*Transcript, error) {
	log, err := os.OpenFile(filepath.Join(run.Dir, LogFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, s.trouble(err)
	}
	return &Transcript{store: s, run: run.ID, scrubber: scrubber, log: log}, nil
}

// Write records an event and returns it as recorded. A failure is kept for
// Close, since a lost line is no reason to drop a fix.
func (t *Transcript) Write(ctx context.Context, event progress.Event) progress.Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.last++
	event.Number, event.Time = t.last, t.store.now()
	if event.Kind == progress.Question {
		t.question = event.Number
	}
	event.Text = clip.Middle(t.scrubber.Hide(event.Text), eventLimit)
	inserted, appended := t.insert(ctx, event), t.append(event)
	t.failure = cmp.Or(t.failure, inserted, appended)
	return event
}

// Close returns the first failure to write, if there was one.
func (t *Transcript) Close() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	closed := t.store.trouble(t.log.Close())
	return cmp.Or(t.failure, closed)
}

func (t *Transcript) insert(ctx context.Context, event progress.Event) error {
	usage, err := json.Marshal(event.Usage)
	if err != nil {
		return err
	}
	return t.store.write(ctx, `INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, nullif(?, 'null'))`,
		t.run, event.Number, event.Time.UnixMilli(), event.Project, event.Task, event.Kind, event.Text, string(usage))
}

func (t *Transcript) append(event progress.Event) error {
	if event.Kind.Bulky() {
		return nil
	}
	event = event.WithoutDiff()
	// The indent keeps a stranger's line from passing for an entry.
	text := strings.ReplaceAll(event.Scope()+event.Text, "\n", "\n    ")
	_, err := fmt.Fprintf(t.log, "%s %-7s %s\n", event.Time.UTC().Format(time.RFC3339), event.Kind,
		escape.Terminal(text))
	return t.store.trouble(err)
}

// Events returns a run's events after a cursor, which is zero for all.
func (s *Store) Events(ctx context.Context, run, after int64) ([]progress.Event, error) {
	return s.events(ctx, `WHERE run = ? AND number > ? ORDER BY number`, run, after)
}

// LastEvents returns the last of the events that say what a run does.
func (s *Store) LastEvents(ctx context.Context, run int64, limit int) ([]progress.Event, error) {
	events, err := s.events(ctx, `WHERE run = ? AND kind IN (?, ?, ?, ?, ?) ORDER BY number DESC LIMIT ?`,
		run, progress.Step, progress.Info, progress.Warning, progress.Command, progress.Edit, limit)
	slices.Reverse(events)
	for i := range events {
		events[i] = events[i].WithoutDiff()
	}
	return events, err
}

// LastStep returns the step that a run is at, or a zero event.
func (s *Store) LastStep(ctx context.Context, run int64) (progress.Event, error) {
	events, err := s.events(ctx, `WHERE run = ? AND kind = ? ORDER BY number DESC LIMIT 1`, run, progress.Step)
	if len(events) == 0 {
		return progress.Event{}, err
	}
	return events[0], nil
}

func (s *Store) events(ctx context.Context, clause string, args ...any) ([]progress.Event, error) {
	return read(ctx, s, func(rows *sql.Rows) (progress.Event, error) {
		var event progress.Event
		var at int64
		var usage []byte
		err := rows.Scan(&event.Number, &at, &event.Project, &event.Task, &event.Kind, &event.Text, &usage)
		if err != nil {
			return event, err
		}
		event.Time = time.UnixMilli(at).UTC()
		return event, json.Unmarshal(usage, &event.Usage)
	}, `SELECT number, time, project, task, kind, text, coalesce(usage, 'null') FROM events `+clause, args...)
}
