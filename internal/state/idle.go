package state

import "context"

// MarkIdle records that a run which has ended had nothing to do, and deletes the
// one before it. An hourly schedule would otherwise bury the runs that matter.
func (s *Store) MarkIdle(ctx context.Context, run int64) error {
	earlier, err := read(ctx, s, column[int64], `SELECT run FROM idle_runs`)
	if err != nil {
		return err
	}
	if err := s.deleteRuns(ctx, earlier); err != nil {
		return err
	}
	return s.write(ctx, `INSERT INTO idle_runs VALUES (?)`, run)
}
