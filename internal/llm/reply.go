package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// Reply is one turn of the model.
type Reply struct {
	// Items go into the next input, unchanged.
	Items []Item
	// Text is what the model said, and Reasoning its summary of its thinking.
	Text, Reasoning string
	// Calls are in the order to run them.
	Calls []Call
	Usage job.Usage
	// Incomplete is the server's reason for cutting the turn short, such as
	// "max_output_tokens". Such a turn has no Calls and no Items.
	Incomplete string
}

// response is a reply as it is on the wire.
type response struct {
	Model      string
	Status     string
	Output     []Item
	Usage      *reportedUsage
	Error      json.RawMessage
	Incomplete struct{ Reason string } `json:"incomplete_details"`
}

// failed allows for a compaction, which has no status.
func (r *response) failed() bool {
	if r.Status == "" {
		return r.Output == nil
	}
	return r.Status != "completed" && r.Status != "incomplete"
}

func (r *response) reply(usage job.Usage) (Reply, error) {
	reply := Reply{Items: r.Output, Usage: usage}
	for _, item := range r.Output {
		if err := reply.add(item); err != nil && r.Status != "incomplete" {
			return Reply{}, err
		}
	}
	if r.Status == "incomplete" {
		reply.Items, reply.Calls = nil, nil
		reply.Incomplete = cmp.Or(r.Incomplete.Reason, "no reason given")
	}
	reply.Text, reply.Reasoning = strings.TrimSpace(reply.Text), strings.TrimSpace(reply.Reasoning)
	return reply, nil
}

// add reads the type first, since an unknown item may use a known field's name otherwise.
func (r *Reply) add(item Item) error {
	var kind struct{ Type string }
	if err := decode(item, &kind); err != nil {
		return err
	}
	switch kind.Type {
	case "message":
		return appendParts(&r.Text, item, "")
	case "reasoning":
		return appendParts(&r.Reasoning, item, "\n")
	case "function_call", "shell_call":
		var call Call
		if err := decode(item, &call); err != nil {
			return err
		}
		if call.ID == "" || (kind.Type == "shell_call") != (call.Shell != nil) {
			return garbled(errors.New("a call lacks its call_id or its action"))
		}
		r.Calls = append(r.Calls, call.asShell())
	}
	return nil
}

func appendParts(text *string, item Item, separator string) error {
	var parts struct {
		Summary, Content []struct{ Text, Refusal string }
	}
	if err := decode(item, &parts); err != nil {
		return err
	}
	var pieces []string
	for _, part := range append(parts.Summary, parts.Content...) {
		pieces = append(pieces, part.Text+part.Refusal)
	}
	*text += strings.Join(pieces, separator) + "\n"
	return nil
}

// Record puts what the model thought and said into the transcript.
func (r Reply) Record(ctx context.Context) {
	if r.Reasoning != "" {
		progress.Record(ctx, progress.Event{Kind: progress.Reasoning, Text: r.Reasoning})
	}
	if r.Text != "" {
		progress.Record(ctx, progress.Event{Kind: progress.Message, Text: r.Text})
	}
}
