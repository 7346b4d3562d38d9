package state

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"

	"autofixd/internal/job"
)

// ErrNoReport is for a bug report that was never made, or has been pruned.
var ErrNoReport = errors.New("there is no such report any more")

// AddBugReport records a new report.
func (s *Store) AddBugReport(ctx context.Context, report job.BugReport) error {
	document, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return s.write(ctx, `INSERT INTO bug_reports VALUES (?, ?, ?)`, report.ID, report.Made.UnixMilli(),
		string(document))
}

// BugReports returns every report, oldest first.
func (s *Store) BugReports(ctx context.Context) ([]job.BugReport, error) {
	return read(ctx, s, document[job.BugReport], `SELECT document FROM bug_reports ORDER BY rowid`)
}

// ChangeBugReport applies change in a transaction, since a click and a run may
// come at once. change must not use the store.
func (s *Store) ChangeBugReport(ctx context.Context, id string, change func(*job.BugReport)) (job.BugReport, error) {
	report, err := s.changeBugReport(context.WithoutCancel(ctx), id, change)
	if errors.Is(err, sql.ErrNoRows) {
		return report, ErrNoReport
	}
	return report, s.trouble(err)
}

func (s *Store) changeBugReport(
	ctx context.Context, id string, change func(*job.BugReport),
) (report job.BugReport, err error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return report, err
	}
	defer func() { _ = tx.Rollback() }()
	var document []byte
	if err := tx.QueryRowContext(ctx, `SELECT document FROM bug_reports WHERE id = ?`, id).Scan(&document); err != nil {
		return report, err
	}
	if err := json.Unmarshal(document, &report); err != nil {
		return report, err
	}
	change(&report)
	if document, err = json.Marshal(report); err != nil {
		return report, err
	}
	if _, err := tx.ExecContext(ctx, `UPDATE bug_reports SET document = ? WHERE id = ?`, string(document),
		id); err != nil {
		return report, err
	}
	return report, tx.Commit()
}
