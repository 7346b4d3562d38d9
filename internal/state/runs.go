package state

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"autofixd/internal/job"
)

const runsFolder = "runs"

// Run is the record of one run.
type Run struct {
	ID        int64     `json:"run"`
	StartedBy string    `json:"started_by"`
	DryRun    bool      `json:"dry_run"`
	Status    RunStatus `json:"status"`
	Started   time.Time `json:"started"`
	Ended     time.Time `json:"ended,omitzero"`
	Cost      job.Money `json:"-"`
	Summary   string    `json:"summary"`
	// Dir holds the run's log, summary and patches.
	Dir string `json:"dir"`
}

// RunStatus is how a run stands.
type RunStatus string

// The statuses of a run.
const (
	Running     RunStatus = "running"
	Finished    RunStatus = "finished"
	Failed      RunStatus = "failed"
	Interrupted RunStatus = "interrupted"
)

// setAside stands between the name of a folder that was in a new run's way and
// the time at which it was moved.
const setAside = ".before-"

// StartRun records a new run. The caller holds the lock, so any other run that
// is recorded as running was killed.
func (s *Store) StartRun(ctx context.Context, startedBy string, dryRun bool) (Run, error) {
	if err := s.write(ctx, `UPDATE runs SET status = ? WHERE status = ?`, Interrupted, Running); err != nil {
		return Run{}, err
	}
	run := Run{StartedBy: startedBy, DryRun: dryRun, Status: Running, Started: s.now()}
	ids, err := read(ctx, s, column[int64],
		`INSERT INTO runs (started_by, dry_run, status, started) VALUES (?, ?, ?, ?) RETURNING id`,
		startedBy, dryRun, Running, run.Started.UnixMilli())
	if err != nil {
		return Run{}, err
	}
	run.ID, run.Dir = ids[0], s.runDir(ids[0])
	// A database that was moved away leaves its runs' folders behind.
	if _, err := os.Stat(run.Dir); err == nil {
		if err := os.Rename(run.Dir, fmt.Sprint(run.Dir, setAside, run.Started.UnixMilli())); err != nil {
			return Run{}, s.trouble(err)
		}
	}
	return run, s.trouble(os.MkdirAll(run.Dir, 0o700))
}

// EndRun saves how a run ended, and its summary.
func (s *Store) EndRun(ctx context.Context, run Run, status RunStatus, summary string) error {
	if err := s.write(ctx, `UPDATE runs SET status = ?, ended = ?, summary = ? WHERE id = ?`, status,
		s.now().UnixMilli(), summary, run.ID); err != nil {
		return err
	}
	_, err := s.SaveFile(run, "summary.txt", []byte(summary+"\n"))
	return err
}

// SaveFile writes a file into the run's folder and returns its path.
func (s *Store) SaveFile(run Run, name string, content []byte) (string, error) {
	path := filepath.Join(run.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", s.trouble(err)
	}
	return path, s.trouble(os.WriteFile(path, content, 0o600))
}

// Runs returns the latest runs, newest first. An idle one is among them only if it failed.
func (s *Store) Runs(ctx context.Context, limit int) ([]Run, error) {
	return s.runs(ctx, `WHERE status = ? OR id NOT IN idle_runs ORDER BY id DESC LIMIT ?`, Failed, limit)
}

// Killed lists the runs that ended with no summary.
func (s *Store) Killed(ctx context.Context) ([]int64, error) {
	return read(ctx, s, column[int64], `SELECT id FROM runs WHERE status = ? AND ended IS NULL`, Interrupted)
}

// Run returns one run, and whether it exists.
func (s *Store) Run(ctx context.Context, id int64) (Run, bool, error) {
	runs, err := s.runs(ctx, `WHERE id = ?`, id)
	if len(runs) == 0 {
		return Run{}, false, err
	}
	return runs[0], true, nil
}

func (s *Store) runs(ctx context.Context, clause string, args ...any) ([]Run, error) {
	busy, err := s.Busy()
	if err != nil {
		return nil, err
	}
	return read(ctx, s, func(rows *sql.Rows) (Run, error) {
		var run Run
		var started int64
		var ended sql.NullInt64
		err := rows.Scan(&run.ID, &run.StartedBy, &run.DryRun, &run.Status, &started, &ended, &run.Summary, &run.Cost)
		run.Started, run.Dir = time.UnixMilli(started).UTC(), s.runDir(run.ID)
		if ended.Valid {
			run.Ended = time.UnixMilli(ended.Int64).UTC()
		}
		if run.Status == Running && !busy {
			run.Status = Interrupted
		}
		return run, err
	}, `SELECT id, started_by, dry_run, status, started, ended, summary,
		(SELECT coalesce(sum(cost), 0) FROM spending WHERE run = runs.id) FROM runs `+clause, args...)
}

// Prune deletes the runs that started before a time, with their transcripts and
// folders, and the chat's messages and bug reports. Cases and spending stay: they
// are small, and say what is handled.
func (s *Store) Prune(ctx context.Context, before time.Time) error {
	ids, err := read(ctx, s, column[int64], `SELECT id FROM runs WHERE started < ? AND status != ?`,
		before.UnixMilli(), Running)
	if err != nil {
		return err
	}
	if err := s.deleteRuns(ctx, ids); err != nil {
		return err
	}
	return cmp.Or(s.pruneSetAside(before),
		s.write(ctx, `DELETE FROM letters WHERE written < ? AND next IS NULL`, before.UnixMilli()),
		s.write(ctx, `DELETE FROM bug_reports WHERE made < ?`, before.UnixMilli()))
}

func (s *Store) deleteRuns(ctx context.Context, ids []int64) error {
	for _, id := range ids {
		if err := os.RemoveAll(s.runDir(id)); err != nil {
			return s.trouble(err)
		}
		if err := s.write(ctx, `DELETE FROM runs WHERE id = ?`, id); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) pruneSetAside(before time.Time) error {
	folders, _ := os.ReadDir(s.RunsDir()) // there is none before the first run
	for _, folder := range folders {
		_, stamp, _ := strings.Cut(folder.Name(), setAside)
		if moved, err := strconv.ParseInt(stamp, 10, 64); err == nil && moved < before.UnixMilli() {
			if err := os.RemoveAll(filepath.Join(s.RunsDir(), folder.Name())); err != nil {
				return s.trouble(err)
			}
		}
	}
	return nil
}

// RunsDir holds each run's folder.
func (s *Store) RunsDir() string { return filepath.Join(s.dir, runsFolder) }

func (s *Store) runDir(id int64) string {
	return filepath.Join(s.RunsDir(), strconv.FormatInt(id, 10))
}

// MarkIdle records that a run which has ended had nothing to do, and deletes the
// one before it. An hourly schedule would otherwise bury the runs that matter.
func (s *Store) MarkIdle(ctx context.Context, run int64) error {
	earlier, err := read(ctx, s, column[int64], `SELECT run FROM idle_runs`)
	if err != nil {
		return err
	}
	if err := s.deleteRuns(ctx, earlier); err != nil {
		return err
	}
	return s.write(ctx, `INSERT INTO idle_runs VALUES (?)`, run)
}
