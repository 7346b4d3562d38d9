// Package schedule says when a cron line fires, exactly once across changes of
// the clock.
package schedule

import (
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"autofixd/internal/job"
)

const allHours = 1<<24 - 1

// Schedule is a cron line in a time zone.
type Schedule struct {
	// spec is only ever asked about wall-clock times dressed as UTC. Given a
	// real zone it skips 02:30 in spring and fires it twice in autumn.
	spec     *cron.SpecSchedule
	location *time.Location
}

// Parse reads five cron fields, or a name such as @daily.
func Parse(line string, location *time.Location) (Schedule, error) {
	line = strings.TrimSpace(line)
	const format = `Write minute, hour, day, month and weekday (0 is Sunday), such as "30 2 * * *" for 02:30 each night.`
	if strings.HasPrefix(line, "TZ=") || strings.HasPrefix(line, "CRON_TZ=") {
		return Schedule{}, refuse(line, "names a time zone", "Put the zone under the key timezone.")
	}
	parsed, err := cron.ParseStandard(line)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), ": strconv.")
		return Schedule{}, refuse(line, "is not valid ("+reason+")", format)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return Schedule{}, refuse(line, "would start counting again at every restart", format)
	}
	spec.Location = time.UTC
	if spec.Next(time.Unix(0, 0)).IsZero() {
		return Schedule{}, refuse(line, "never fires", "Choose a day that the month has.")
	}
	return Schedule{spec: spec, location: location}, nil
}

func refuse(line, fault, remedy string) error {
	return &job.Problem{Kind: job.Misconfigured, Cause: fmt.Sprintf("the cron line %q %s", line, fault), Remedy: remedy}
}

// Next returns the first firing later than after. A time that the clock skips
// fires when the gap ends, and a time that it repeats fires the first time. A
// line that names every hour keeps its pace instead.
func (s Schedule) Next(after time.Time) time.Time {
	hourly := s.spec.Hour&allHours == allHours
	from := after.Truncate(time.Second).Add(time.Second).In(s.location)
	for {
		offset := offsetAt(from)
		start, end := bounds(from)
		if !hourly && !start.IsZero() {
			before := offsetAt(start.Add(-time.Second))
			if from.Equal(start) && s.first(start, before).Before(start.Add(offset-before)) {
				return start
			}
			if repeatEnds := start.Add(before - offset); from.Before(repeatEnds) {
				from = repeatEnds
			}
		}
		next := s.first(from, offset)
		if end.IsZero() || next.Before(end) {
			return next
		}
		from = end
	}
}

// first returns the first match at or after from, on a clock that keeps offset.
func (s Schedule) first(from time.Time, offset time.Duration) time.Time {
	wall := from.UTC().Add(offset - time.Second)
	return s.spec.Next(wall).Add(-offset).In(s.location)
}

func offsetAt(t time.Time) time.Duration {
	_, seconds := t.Zone()
	return time.Duration(seconds) * time.Second
}

// bounds is ZoneBounds with an end that always lies ahead: on the last day of
// a leap year, past the zone's table of changes, the library's does not.
func bounds(t time.Time) (start, end time.Time) {
	start, end = t.ZoneBounds()
	if !end.IsZero() && !end.After(t) {
		end = end.Add(24 * time.Hour)
	}
	return start, end
}
