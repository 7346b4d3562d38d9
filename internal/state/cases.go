package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"

	"autofixd/internal/job"
)

// SaveCase records a case as it stands. A staged change is kept with it for as
// long as the case can be resumed: objects are the change's git objects, or nil
// to keep those saved before.
func (s *Store) SaveCase(ctx context.Context, c *job.Case, objects []byte) error {
	saved := *c
	if !c.Phase.Resumable() {
		// The events are needed only to finish the case, and should not be kept for years.
		saved.Task.Error.Latest, saved.Others = nil, slices.Clone(c.Others)
		for i := range saved.Others {
			saved.Others[i].Latest = nil
		}
	}
	document, err := json.Marshal(saved)
	if err != nil {
		return err
	}
	return s.write(ctx, `INSERT INTO cases VALUES (?1, ?2, ?3, iif(?6, ?4, NULL), iif(?6, ?5, NULL))
		ON CONFLICT (id) DO UPDATE SET document = ?3, patch = excluded.patch, objects = iif(?6, coalesce(?5, objects), NULL)`,
		c.ID, c.Project, string(document), c.Fix.Change.Patch, sql.Null[[]byte]{V: objects, Valid: objects != nil},
		c.Phase.Resumable())
}

// Cases returns a project's cases, oldest first, without those that revise a merge request.
func (s *Store) Cases(ctx context.Context, project string) ([]*job.Case, error) {
	return s.cases(ctx, project, false)
}

// Revisions returns the cases that Cases leaves out.
func (s *Store) Revisions(ctx context.Context, project string) ([]*job.Case, error) {
	return s.cases(ctx, project, true)
}

func (s *Store) cases(ctx context.Context, project string, revisions bool) ([]*job.Case, error) {
	return read(ctx, s, func(rows *sql.Rows) (*job.Case, error) {
		var c job.Case
		var document []byte
		if err := rows.Scan(&document, &c.Fix.Change.Patch); err != nil {
			return nil, err
		}
		return &c, json.Unmarshal(document, &c)
	}, `SELECT document, patch FROM cases WHERE project = ? AND iif(json_valid(document), (document -> '$.task.revision' IS NOT NULL) = ?, TRUE) ORDER BY rowid`, project, revisions)
}

// LatestCases returns the last cases of all projects, oldest first and without their patches.
func (s *Store) LatestCases(ctx context.Context, limit int) ([]job.Case, error) {
	return read(ctx, s, document[job.Case],
		`SELECT document FROM (SELECT rowid AS n, document FROM cases ORDER BY n DESC LIMIT ?) ORDER BY n`, limit)
}

// Objects returns the git objects that were saved with a case.
func (s *Store) Objects(ctx context.Context, id string) ([]byte, error) {
	objects, err := read(ctx, s, column[[]byte], `SELECT objects FROM cases WHERE id = ?`, id)
	if len(objects) == 0 {
		return nil, err
	}
	return objects[0], nil
}

// Authors returns every forge account that has worked for a project. A new
// token can be a new account, and the old one's issues are still ours.
func (s *Store) Authors(ctx context.Context, project string) ([]string, error) {
	return read(ctx, s, column[string], `SELECT author FROM authors WHERE project = ? ORDER BY author`, project)
}

// AddAuthor remembers an account.
func (s *Store) AddAuthor(ctx context.Context, project, author string) error {
	return s.write(ctx, `INSERT OR IGNORE INTO authors VALUES (?, ?)`, project, author)
}
