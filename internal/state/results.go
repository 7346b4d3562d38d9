package state

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"autofixd/internal/job"
)

// visitsFile lies in the folder of each run that was a whole night.
const visitsFile = "visits.json"

// AddResult keeps what became of one error in a run, be it a dry one.
func (s *Store) AddResult(ctx context.Context, run int64, c job.Case, hide func(string) string) error {
	c.Task.Error.Latest = nil
	document, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return s.write(ctx, `INSERT INTO results VALUES (?, ?)`, run, hide(string(document)))
}

// SaveWaiting replaces the list of a project's open merge requests.
func (s *Store) SaveWaiting(ctx context.Context, project string, open []job.Waiting) error {
	document, err := json.Marshal(open)
	if err != nil {
		return err
	}
	return s.write(ctx, `INSERT OR REPLACE INTO waiting VALUES (?, ?)`, project, string(document))
}

// SaveVisits keeps what a whole night left to people.
func (s *Store) SaveVisits(run int64, visits []job.Visit) error {
	document, err := json.Marshal(visits)
	if err == nil {
		_, err = s.SaveFile(Run{Dir: s.runDir(run)}, visitsFile, document)
	}
	return err
}

// LastVisit returns a project's part of its last whole night, or a zero Visit.
func (s *Store) LastVisit(ctx context.Context, project string) (job.Visit, error) {
	runs, err := read(ctx, s, column[int64], `SELECT id FROM runs ORDER BY id DESC`)
	for _, run := range runs {
		var visits []job.Visit
		// Other kinds of run have no such file, and one that a kill cut short says nothing.
		document, _ := os.ReadFile(filepath.Join(s.runDir(run), visitsFile))
		_ = json.Unmarshal(document, &visits)
		if i := slices.IndexFunc(visits, func(visit job.Visit) bool { return visit.Project == project }); i >= 0 {
			return visits[i], nil
		}
	}
	return job.Visit{}, err
}

// Results returns what became of each error of a run so far.
func (s *Store) Results(ctx context.Context, run int64) ([]job.Case, error) {
	return read(ctx, s, document[job.Case], `SELECT document FROM results WHERE run = ? ORDER BY rowid`, run)
}

// Waiting returns a project's open merge requests, as its last run found them.
func (s *Store) Waiting(ctx context.Context, project string) ([]job.Waiting, error) {
	lists, err := read(ctx, s, document[[]job.Waiting], `SELECT document FROM waiting WHERE project = ?`, project)
	if len(lists) == 0 {
		return nil, err
	}
	return lists[0], nil
}
