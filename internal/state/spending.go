package state

import (
	"context"
	"database/sql"
	"time"

	"autofixd/internal/job"
)

// AddSpending records what one model call cost.
func (s *Store) AddSpending(ctx context.Context, run int64, usage job.Usage) error {
	return s.write(ctx, `INSERT INTO spending VALUES (?, ?, ?, ?)`, run, s.now().UnixMilli(), usage.Model, usage.Cost)
}

// SpentToday sums all runs of today's date in location. A rolling day would not
// do: a nightly run would still see most of the last one's spending. Dates are
// compared because a change of the clock can skip or repeat midnight.
func (s *Store) SpentToday(ctx context.Context, location *time.Location) (job.Money, error) {
	const longestDay = 26 * time.Hour
	now := s.now().In(location)
	costs, err := read(ctx, s, func(rows *sql.Rows) (cost job.Money, err error) {
		var at int64
		err = rows.Scan(&at, &cost)
		if time.UnixMilli(at).In(location).Day() != now.Day() {
			cost = 0
		}
		return cost, err
	}, `SELECT time, cost FROM spending WHERE time BETWEEN ? AND ?`, now.Add(-longestDay).UnixMilli(),
		now.Add(longestDay).UnixMilli())
	var sum job.Money
	for _, cost := range costs {
		sum += cost
	}
	return sum, err
}
