package state

import (
	"context"
	"time"

	"autofixd/internal/job"
)

// AddSpending records what one model call cost.
func (s *Store) AddSpending(ctx context.Context, run int64, usage job.Usage) error {
	return s.write(ctx, `INSERT INTO spending VALUES (?, ?, ?, ?)`, run, s.now().UnixMilli(), usage.Model, usage.Cost)
}

// SpentToday sums all runs since midnight in location. A rolling day would not
// do: a nightly run would still see most of the last one's spending.
func (s *Store) SpentToday(ctx context.Context, location *time.Location) (job.Money, error) {
	year, month, day := s.now().In(location).Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, location)
	sums, err := read(ctx, s, column[job.Money], `SELECT coalesce(sum(cost), 0) FROM spending WHERE time >= ?`, midnight.UnixMilli())
	if err != nil {
		return 0, err
	}
	return sums[0], nil
}
