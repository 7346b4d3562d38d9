package state

import (
	"context"
	"time"
)

// Mark names a point in time up to which something has been dealt with.
type Mark string

// ScheduleMark is the time up to which no scheduled run is owed.
const ScheduleMark Mark = "schedule"

// WindowMark is the time up to which a project's errors have been dealt with.
func WindowMark(project string) Mark { return Mark("window/" + project) }

// ServedMark is when a model was last asked to choose among a project's errors.
func ServedMark(project string) Mark { return Mark("served/" + project) }

// Mark returns the mark's time, which is zero if it was never set.
func (s *Store) Mark(ctx context.Context, mark Mark) (time.Time, error) {
	times, err := read(ctx, s, column[int64], `SELECT time FROM marks WHERE name = ?`, mark)
	if len(times) == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(times[0]).UTC(), nil
}

// SetMark moves a mark.
func (s *Store) SetMark(ctx context.Context, mark Mark, to time.Time) error {
	return s.write(ctx, `INSERT OR REPLACE INTO marks VALUES (?, ?)`, mark, to.UnixMilli())
}
