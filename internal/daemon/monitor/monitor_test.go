package monitor_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"autofixd/internal/daemon/monitor"
	"autofixd/internal/job"
	"autofixd/internal/source"
	"autofixd/internal/source/crash"
	"autofixd/internal/text/redact"
)

// report is an event or a check-in, as an envelope carries it.
type report struct {
	raw       string
	Release   string
	Tags      map[string]string
	Exception []struct{ Value string }
	CheckInID string `json:"check_in_id"`
	Status    string
	Config    json.RawMessage `json:"monitor_config"`
}

// listen returns a DSN, and a function that waits for that many reports to it.
func listen(t *testing.T) (dsn string, await func(int) []report) {
	var mu sync.Mutex
	var reports []report
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		mu.Lock()
		defer mu.Unlock()
		for line := range strings.Lines(string(body)) {
			if one := (report{raw: line}); json.Unmarshal([]byte(line), &one) == nil && one.Release != "" {
				reports = append(reports, one)
			}
		}
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "://", "://public@", 1) + "/7", func(count int) []report {
		for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
			mu.Lock()
			got := reports
			mu.Unlock()
			if len(got) == count {
				return got
			}
			if len(got) > count || time.Since(start) > time.Minute {
				t.Fatalf("%d reports, want %d", len(got), count)
			}
		}
	}
}

func start(t *testing.T, dsn string) *monitor.Monitor {
	watcher, err := monitor.New(redact.NewSecret("AUTOFIXD_SENTRY_DSN", dsn), "1.2.3", redact.NewScrubber(redact.NewSecret("TOKEN", token())))
	if err != nil {
		t.Fatal(err)
	}
	return watcher
}

// These are put together because a report may quote the lines around its frames.
func token() string   { return strings.Repeat("hunter2", 2) }
func address() string { return "customer" + "@mail.de" }

func nightly() monitor.Schedule {
	return monitor.Schedule{Cron: "30 2 * * *", Location: time.UTC, LongestRun: time.Hour}
}

func explode() { panic("no order for " + address() + " with " + token()) }

func TestAPanicIsReportedRedactedAndKnownAsOurOwn(t *testing.T) {
	dsn, await := listen(t)
	watcher := start(t, dsn)
	func() {
		defer func() { watcher.Panicked(recover()) }()
		explode()
	}()
	got := await(1)[0]
	var occurrence crash.Occurrence
	for name, value := range got.Tags {
		occurrence.Tags = append(occurrence.Tags, crash.Pair{Name: name, Value: value})
	}
	if !source.IsOwnReport(&occurrence) || got.Release != "autofixd@1.2.3" || !strings.HasPrefix(got.Exception[0].Value, "panic: no order for xxx") ||
		!strings.Contains(got.raw, `"function":"explode"`) || strings.Contains(got.raw, token()) || strings.Contains(got.raw, address()) {
		t.Errorf("sent %s", got.raw)
	}
}

func TestARunChecksInAtItsStartAndItsEnd(t *testing.T) {
	for ok, status := range map[bool]string{true: "ok", false: "error"} {
		dsn, await := listen(t)
		end := start(t, dsn).CheckIn(nightly())
		begun := await(1)[0]
		end(ok)
		ended := await(2)[1]
		const config = `{"schedule":{"type":"crontab","value":"30 2 * * *"},"checkin_margin":65,"max_runtime":61,"timezone":"UTC"}`
		if begun.Status != "in_progress" || ended.Status != status || ended.CheckInID != begun.CheckInID || string(begun.Config) != config {
			t.Errorf("sent %s and %s", begun.raw, ended.raw)
		}
	}
}

func TestABadDSNIsNamedButNotShown(t *testing.T) {
	for _, dsn := range []string{token(), "http://127.0.0.1/" + token(), "http://" + token() + "@127.0.0.1", "ftp://" + token() + "@127.0.0.1/7"} {
		_, err := monitor.New(redact.NewSecret("AUTOFIXD_SENTRY_DSN", dsn), "1", nil)
		if job.KindOf(err) != job.Misconfigured || !strings.HasPrefix(err.Error(), "AUTOFIXD_SENTRY_DSN is not a Sentry DSN") || strings.Contains(err.Error(), token()) {
			t.Errorf("%s: %v", dsn, err)
		}
	}
}

func TestTheWatchedProjectsDSNIsNeverUsed(t *testing.T) {
	dsn, await := listen(t)
	t.Setenv("SENTRY_DSN", dsn)
	silent := start(t, "")
	silent.Panicked("unheard")
	silent.CheckIn(nightly())(true)
	start(t, dsn).Panicked("heard")
	if got := await(1)[0]; got.Exception[0].Value != "panic: heard" {
		t.Errorf("sent %s", got.raw)
	}
}

func TestAScheduleIsSpeltAsSentryTakesIt(t *testing.T) {
	dsn, await := listen(t)
	start(t, dsn).CheckIn(monitor.Schedule{Cron: "@midnight", Location: time.FixedZone("Local", 5*3600+1800)})
	if config := string(await(1)[0].Config); !strings.Contains(config, `"@daily"`) || !strings.Contains(config, `"Etc/GMT-6"`) {
		t.Errorf("sent %s", config)
	}
}
