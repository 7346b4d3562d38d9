package llm

import (
	"bytes"
	"encoding/json"

	"autofixd/internal/job"
)

// Item is one entry of a conversation. It stays raw so that what the server
// sent goes back unchanged, unknown types and fields included.
type Item = json.RawMessage

// Tool is the definition of something that the model may call.
type Tool = json.RawMessage

// System returns a message with the model's standing instructions.
func System(text string) Item { return message("system", text) }

// User returns a message to the model.
func User(text string) Item { return message("user", text) }

// Assistant returns a message that the model is to take for its own.
func Assistant(text string) Item { return message("assistant", text) }

func message(role, text string) Item {
	return encode(struct {
		Role    string `json:"role"`
		Content string `json:"content"`
	}{role, text})
}

// Skill is a folder with a SKILL.md, which the model reads through the shell.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Path        string `json:"path"`
}

// builtinShell is the API's own shell tool, whose commands the caller runs.
func builtinShell(skills []Skill) Tool {
	type environment struct {
		Type   string  `json:"type"`
		Skills []Skill `json:"skills,omitempty"`
	}
	return encode(struct {
		Type        string      `json:"type"`
		Environment environment `json:"environment"`
	}{"shell", environment{"local", skills}})
}

// FunctionTool returns a function whose arguments follow a JSON schema, which
// must be valid JSON.
func FunctionTool(name, description string, parameters json.RawMessage) Tool {
	return encode(struct {
		Type        string          `json:"type"`
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	}{"function", name, description, parameters})
}

// Call is the model's wish to run a function or, if Shell is set, commands.
type Call struct {
	ID        string       `json:"call_id"`
	Name      string       `json:"name"`
	Arguments string       `json:"arguments"`
	Shell     *ShellAction `json:"action"`
}

// ShellAction is a list of commands, and the limits that the model asks for or zero.
type ShellAction struct {
	Commands        []string `json:"commands"`
	TimeoutMS       int64    `json:"timeout_ms"`
	MaxOutputLength int      `json:"max_output_length"`
}

// FunctionOutput answers a call of a function.
func (c Call) FunctionOutput(text string) Item {
	return encode(struct {
		Type   string `json:"type"`
		CallID string `json:"call_id"`
		Output string `json:"output"`
	}{"function_call_output", c.ID, text})
}

// ShellOutput answers a call of the shell with one output for each command.
func (c Call) ShellOutput(outputs []job.Output) Item {
	if c.Name == shellFunction {
		return c.FunctionOutput(shellFunctionResult(outputs))
	}
	type outcome struct {
		Type     string `json:"type"`
		ExitCode *int   `json:"exit_code,omitempty"`
	}
	type entry struct {
		Stdout  string  `json:"stdout"`
		Stderr  string  `json:"stderr"`
		Outcome outcome `json:"outcome"`
	}
	entries := make([]entry, len(outputs))
	for i, output := range outputs {
		entries[i] = entry{output.Stdout, output.Stderr, outcome{"exit", &output.ExitCode}}
		if output.TimedOut {
			entries[i].Outcome = outcome{Type: "timeout"}
		}
	}
	return encode(struct {
		Type            string  `json:"type"`
		CallID          string  `json:"call_id"`
		MaxOutputLength int     `json:"max_output_length,omitempty"`
		Output          []entry `json:"output"`
	}{"shell_call_output", c.ID, c.Shell.MaxOutputLength, entries})
}

// encode leaves <, > and & alone, so that raw items keep their bytes. Only
// raw JSON that was never parsed can make it fail, which is a bug.
func encode(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSpace(buffer.Bytes())
}

func decode(data []byte, into any) error {
	if err := json.Unmarshal(data, into); err != nil {
		return garbled(err)
	}
	return nil
}
