package relay

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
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
			if ended := finalObject(data); ended != nil {
				final = ended
			}
		}
		_, _ = w.Write(line)
		_, _ = io.WriteString(w, "\n")
		if len(line) == 0 {
			_ = control.Flush()
		}
	}
	return final
}

// finalObject returns the response that ends a stream of the Responses API, or a
// chunk of Chat Completions that has the usage. For other events it returns nil.
func finalObject(data []byte) []byte {
	var event struct {
		Type     string
		Response json.RawMessage
		Usage    *struct{}
	}
	switch {
	case json.Unmarshal(data, &event) != nil:
	case event.Type == "response.completed", event.Type == "response.incomplete", event.Type == "response.failed":
		return event.Response
	case event.Usage != nil:
		return bytes.Clone(data)
	}
	return nil
}
