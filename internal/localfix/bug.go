package localfix

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
	"autofixd/internal/source/sentry"
	"autofixd/internal/text/redact"
)

const (
	// longestWords leaves room for a pasted stack trace.
	longestWords = 16 << 10
	// longestEvent is far above what Sentry accepts.
	longestEvent = 32 << 20
)

// ReadBug makes one redacted error of a person's words, a Sentry event's file, or both.
func ReadBug(words, eventFile string, scrubber *redact.Scrubber) (job.TrackedError, error) {
	words = scrubber.Middle(strings.TrimSpace(words), longestWords)
	if eventFile == "" {
		return job.BugReport{Text: words}.AsError(), nil
	}
	event, err := readEvent(eventFile)
	if err != nil {
		return job.TrackedError{}, err
	}
	if words != "" {
		event.Message = strings.TrimSpace(event.Message + "\n\nThe person who asks for the fix adds: " + words + "\n")
	}
	return scrubber.Error(job.TrackedError{Title: event.Title, Latest: event}), nil
}

func readEvent(path string) (*crash.Occurrence, error) {
	data, err := readText(path)
	if err != nil {
		return nil, &job.Problem{Kind: job.Misconfigured, Err: err,
			Cause:  fmt.Sprintf("cannot read the event: %v", err),
			Remedy: "Give --event the JSON file of one Sentry event."}
	}
	event, err := sentry.ParseEvent(data)
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		problem.Cause = path + ": " + problem.Cause
	}
	return event, err
}

// readText also reads the UTF-16 that PowerShell's > writes.
func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)),
		longestEvent+1))
	if len(data) > longestEvent {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, longestEvent>>20)
	}
	return data, err
}
