package state

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"autofixd/internal/job"
)

// PostLetter queues a letter, unless one with its id has been for that destination.
func (s *Store) PostLetter(ctx context.Context, letter job.Letter) error {
	document, err := json.Marshal(letter)
	if err != nil {
		return err
	}
	return s.write(ctx, `INSERT OR IGNORE INTO letters (id, destination, document, written, next) VALUES (?, ?, ?, ?, ?)`,
		letter.ID, letter.To, string(document), s.now().UnixMilli(), letter.Due.UnixMilli())
}

// TakeLetters returns the letters that are due, oldest first, and counts a try
// for each. No other process gets them until the lease is over.
func (s *Store) TakeLetters(ctx context.Context, lease time.Duration) ([]job.Letter, error) {
	type row struct {
		job.Letter
		order int64
	}
	now := s.now()
	rows, err := read(ctx, s, func(rows *sql.Rows) (taken row, err error) {
		var document []byte
		if err := rows.Scan(&taken.order, &document, &taken.Tries); err != nil {
			return taken, err
		}
		return taken, json.Unmarshal(document, &taken.Letter)
	}, `UPDATE letters SET next = ?, tries = tries + 1 WHERE next <= ? RETURNING rowid, document, tries`, now.Add(lease).UnixMilli(), now.UnixMilli())
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.order, b.order) })
	letters := make([]job.Letter, len(rows))
	for i, taken := range rows {
		letters[i] = taken.Letter
	}
	return letters, err
}

// PostponeLetter sets a letter's next try.
func (s *Store) PostponeLetter(ctx context.Context, letter job.Letter, until time.Time) error {
	return s.write(ctx, `UPDATE letters SET next = ? WHERE id = ? AND destination = ? AND next NOT NULL`, until.UnixMilli(), letter.ID, letter.To)
}

// CloseLetter ends the tries.
func (s *Store) CloseLetter(ctx context.Context, letter job.Letter) error {
	return s.write(ctx, `UPDATE letters SET next = NULL WHERE id = ? AND destination = ?`, letter.ID, letter.To)
}
