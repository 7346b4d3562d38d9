package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
)

// recordedEvent reads the API's shape apart from the product's own parser.
type recordedEvent struct {
	Entries []struct {
		Type string
		Data json.RawMessage
	}
}

type recordedException struct {
	Type, Value string
	Stacktrace  struct {
		Frames []struct {
			Filename, AbsPath, Function string
			LineNo                      int
		}
	}
}

func TestEveryRecordedEventRunsToTheEnd(t *testing.T) {
	t.Parallel()
	paths := must.Get(filepath.Glob(filepath.Join(testenv.Payloads(t, "sentry", "api-events"), "*.json")))
	if len(paths) == 0 {
		t.Fatal("there is no recorded event")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			data := must.Get(os.ReadFile(path))
			w.sentry.Add("shop", sentry.Issue{Event: data})

			wantOutcomes(t, w.run("--issue", "SHOP-1"), "SHOP-1 issue_only empty_diff")

			expect.Equal(t, "hazards", len(w.gitlab.Hazards()), 0)
			prompt := w.requests("")[0].Task
			expect.Text(t, prompt, "No frame maps")
			var event recordedEvent
			must.Do(json.Unmarshal(data, &event))
			for _, entry := range event.Entries {
				if entry.Type != "exception" {
					continue
				}
				var exceptions struct{ Values []recordedException }
				must.Do(json.Unmarshal(entry.Data, &exceptions))
				for _, exception := range exceptions.Values {
					wantException(t, prompt, exception)
				}
			}
		})
	}
}

func wantException(t *testing.T, prompt string, exception recordedException) {
	t.Helper()
	firstLine, _, _ := strings.Cut(redact.Text(exception.Value), "\n")
	expect.Text(t, prompt, exception.Type, strings.TrimSpace(firstLine))
	frames := exception.Stacktrace.Frames
	for _, frame := range frames[max(len(frames)-5, 0):] {
		expect.Text(t, prompt, frame.Function)
		if file := cmp.Or(frame.AbsPath, frame.Filename); file != "" && frame.LineNo > 0 {
			expect.Text(t, prompt, fmt.Sprintf("%s:%d", filepath.Base(file), frame.LineNo))
		}
	}
}
