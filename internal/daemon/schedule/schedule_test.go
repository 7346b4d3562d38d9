package schedule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"autofixd/internal/daemon/schedule"
	"autofixd/internal/job"
	"autofixd/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SameCases(100)
	m.Run()
}

func parse(t rapid.TB, line, zone string) (schedule.Schedule, *time.Location) {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := schedule.Parse(line, location)
	if err != nil {
		t.Fatal(err)
	}
	return parsed, location
}

func TestNext(t *testing.T) {
	for name, c := range map[string]struct{ line, zone, times string }{
		"spring gap":       {"30 2 * * *", "Europe/Berlin", "2027-03-27T02:30+01:00 2027-03-28T03:00+02:00 2027-03-29T02:30+02:00"},
		"autumn repeat":    {"30 2 * * *", "Europe/Berlin", "2027-10-30T02:30+02:00 2027-10-31T02:30+02:00 2027-11-01T02:30+01:00"},
		"start in repeat":  {"30 2 * * *", "Europe/Berlin", "2027-10-31T02:10+01:00 2027-11-01T02:30+01:00"},
		"two in the gap":   {"0,30 2,3 * * *", "America/New_York", "2027-03-14T01:00-05:00 2027-03-14T03:00-04:00 2027-03-14T03:30-04:00"},
		"hourly in spring": {"30 * * * *", "Europe/Berlin", "2027-03-28T01:30+01:00 2027-03-28T03:30+02:00"},
		"hourly in autumn": {"@hourly", "Europe/Berlin", "2027-10-31T02:00+02:00 2027-10-31T02:00+01:00 2027-10-31T03:00+01:00"},
		"no midnight":      {"@daily", "America/Havana", "2024-03-09T00:00-05:00 2024-03-10T01:00-04:00 2024-03-11T00:00-04:00"},
		"a day skipped":    {"0 12 * * *", "Pacific/Apia", "2011-12-29T12:00-10:00 2011-12-31T00:00+14:00 2011-12-31T12:00+14:00"},
		"leap day":         {"0 0 29 2 *", "Europe/Berlin", "2037-01-01T00:00+01:00 2040-02-29T00:00+01:00 2044-02-29T00:00+01:00"},
		"leap year's end":  {"0 12 * * *", "Europe/Berlin", "2040-12-30T12:00+01:00 2040-12-31T12:00+01:00 2041-01-01T12:00+01:00"},
		"weekdays":         {" 0 6 * * mon-fri ", "UTC", "2027-01-01T06:00Z 2027-01-04T06:00Z"},
	} {
		const layout = "2006-01-02T15:04Z07:00"
		parsed, _ := parse(t, c.line, c.zone)
		times := strings.Fields(c.times)
		now, _ := time.Parse(layout, times[0])
		for _, want := range times[1:] {
			if now = parsed.Next(now); now.Format(layout) != want {
				t.Errorf("%s: got %s, want %s", name, now.Format(layout), want)
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for line, want := range map[string]string{
		"":                     "not valid",
		"0 0 * *":              "5 fields",
		"0 0 0 * * *":          "5 fields",
		"0 0 * * 7":            "0 is Sunday",
		"0 noon * * *":         "noon",
		"*/0 * * * *":          "not valid",
		"0 0 30 2 *":           "never fires",
		", * * * *":            "never fires",
		"@every 24h":           "restart",
		"TZ=UTC":               "timezone",
		"CRON_TZ=UTC @monthly": "timezone",
	} {
		_, err := schedule.Parse(line, time.UTC)
		if job.KindOf(err) != job.Misconfigured || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "strconv") {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
}

// watch lists the firings of someone who looks at the clock every minute. They
// fire when it has newly reached a wanted time or, if hourly, whenever it shows one.
func watch(start, end time.Time, hourly bool, wanted func(time.Time) bool) []time.Time {
	wall := func(t time.Time) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), 0, 0, time.UTC)
	}
	var firings []time.Time
	reached := wall(start)
	for now := start.Add(time.Minute); now.Before(end); now = now.Add(time.Minute) {
		if hourly {
			reached = wall(now).Add(-time.Minute)
		}
		due := false
		for reached.Before(wall(now)) {
			reached = reached.Add(time.Minute)
			due = due || wanted(reached)
		}
		if due {
			firings = append(firings, now)
		}
	}
	return firings
}

func TestNextAgreesWithWatchingTheClock(t *testing.T) {
	zones := []string{"Europe/Berlin", "Europe/Dublin", "America/New_York", "America/Havana", "America/Santiago", "America/Nuuk",
		"Asia/Beirut", "Africa/Casablanca", "Australia/Lord_Howe", "Pacific/Chatham", "Antarctica/Troll", "Asia/Kathmandu", "UTC"}
	rapid.Check(t, func(t *rapid.T) {
		minute := rapid.SampledFrom([]int{0, 15, 30, 45, 59}).Draw(t, "minute")
		hour := rapid.SampledFrom([]string{"0", "1", "2", "3", "23", "0,1,2,3", "*"}).Draw(t, "hour")
		weekday := rapid.SampledFrom([]string{"*", "0", "6"}).Draw(t, "weekday")
		parsed, location := parse(t, fmt.Sprintf("%d %s * * %s", minute, hour, weekday), rapid.SampledFrom(zones).Draw(t, "zone"))
		middle := time.Date(rapid.IntRange(2020, 2045).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 15, 12, 0, 0, 0, location)
		if _, change := middle.ZoneBounds(); !change.IsZero() {
			middle = change.Truncate(time.Minute)
		}
		has := func(field string, value int) bool {
			return field == "*" || slices.Contains(strings.Split(field, ","), fmt.Sprint(value))
		}
		now := middle.Add(-48 * time.Hour)
		firings := watch(now, middle.Add(8*24*time.Hour), hour == "*", func(wall time.Time) bool {
			return wall.Minute() == minute && has(hour, wall.Hour()) && has(weekday, int(wall.Weekday()))
		})
		for _, want := range firings {
			// A daemon may start, and ask, at any moment in between.
			for _, from := range []time.Time{now, now.Add(min(want.Sub(now)/2, 45*time.Minute)), want.Add(-time.Nanosecond)} {
				if got := parsed.Next(from); !got.Equal(want) {
					t.Fatalf("after %s: got %s, want %s", from, got, want)
				}
			}
			now = want
		}
	})
}
