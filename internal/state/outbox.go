package state

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"time"

	"autofixd/internal/state/outbox"
)

// AddToOutbox queues a message, unless one with its id has been for that destination.
func (s *Store) AddToOutbox(ctx context.Context, entry outbox.Entry) error {
	document, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	return s.write(ctx,
		`INSERT OR IGNORE INTO letters (id, destination, document, written, next) VALUES (?, ?, ?, ?, ?)`,
		entry.ID, entry.To, string(document), s.now().UnixMilli(), entry.Due.UnixMilli())
}

// TakeFromOutbox returns the messages that are due, oldest first, and counts a try
// for each. No other process gets them until the lease is over.
func (s *Store) TakeFromOutbox(ctx context.Context, lease time.Duration) ([]outbox.Entry, error) {
	type row struct {
		outbox.Entry
		order int64
	}
	now := s.now()
	rows, err := read(ctx, s, func(rows *sql.Rows) (taken row, err error) {
		var document []byte
		if err := rows.Scan(&taken.order, &document, &taken.Tries); err != nil {
			return taken, err
		}
		return taken, json.Unmarshal(document, &taken.Entry)
	}, `UPDATE letters SET next = ?, tries = tries + 1 WHERE next <= ? RETURNING rowid, document, tries`,
		now.Add(lease).UnixMilli(), now.UnixMilli())
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(a.order, b.order) })
	entries := make([]outbox.Entry, len(rows))
	for i, taken := range rows {
		entries[i] = taken.Entry
	}
	return entries, err
}

// PostponeEntry sets a message's next try.
func (s *Store) PostponeEntry(ctx context.Context, entry outbox.Entry, until time.Time) error {
	return s.write(ctx, `UPDATE letters SET next = ? WHERE id = ? AND destination = ? AND next NOT NULL`,
		until.UnixMilli(), entry.ID, entry.To)
}

// CloseEntry ends the tries.
func (s *Store) CloseEntry(ctx context.Context, entry outbox.Entry) error {
	return s.write(ctx, `UPDATE letters SET next = NULL WHERE id = ? AND destination = ?`, entry.ID, entry.To)
}
