package relay

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"
)

const (
	// lineLimit bounds a reply that is not streamed, and one line of a stream.
	lineLimit   = 32 << 20
	streamLimit = 256 << 20
)

// deliver passes a reply on without the key, and with no header but its type. It
// returns the JSON object that has the usage, or nil if the reply broke off.
func (r *Relay) deliver(ctx context.Context, w http.ResponseWriter, reply *http.Response) (final []byte) {
	control := http.NewResponseController(w)
	// An agent that has stopped reading must not hold up the end of the round.
	defer context.AfterFunc(ctx, func() { _ = control.SetWriteDeadline(time.Now()) })()

	if !strings.HasPrefix(reply.Header.Get("Content-Type"), "text/event-stream") {
		whole, _ := io.ReadAll(io.LimitReader(reply.Body, lineLimit))
		whole = r.model.WithoutKey(whole)
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(whole)
		return whole
	}
	w.Header().Set("Content-Type", "text/event-stream")
	lines := bufio.NewScanner(io.LimitReader(reply.Body, streamLimit))
	lines.Buffer(nil, lineLimit)
	for lines.Scan() {
		line := r.model.WithoutKey(lines.Bytes())
		if data, ok := bytes.CutPrefix(line, []byte("data:")); ok {
			final = finalAfter(final, data)
		}
		_, _ = w.Write(line)
		_, _ = io.WriteString(w, "\n")
		if len(line) == 0 {
			_ = control.Flush()
		}
	}
	return final
}

// message is the part of Anthropic's that says what it costs.
type message struct {
	Model string                     `json:"model"`
	Usage map[string]json.RawMessage `json:"usage"`
}

// finalAfter returns the object that has a stream's usage, as far as one more event
// tells it. Anthropic gives the input as a message starts, and adds to that as it ends.
func finalAfter(final, data []byte) []byte {
	var event struct {
		Type              string
		Response, Message json.RawMessage
		Usage             map[string]json.RawMessage
	}
	if json.Unmarshal(data, &event) != nil {
		return final
	}
	switch event.Type {
	case "response.completed", "response.incomplete", "response.failed", "response.done":
		return event.Response
	case "message_start":
		return event.Message
	case "message_delta":
		whole := message{Usage: map[string]json.RawMessage{}}
		_ = json.Unmarshal(final, &whole) // with no start, the end is all that is known
		maps.DeleteFunc(event.Usage, func(_ string, count json.RawMessage) bool { return string(count) == "null" })
		if whole.Usage != nil {
			maps.Copy(whole.Usage, event.Usage)
		}
		joined, _ := json.Marshal(whole) // it was JSON before
		return joined
	}
	if event.Usage != nil {
		return bytes.Clone(data)
	}
	return final
}
