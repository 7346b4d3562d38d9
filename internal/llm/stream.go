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

// streamEnd is the last event of some servers.
const streamEnd = "[DONE]"

// turn gathers the events of a stream.
type turn interface {
	event(data []byte) (ended bool, _ error)
	// response is nil while the reply is not complete.
	response() *response
}

// readStream reads server-sent events up to the one that ends the reply.
func readStream(body io.Reader, gathered turn) (*response, error) {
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
			if event := bytes.TrimSpace(data); len(event) > 0 {
				if ended, err := gathered.event(event); ended || err != nil {
					return gathered.response(), err
				}
			}
			data = data[:0]
		}
	}
	// A last event is whole if it parses, even without the blank line after it.
	if json.Valid(data) {
		if _, err := gathered.event(data); err != nil {
			return nil, err
		}
	}
	if answer := gathered.response(); answer != nil {
		return answer, nil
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

// responsesTurn reads a stream of the Responses API, whose last event holds the whole reply.
type responsesTurn struct {
	// items serve where that event leaves them out.
	items  []Item
	answer *response
}

func (t *responsesTurn) response() *response { return t.answer }

func (t *responsesTurn) event(data []byte) (ended bool, _ error) {
	if string(data) == streamEnd {
		return false, nil
	}
	var event struct {
		Type           string
		Item, Response json.RawMessage
	}
	if err := decode(data, &event); err != nil {
		return false, err
	}
	switch event.Type {
	case "error":
		return false, parseFailure(data)
	case "response.output_item.done":
		t.items = append(t.items, event.Item)
	case "response.completed", "response.incomplete", "response.failed", "response.done":
		answer := response{Status: "completed"}
		if err := decode(event.Response, &answer); err != nil {
			return false, err
		}
		if event.Type != "response.done" {
			answer.Status = strings.TrimPrefix(event.Type, "response.")
		}
		if len(answer.Output) == 0 {
			answer.Output = t.items
		}
		t.answer = &answer
	}
	return t.answer != nil, nil
}

func oversized(what string, limit int) error {
	return &job.Problem{
		Cause:  fmt.Sprintf("%s from %s is over the limit of %d MiB", what, service, limit>>20),
		Remedy: "Check that " + urlSetting + " is the address of a model's API."}
}
