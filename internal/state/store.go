// Package state keeps what outlives a run in the data folder: an SQLite
// database, the lock file and a folder for each run.
package state

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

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
	// SQLite would let everyone read it, and a folder that exists may too.
	path := filepath.Join(dir, DatabaseFile)
	if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_ = file.Close()
	}
	source := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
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
			Cause: fmt.Sprintf("the data folder %s was written by a newer autofixd (format %d; this one knows %d)",
				s.dir, stored, known),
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
	if damaged(err) {
		return &job.Problem{Kind: job.Refused, Err: err,
			Cause:  fmt.Sprintf("the database %s is damaged (%v)", filepath.Join(s.dir, DatabaseFile), err),
			Remedy: "Restore it from a backup, or move it away: earlier work is found again on the forge."}
	}
	return &job.Problem{Kind: job.Refused, Err: err,
		Cause:  fmt.Sprintf("cannot use the data folder %s (%v)", s.dir, err),
		Remedy: "Check that its disk has room and that this user may write it."}
}

func damaged(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		primary := failure.Code() & 0xff
		return primary == sqlite3.SQLITE_CORRUPT || primary == sqlite3.SQLITE_NOTADB
	}
	return errors.Is(err, errBadRow)
}

var errBadRow = errors.New("a row cannot be read")

// write runs a statement even after ctx has ended: what a stopped run did must
// still be recorded.
func (s *Store) write(ctx context.Context, statement string, args ...any) error {
	_, err := s.db.ExecContext(context.WithoutCancel(ctx), statement, args...)
	return s.trouble(err)
}

// read returns one value for each row of a query.
func read[T any](
	ctx context.Context, s *Store, scan func(*sql.Rows) (T, error), query string, args ...any,
) ([]T, error) {
	rows, err := s.db.QueryContext(context.WithoutCancel(ctx), query, args...)
	if err != nil {
		return nil, s.trouble(err)
	}
	defer rows.Close()
	values := []T{}
	for rows.Next() {
		value, err := scan(rows)
		if err != nil {
			return nil, s.trouble(fmt.Errorf("%w: %w", errBadRow, err))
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

// document reads a row that is one column of JSON.
func document[T any](rows *sql.Rows) (value T, err error) {
	encoded, err := column[[]byte](rows)
	if err != nil {
		return value, err
	}
	return value, json.Unmarshal(encoded, &value)
}

// Exists reports whether a data folder has a database.
func Exists(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, DatabaseFile))
	return dataDir != "" && err == nil
}
