// Package state keeps what outlives a run in the data folder: an SQLite
// database, the lock file and a folder for each run.
package state

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the database/sql driver

	"autofixd/internal/job"
)

// DatabaseFile is the database's name in the data folder.
const DatabaseFile = "autofixd.db"

//go:embed migrations/*.sql
var migrations embed.FS

// Store is an open data folder. Several processes may have it open at once.
type Store struct {
	dir string
	db  *sql.DB
	now func() time.Time
}

// Open creates or upgrades the data folder at dir, which is absolute.
func Open(ctx context.Context, dir string, now func() time.Time) (*Store, error) {
	store := &Store{dir: dir, now: now}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, store.trouble(err)
	}
	source := url.URL{Scheme: "file", Path: filepath.Join(dir, DatabaseFile), RawQuery: url.Values{
		"_pragma": {"busy_timeout(30000)", "journal_mode(WAL)", "synchronous(FULL)", "foreign_keys(ON)"},
		"_txlock": {"immediate"},
	}.Encode()}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, store.trouble(err)
	}
	db.SetMaxOpenConns(1)
	store.db = db
	if err := store.migrate(ctx); err != nil {
		_ = db.Close()
		return nil, err
	}
	return store, nil
}

// Close ends the use of the store.
func (s *Store) Close() error { return s.db.Close() }

func (s *Store) migrate(ctx context.Context) error {
	// Without the lock, two commands started together would both create the tables.
	unlock, err := s.lock(ctx, "upgrade.lock")
	if err != nil {
		return err
	}
	defer unlock()
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, s.db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return s.trouble(err)
	}
	if stored > known {
		return &job.Problem{Kind: job.Misconfigured,
			Cause:  fmt.Sprintf("the data folder %s was written by a newer autofixd (format %d; this one knows %d)", s.dir, stored, known),
			Remedy: "Run the newer version, or set data_dir to another folder."}
	}
	_, err = provider.Up(ctx)
	return s.trouble(err)
}

// trouble describes a failure of the data folder. It is Refused because no
// step can go on safely when its intent cannot be recorded.
func (s *Store) trouble(err error) error {
	if err == nil {
		return nil
	}
	return &job.Problem{Kind: job.Refused, Err: err,
		Cause: fmt.Sprintf("cannot use the data folder %s (%v)", s.dir, err),
		Remedy: "Check that its disk has room and that this user may write it. A damaged " + DatabaseFile +
			" can be moved away: earlier work is found again on the forge."}
}

// write runs a statement even after ctx has ended: what a stopped run did must
// still be recorded.
func (s *Store) write(ctx context.Context, statement string, args ...any) error {
	_, err := s.db.ExecContext(context.WithoutCancel(ctx), statement, args...)
	return s.trouble(err)
}

// read returns one value for each row of a query.
func read[T any](ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return nil, s.trouble(err)
	}
	defer rows.Close()
	values := []T{}
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, s.trouble(err)
		}
		values = append(values, value)
	}
	return values, s.trouble(rows.Err())
}

func column[T any](rows *sql.Rows) (T, error) {
	var value T
	err := rows.Scan(&value)
	return value, err
}
