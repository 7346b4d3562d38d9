package llm

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"autofixd/internal/job"
)

// streamLimit bounds a whole stream, which spends some 200 bytes on each token.
const streamLimit = 256 << 20

// readStream reads server-sent events up to the one that ends the reply. That
// event holds the whole reply, so the ones before it only show that the server is alive.
func readStream(body io.Reader) (*response, error) {
	limited := &io.LimitedReader{R: body, N: streamLimit}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, replyLimit)
	var data []byte
	for lines.Scan() {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
		if value, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			data = append(append(data, value...), '\n')
			if len(data) > replyLimit {
				return nil, oversized("an event", replyLimit)
			}
		} else if len(line) == 0 {
			if answer, err := readEvent(data); answer != nil || err != nil {
				return answer, err
			}
			data = data[:0]
		}
	}
	// A last event is whole if it parses, even without the blank line after it.
	if json.Valid(data) {
		if answer, err := readEvent(data); answer != nil || err != nil {
			return answer, err
		}
	}
	cause := "the stream from " + service + " ended before the reply was complete"
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, oversized("an event", replyLimit)
	case limited.N == 0:
		return nil, oversized("a stream", streamLimit)
	case err != nil:
		cause += " (" + err.Error() + ")"
	}
	return nil, &job.Problem{Kind: job.Transient, Err: lines.Err(), Cause: cause, Remedy: tryLater}
}

// readEvent returns nothing for an event that does not end the stream.
func readEvent(data []byte) (*response, error) {
	data = bytes.TrimSpace(data)
	if len(data) == 0 || string(data) == "[DONE]" {
		return nil, nil
	}
	var event struct {
		Type     string
		Response json.RawMessage
	}
	if err := decode(data, &event); err != nil {
		return nil, err
	}
	switch event.Type {
	case "error":
		return nil, parseFailure(data)
	case "response.completed", "response.incomplete", "response.failed":
		var answer response
		if err := decode(event.Response, &answer); err != nil {
			return nil, err
		}
		answer.Status = strings.TrimPrefix(event.Type, "response.")
		return &answer, nil
	}
	return nil, nil
}

func oversized(what string, limit int) error {
	return &job.Problem{
		Cause:  fmt.Sprintf("%s from %s is over the limit of %d MiB", what, service, limit>>20),
		Remedy: "Check that " + urlSetting + " is the address of a Responses API."}
}
