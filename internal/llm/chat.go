package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// Callers keep every conversation as items of the Responses API. These types
// turn those into Chat Completions on the way out, and its replies into those.

const chatPath = "/chat/completions"

type chatRequest struct {
	Model         string        `json:"model"`
	Stream        bool          `json:"stream,omitempty"`
	StreamOptions streamOptions `json:"stream_options,omitzero"`
	Effort        string        `json:"reasoning_effort,omitempty"`
	Format        chatFormat    `json:"response_format,omitzero"`
	Tools         []chatTool    `json:"tools,omitempty"`
	ToolChoice    string        `json:"tool_choice,omitempty"`
	Messages      []chatMessage `json:"messages"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type chatFormat struct {
	Type   string       `json:"type"`
	Schema schemaFormat `json:"json_schema"`
}

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Refusal string `json:"refusal,omitempty"`
	// Reasoning goes back with its turn, since some servers that give it demand that.
	Reasoning string     `json:"reasoning_content,omitempty"`
	Calls     []chatCall `json:"tool_calls,omitempty"`
	CallID    string     `json:"tool_call_id,omitempty"`
}

type chatCall struct {
	// Index says which call a piece of a stream belongs to.
	Index    *int   `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra holds a signature that some servers want back.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// plainItem is any item that a conversation with a plain server can hold.
type plainItem struct {
	Type      string          `json:"type"`
	Role      string          `json:"role,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Arguments string          `json:"arguments,omitempty"`
	Output    string          `json:"output,omitempty"`
	Extra     json.RawMessage `json:"extra_content,omitempty"`
}

type textPart struct {
	Text string `json:"text"`
}

func (i plainItem) text() (text string) {
	var parts []textPart
	if json.Unmarshal(i.Content, &text) != nil && json.Unmarshal(i.Content, &parts) == nil {
		for _, part := range parts {
			text += part.Text
		}
	}
	return text
}

func (b requestBody) asChat() chatRequest {
	chat := chatRequest{
		Model: b.Model, Stream: b.Stream, StreamOptions: streamOptions{b.Stream}, Effort: b.Reasoning.Effort,
		ToolChoice: b.ToolChoice,
	}
	if format := b.Text.Format; format.Type != "" {
		chat.Format.Type, format.Type = format.Type, ""
		chat.Format.Schema = format
	}
	for _, definition := range b.Tools {
		tool := chatTool{Type: "function"}
		_ = json.Unmarshal(definition, &tool.Function) // FunctionTool wrote it
		chat.Tools = append(chat.Tools, tool)
	}
	for _, raw := range b.Input {
		var item plainItem
		_ = json.Unmarshal(raw, &item) // this package wrote it
		chat.add(item)
	}
	return chat
}

// add joins the items of one turn of the model into one message.
func (c *chatRequest) add(item plainItem) {
	switch {
	case item.Type == "function_call_output":
		c.Messages = append(c.Messages, chatMessage{Role: "tool", CallID: item.CallID, Content: item.Output})
		return
	case cmp.Or(item.Role, "assistant") != "assistant":
		c.Messages = append(c.Messages, chatMessage{Role: item.Role, Content: item.text()})
		return
	case len(c.Messages) == 0 || c.Messages[len(c.Messages)-1].Role != "assistant":
		c.Messages = append(c.Messages, chatMessage{Role: "assistant"})
	}
	turn := &c.Messages[len(c.Messages)-1]
	switch item.Type {
	case "reasoning":
		turn.Reasoning += item.text()
	case "function_call":
		call := chatCall{ID: item.CallID, Type: "function", Extra: item.Extra}
		call.Function.Name, call.Function.Arguments = item.Name, item.Arguments
		// A server parses these for its template, and would refuse every later turn.
		if !json.Valid([]byte(item.Arguments)) {
			call.Function.Arguments = "{}"
		}
		turn.Calls = append(turn.Calls, call)
	default:
		turn.Content += item.text()
	}
}

// chatReply is a whole reply, or one chunk of a stream.
type chatReply struct {
	ID, Model string
	Choices   []struct {
		Message, Delta chatMessage
		Finish         string `json:"finish_reason"`
	}
	Usage *reportedUsage
	Error json.RawMessage
}

// chatTurn gathers a reply.
type chatTurn struct {
	id, model, finish string
	message           chatMessage
	usage             *reportedUsage
}

func (t *chatTurn) add(data []byte) error {
	var reply chatReply
	if err := decode(data, &reply); err != nil {
		return err
	}
	if scalar(reply.Error) != "" {
		return parseFailure(data)
	}
	t.id, t.model, t.usage = cmp.Or(reply.ID, t.id), cmp.Or(reply.Model, t.model), cmp.Or(reply.Usage, t.usage)
	for _, choice := range reply.Choices[:min(len(reply.Choices), 1)] {
		t.finish = cmp.Or(choice.Finish, t.finish)
		for _, piece := range []chatMessage{choice.Message, choice.Delta} {
			t.message.Content += piece.Content + piece.Refusal
			t.message.Reasoning += piece.Reasoning
			for _, call := range piece.Calls {
				t.addCall(call)
			}
		}
	}
	return nil
}

func (t *chatTurn) addCall(piece chatCall) {
	for i := len(t.message.Calls) - 1; i >= 0 && piece.Index != nil; i-- {
		call := &t.message.Calls[i]
		// Some servers give each whole call the index 0.
		if call.Index != nil && *call.Index == *piece.Index && cmp.Or(piece.ID, call.ID) == call.ID {
			call.Function.Name = cmp.Or(call.Function.Name, piece.Function.Name)
			call.Function.Arguments += piece.Function.Arguments
			return
		}
	}
	t.message.Calls = append(t.message.Calls, piece)
}

// event is for readStream. The usage comes after the reason why the turn ended.
func (t *chatTurn) event(data []byte) (ended bool, _ error) {
	if string(data) == streamEnd {
		t.finish = cmp.Or(t.finish, "stop")
		return true, nil
	}
	return false, t.add(data)
}

// response is nil until the server has said why the turn ended.
func (t *chatTurn) response() *response {
	if t.finish == "" {
		return nil
	}
	answer := &response{Model: t.model, Status: "completed", Usage: t.usage, Output: []Item{}}
	switch t.finish {
	case "length", "content_filter":
		answer.Status, answer.Incomplete.Reason = "incomplete", t.finish
	case "error":
		answer.Status = "failed"
	}
	parts := func(text string) json.RawMessage { return encode([]textPart{{text}}) }
	if text := t.message.Reasoning; text != "" {
		answer.Output = append(answer.Output, encode(plainItem{Type: "reasoning", Content: parts(text)}))
	}
	answer.Output = append(answer.Output,
		encode(plainItem{Type: "message", Role: "assistant", Content: parts(t.message.Content)}))
	for i, call := range t.message.Calls {
		answer.Output = append(answer.Output, encode(plainItem{
			Type: "function_call", CallID: cmp.Or(call.ID, fmt.Sprint("call-", t.id, "-", i)),
			Name: call.Function.Name, Arguments: call.Function.Arguments, Extra: call.Extra,
		}))
	}
	return answer
}
