package state

import (
	"context"
	"encoding/json"

	"autofixd/internal/job"
)

// SaveResults keeps what a run's summary was written from. The results of a dry
// run are kept too, but not what it would have left waiting.
func (s *Store) SaveResults(ctx context.Context, report job.RunReport, hide func(string) string) error {
	for _, project := range report.Projects {
		for _, result := range project.Results {
			result.Task.Error.Latest = nil
			document, err := json.Marshal(result.Case)
			if err != nil {
				return err
			}
			if err := s.write(ctx, `INSERT INTO results VALUES (?, ?)`, report.Run,
				hide(string(document))); err != nil {
				return err
			}
		}
		if !project.ForgeListed || report.DryRun {
			continue
		}
		document, err := json.Marshal(project.Waiting)
		if err != nil {
			return err
		}
		if err := s.write(ctx, `INSERT OR REPLACE INTO waiting VALUES (?, ?)`, project.Name,
			string(document)); err != nil {
			return err
		}
	}
	return nil
}

// Results returns what became of each error of a run that has ended.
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
