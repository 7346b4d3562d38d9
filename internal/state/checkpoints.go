package state

import (
	"context"
	"time"
)

// Checkpoint names a point in time up to which something has been dealt with.
type Checkpoint string

// ScheduleCheckpoint is the time up to which no scheduled run is owed.
const ScheduleCheckpoint Checkpoint = "schedule"

// WindowCheckpoint is the time up to which a project's errors have been dealt with.
func WindowCheckpoint(project string) Checkpoint { return Checkpoint("window/" + project) }

// ServedCheckpoint is when a model was last asked to choose among a project's errors.
func ServedCheckpoint(project string) Checkpoint { return Checkpoint("served/" + project) }

// Checkpoint returns the mark's time, which is zero if it was never set.
func (s *Store) Checkpoint(ctx context.Context, mark Checkpoint) (time.Time, error) {
	times, err := read(ctx, s, column[int64], `SELECT time FROM marks WHERE name = ?`, mark)
	if len(times) == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(times[0]).UTC(), nil
}

// SetCheckpoint moves a mark.
func (s *Store) SetCheckpoint(ctx context.Context, mark Checkpoint, to time.Time) error {
	return s.write(ctx, `INSERT OR REPLACE INTO marks VALUES (?, ?)`, mark, to.UnixMilli())
}
