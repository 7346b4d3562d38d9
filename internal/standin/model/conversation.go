package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// Conversation is where a request stands. A compaction loses only Users and
// Outputs, so a script runs the same with or without one.
type Conversation struct {
	// Instructions is the system text.
	Instructions string
	// Task is the first user message, and Prompt the one that began this Round.
	Task, Prompt string
	// Turn numbers the turn that is asked for, from 1. Round numbers the prompts:
	// a new one begins when the user replies to a turn without calls. Step
	// numbers the turn within its Round, from 1.
	Turn, Round, Step int
	// Compacted means that the input starts from a compaction.
	Compacted bool
	// Users holds every user message in the input.
	Users []string `json:"-"`
	// Outputs answer the last turn: one for each command and each function call.
	Outputs []Output `json:"-"`
}

// Output is the result of a command, or in Stdout that of a function.
type Output struct {
	Stdout, Stderr string
	ExitCode       int
	TimedOut       bool
}

// Text joins both streams.
func (o Output) Text() string { return o.Stdout + o.Stderr }

type wireItem struct {
	Type, Role string
	CallID     string `json:"call_id"`
	Content    json.RawMessage
	Summary    []json.RawMessage
	Encrypted  string `json:"encrypted_content"`
	Arguments  *string
	Action     struct{ Commands []string }
	Output     json.RawMessage
}

// replay walks an input from its start.
type replay struct {
	Conversation
	// Answered means that the user's next message begins a round.
	Answered bool
	inTurn   bool
	open     []wireItem
}

func (s *Server) readInput(request *Request, wire wireRequest) *refusal {
	var text string
	if json.Unmarshal(wire.Input, &text) == nil && text != "" {
		request.Items = []json.RawMessage{marshal(object{"role": "user", "content": text})}
	} else if err := json.Unmarshal(wire.Input, &request.Items); err != nil || len(request.Items) == 0 {
		return malformed("`input` must be a string or a list of items")
	}
	state := replay{Conversation: Conversation{Turn: 1, Step: 1}, Answered: true}
	for _, raw := range request.Items {
		var item wireItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return malformed("input: %v", err)
		}
		turn := state.Turn
		if refused := state.add(item, s); refused != nil {
			return refused
		}
		// What came before the latest turn was the input of the request before this one.
		if state.Turn != turn && wire.CacheKey != "" {
			request.cachedTokens = request.tokens / cacheBlock * cacheBlock
		}
		request.tokens += tokens(raw, item.Encrypted)
	}
	if refused := state.checkAnswered(); refused != nil {
		return refused
	}
	if request.tokens > request.listing.context {
		return invalid("This model's maximum prompt length is %d but the request contains %d tokens.",
			request.listing.context, request.tokens)
	}
	request.Conversation, request.answered = state.Conversation, state.Answered
	return nil
}

func (r *replay) add(item wireItem, s *Server) *refusal {
	switch kind := cmp.Or(item.Type, "message"); kind {
	case "message":
		return r.addMessage(item)
	case "compaction":
		if !s.unseal(item.Encrypted, r) {
			return invalid("Could not decode the compaction blob.")
		}
		r.Compacted = true
		return nil
	case "reasoning":
		if item.Summary == nil {
			return malformed("reasoning: missing field `summary`")
		}
		if item.Encrypted != "" && !s.unseal(item.Encrypted, new(string)) {
			return invalid("Could not decrypt the provided encrypted_content.")
		}
		return r.modelSpeaks()
	case "function_call", "shell_call":
		if item.CallID == "" || (item.Arguments == nil && item.Action.Commands == nil) {
			return malformed("%s: `call_id` and its arguments or commands are required", kind)
		}
		refused := r.modelSpeaks()
		r.open, r.Answered = append(r.open, item), false
		return refused
	case "function_call_output", "shell_call_output":
		return r.addOutput(item)
	default:
		return malformed("input: unknown variant `%s`", kind)
	}
}

func (r *replay) modelSpeaks() *refusal {
	if r.inTurn {
		return nil
	}
	r.Turn, r.Step, r.Outputs = r.Turn+1, r.Step+1, nil
	r.inTurn, r.Answered = true, true
	return r.checkAnswered()
}

func (r *replay) checkAnswered() *refusal {
	if len(r.open) > 0 {
		return invalid("No output found for the call %s.", r.open[0].CallID)
	}
	return nil
}

func (r *replay) addMessage(item wireItem) *refusal {
	text, ok := contentText(item.Content)
	if !ok {
		return malformed("message: `content` must be a string or a list of parts")
	}
	switch item.Role {
	case "assistant":
		return r.modelSpeaks()
	case "system", "developer":
		r.Instructions += text
	case "user":
		r.Users, r.Task = append(r.Users, text), cmp.Or(r.Task, text)
		if r.Answered {
			r.Prompt, r.Round, r.Step, r.Answered = text, r.Round+1, 1, false
		}
	default:
		return malformed("message: unknown role `%s`", item.Role)
	}
	r.inTurn = false
	return r.checkAnswered()
}

func contentText(content json.RawMessage) (string, bool) {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text, true
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(content, &parts)
	for _, part := range parts {
		text += part.Text
	}
	return text, err == nil
}

func (r *replay) addOutput(item wireItem) *refusal {
	at := slices.IndexFunc(r.open, func(call wireItem) bool {
		return call.CallID == item.CallID && call.Type == strings.TrimSuffix(item.Type, "_output")
	})
	if at < 0 {
		return invalid("No call found for the output %s.", item.CallID)
	}
	call := r.open[at]
	r.open, r.inTurn = slices.Delete(r.open, at, at+1), false
	if call.Type == "shell_call" {
		return r.addShellOutput(item, len(call.Action.Commands))
	}
	var text string
	if json.Unmarshal(item.Output, &text) != nil {
		return malformed("function_call_output: `output` must be a string")
	}
	r.Outputs = append(r.Outputs, Output{Stdout: text})
	return nil
}

func (r *replay) addShellOutput(item wireItem, commands int) *refusal {
	var entries []struct {
		Stdout, Stderr *string
		Outcome        struct {
			Type     string
			ExitCode *int `json:"exit_code"`
		}
	}
	if json.Unmarshal(item.Output, &entries) != nil || entries == nil {
		return malformed("shell_call_output: `output` must be a list")
	}
	if len(entries) != commands {
		return invalid("The call %s has %d commands but %d outputs.", item.CallID, commands, len(entries))
	}
	for _, entry := range entries {
		if entry.Stdout == nil || entry.Stderr == nil {
			return malformed("shell_call_output: `stdout` and `stderr` are required")
		}
		output := Output{Stdout: *entry.Stdout, Stderr: *entry.Stderr}
		switch {
		case entry.Outcome.Type == "timeout":
			output.TimedOut = true
		case entry.Outcome.Type == "exit" && entry.Outcome.ExitCode != nil:
			output.ExitCode = *entry.Outcome.ExitCode
		default:
			return malformed("shell_call_output: an outcome is `timeout`, or `exit` with `exit_code`")
		}
		r.Outputs = append(r.Outputs, output)
	}
	return nil
}
