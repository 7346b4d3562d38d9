package model

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// dialect is another API, served by the same scripts: its requests are read as
// those of the Responses API would be, and its replies written from that API's.
type dialect struct {
	read  func(body []byte) (object, *refusal)
	write func(w http.ResponseWriter, streamed bool, turn finishedTurn)
}

func dialectOf(route string) (dialect, bool) {
	switch route {
	case "POST /v1/chat/completions":
		return dialect{readChat, writeChat}, true
	case "POST /v1/messages":
		return dialect{readMessages, writeMessages}, true
	}
	return dialect{}, false
}

// finishedTurn is as much of a response as those APIs have.
type finishedTurn struct {
	ID, Model, Status string
	Output            []struct {
		Type, Name, Arguments string
		CallID                string `json:"call_id"`
		Content               []struct{ Text string }
	}
	Usage struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
	}
}

func functionCall(id, name, arguments string) object {
	return object{"type": "function_call", "call_id": id, "name": name, "arguments": arguments}
}

func functionOutput(id string, content json.RawMessage) object {
	text, _ := contentText(content)
	return object{"type": "function_call_output", "call_id": id, "output": text}
}

func readChat(body []byte) (object, *refusal) {
	var chat struct {
		Model   string
		Stream  bool
		Include json.RawMessage
		Tools   []struct{ Function object }
		Format  struct {
			Type   string
			Schema object `json:"json_schema"`
		} `json:"response_format"`
		Messages []struct {
			Role    string
			Content json.RawMessage
			CallID  string `json:"tool_call_id"`
			Calls   []struct {
				ID       string
				Function struct{ Name, Arguments string }
			} `json:"tool_calls"`
		}
	}
	if err := json.Unmarshal(body, &chat); err != nil || chat.Include != nil {
		return nil, invalid("This is not a request of Chat Completions: %v", err)
	}
	var input, tools []object
	for _, message := range chat.Messages {
		if message.Role == "tool" {
			input = append(input, functionOutput(message.CallID, message.Content))
			continue
		}
		input = append(input, object{"role": message.Role, "content": message.Content})
		for _, call := range message.Calls {
			if !json.Valid([]byte(call.Function.Arguments)) {
				return nil, invalid("Failed to parse tool call arguments as JSON.")
			}
			input = append(input, functionCall(call.ID, call.Function.Name, call.Function.Arguments))
		}
	}
	for _, tool := range chat.Tools {
		tools = append(tools, object{"type": "function", "name": tool.Function["name"], "parameters": tool.Function["parameters"]})
	}
	format := object{"type": chat.Format.Type, "name": chat.Format.Schema["name"], "schema": chat.Format.Schema["schema"]}
	return object{
		"model": chat.Model, "stream": chat.Stream, "input": input, "tools": tools, "text": object{"format": format},
	}, nil
}

// writeChat streams each call's arguments in two pieces, and the usage after the end of the turn.
func writeChat(w http.ResponseWriter, streamed bool, turn finishedTurn) {
	message, finish := object{"role": "assistant", "content": nil}, "stop"
	var calls, pieces []object
	for _, item := range turn.Output {
		switch item.Type {
		case "message":
			message["content"] = item.Content[0].Text
			pieces = append(pieces, object{"content": item.Content[0].Text})
		case "function_call":
			half, index := len(strings.ToValidUTF8(item.Arguments[:len(item.Arguments)/2], "")), len(calls)
			call := func(arguments string) object {
				return object{"index": index, "id": item.CallID, "type": "function",
					"function": object{"name": item.Name, "arguments": arguments}}
			}
			calls, finish = append(calls, call(item.Arguments)), "tool_calls"
			pieces = append(pieces, object{"tool_calls": []object{call(item.Arguments[:half])}},
				object{"tool_calls": []object{{"index": index, "function": object{"arguments": item.Arguments[half:]}}}})
		}
	}
	if turn.Status == "incomplete" {
		finish = "length"
	}
	usage := object{"prompt_tokens": turn.Usage.Input, "completion_tokens": turn.Usage.Output,
		"total_tokens": turn.Usage.Input + turn.Usage.Output}
	reply := func(usage object, choices ...object) object {
		return object{"id": turn.ID, "model": turn.Model, "choices": append([]object{}, choices...), "usage": usage}
	}
	if !streamed {
		message["tool_calls"] = calls
		writeJSON(w, http.StatusOK, reply(usage, object{"index": 0, "message": message, "finish_reason": finish}))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, piece := range pieces {
		_, _ = fmt.Fprintf(w, "data: %s\n\n", marshal(reply(nil, object{"delta": piece, "finish_reason": nil})))
	}
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: [DONE]\n\n",
		marshal(reply(nil, object{"delta": object{}, "finish_reason": finish})), marshal(reply(usage)))
}

type block struct {
	Type, Text, ID, Name string
	Input, Content       json.RawMessage
	CallID               string `json:"tool_use_id"`
}

// readMessages reads Anthropic's API.
func readMessages(body []byte) (object, *refusal) {
	var sent struct {
		Model     string
		Stream    bool
		MaxTokens int `json:"max_tokens"`
		System    json.RawMessage
		Tools     []struct{ Name string }
		Messages  []struct {
			Role    string
			Content json.RawMessage
		}
	}
	if err := json.Unmarshal(body, &sent); err != nil || sent.MaxTokens == 0 {
		return nil, invalid("This is not a request for a message: %v", err)
	}
	input := []object{{"role": "system", "content": sent.System}}
	for _, message := range sent.Messages {
		var blocks []block
		_ = json.Unmarshal(message.Content, &blocks) // it may be text alone
		for _, result := range blocks {
			if result.Type == "tool_result" {
				input = append(input, functionOutput(result.CallID, result.Content))
			}
		}
		if len(blocks) == 0 || slices.ContainsFunc(blocks, func(one block) bool { return one.Type == "text" }) {
			text, _ := contentText(message.Content)
			input = append(input, object{"role": message.Role, "content": text})
		}
		for _, call := range blocks {
			if call.Type == "tool_use" {
				input = append(input, functionCall(call.ID, call.Name, string(call.Input)))
			}
		}
	}
	var tools []object
	for _, tool := range sent.Tools {
		tools = append(tools, object{"type": "function", "name": tool.Name, "parameters": object{}})
	}
	return object{"model": sent.Model, "stream": sent.Stream, "input": input, "tools": tools}, nil
}

// writeMessages always streams, as the agents ask.
func writeMessages(w http.ResponseWriter, _ bool, turn finishedTurn) {
	w.Header().Set("Content-Type", "text/event-stream")
	events, stop := &stream{w: w}, "end_turn"
	events.send("message_start", object{"message": object{
		"id": "msg_" + turn.ID, "type": "message", "role": "assistant", "model": turn.Model, "content": []object{},
		"usage": object{"input_tokens": turn.Usage.Input, "output_tokens": 1},
	}})
	for index, item := range turn.Output[1:] { // the first is reasoning
		begun, delta := object{"type": "text", "text": ""}, object{"type": "text_delta"}
		if item.Type == "message" {
			delta["text"] = item.Content[0].Text
		} else {
			begun = object{"type": "tool_use", "id": item.CallID, "name": item.Name, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": item.Arguments}, "tool_use"
		}
		events.send("content_block_start", object{"index": index, "content_block": begun})
		events.send("content_block_delta", object{"index": index, "delta": delta})
		events.send("content_block_stop", object{"index": index})
	}
	events.send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": turn.Usage.Output}})
	events.send("message_stop", object{})
}
