// Package monitor tells a Sentry project of autofixd's own panics and of each
// scheduled run, so that silence raises an alarm.
package monitor

import (
	"fmt"
	"math"
	"strings"
	"time"

	sentrygo "github.com/getsentry/sentry-go"

	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
)

// Variable holds the DSN.
const Variable = "AUTOFIXD_SENTRY_DSN"

const (
	slug = "autofixd"
	// marginMinutes covers a firing that a change of the clock puts off.
	marginMinutes = 65
	flushTimeout  = 5 * time.Second
	panicLimit    = 8 << 10
)

// Monitor does nothing when it was made with an empty DSN.
type Monitor struct {
	hub      *sentrygo.Hub
	scrubber *redact.Scrubber
}

// New returns a monitor that reports to dsn.
func New(dsn redact.Secret, version string, scrubber *redact.Scrubber) (*Monitor, error) {
	monitor := &Monitor{hub: sentrygo.NewHub(nil, sentrygo.NewScope()), scrubber: scrubber}
	// Given no DSN, sentry-go would take SENTRY_DSN, which may be the watched project's.
	if dsn.Empty() {
		return monitor, nil
	}
	client, err := sentrygo.NewClient(sentrygo.ClientOptions{
		Dsn: dsn.Reveal(), Release: "autofixd@" + version, AttachStacktrace: true, CaCerts: remote.Roots(),
	})
	if err != nil {
		return nil, &job.Problem{Kind: job.Misconfigured,
			Cause:  dsn.Variable() + " is not a Sentry DSN",
			Remedy: "Copy it from the project's Client Keys page in Sentry, or unset it."}
	}
	monitor.hub.BindClient(client)
	monitor.hub.Scope().SetTag(source.ReporterTag, source.ReporterName)
	return monitor, nil
}

// Panicked reports a recovered panic. Call it from the deferred function, so that the stack is the panic's.
func (m *Monitor) Panicked(value any) {
	m.hub.CaptureException(fmt.Errorf("panic: %s", m.scrubber.Middle(fmt.Sprint(value), panicLimit)))
	m.hub.Flush(flushTimeout)
}

// Schedule is when runs are expected.
type Schedule struct {
	Cron       string
	Location   *time.Location
	LongestRun time.Duration
	// Due is when this run was.
	Due time.Time
}

// cron respells what only Go's library takes. Sentry drops a check-in whose schedule it cannot read.
func (s Schedule) cron() string {
	return strings.NewReplacer("@midnight", "@daily", "?", "*").Replace(strings.TrimSpace(s.Cron))
}

// zone names the host's by its offset, in whole hours. Rounding up makes a run late, which the margin covers.
func (s Schedule) zone() string {
	if s.Location.String() != "Local" {
		return s.Location.String()
	}
	_, offset := s.Due.In(s.Location).Zone()
	// In these names, plus is west.
	return fmt.Sprintf("Etc/GMT%+d", -int(math.Ceil(float64(offset)/time.Hour.Seconds())))
}

// CheckIn reports that a scheduled run has started, and returns the function
// that reports its end.
func (m *Monitor) CheckIn(schedule Schedule) (end func(ok bool)) {
	config := &sentrygo.MonitorConfig{
		Schedule: sentrygo.CrontabSchedule(schedule.cron()), Timezone: schedule.zone(),
		CheckInMargin: marginMinutes, MaxRuntime: int64(schedule.LongestRun.Minutes()) + 1,
	}
	id := m.hub.CaptureCheckIn(&sentrygo.CheckIn{MonitorSlug: slug, Status: sentrygo.CheckInStatusInProgress}, config)
	return func(ok bool) {
		if id == nil {
			return
		}
		status := sentrygo.CheckInStatusError
		if ok {
			status = sentrygo.CheckInStatusOK
		}
		m.hub.CaptureCheckIn(&sentrygo.CheckIn{ID: *id, MonitorSlug: slug, Status: status}, config)
		m.hub.Flush(flushTimeout)
	}
}
