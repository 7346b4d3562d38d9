package llm

import (
	"encoding/json"
	"fmt"
	"strings"

	"autofixd/internal/job"
)

// A plain server knows only messages and functions. It may refuse the built-in
// shell, drop it, or run it on a machine of its own, so it gets a function in
// its place, and callers see the same calls from either.

const shellFunction = "shell"

// Plain reports whether the server has no built-in shell, and so no skills, and
// no route for compaction.
func (c *Client) Plain() bool { return c.model.Dialect.Plain() }

// ShellTool returns the shell in the form that the server takes.
func (c *Client) ShellTool(skills []Skill) Tool {
	if !c.Plain() {
		return builtinShell(skills)
	}
	return FunctionTool(shellFunction, "Run a shell command, and get its output and exit code.", json.RawMessage(
		`{"type":"object","properties":{"command":{"type":"string"}},"required":["command"],"additionalProperties":false}`))
}

// asShell gives a call of the shell function its action, which has no command
// if the arguments cannot be read.
func (c Call) asShell() Call {
	if c.Name != shellFunction {
		return c
	}
	c.Shell = &ShellAction{}
	var arguments struct{ Command string }
	if json.Unmarshal([]byte(c.Arguments), &arguments) == nil && arguments.Command != "" {
		c.Shell.Commands = []string{arguments.Command}
	}
	return c
}

func shellFunctionResult(outputs []job.Output) string {
	if len(outputs) == 0 {
		return `Nothing ran. The arguments must be JSON such as {"command": "ls"}.`
	}
	if outputs[0].TimedOut {
		return outputs[0].Text()
	}
	return strings.TrimLeft(fmt.Sprintf("%s\n[exit %d]", outputs[0].Text(), outputs[0].ExitCode), "\n")
}
