package fixer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"autofixd/internal/fixer/harness"
	"autofixd/internal/job"
	"autofixd/internal/llm"
)

const runWithoutFix = "run_without_fix"

// WithoutFix lends a throwaway copy of the base that has only the test files of a change.
type WithoutFix func(ctx context.Context, change job.Change, use func(job.Workspace) error) error

func withoutFixTool() llm.Tool {
	return llm.FunctionTool(runWithoutFix,
		"Run a command in a throwaway copy of the old code with your test files, to see them fail.",
		json.RawMessage(`{"type": "object", "additionalProperties": false, "required": ["command"],
			"properties": {"command": {"type": "string"}}}`))
}

// oldCode runs each command where the proof will run the fixer's tests. The fixer's
// own files are not touched, so no timeout can lose them, as it could with a stash.
type oldCode struct {
	stage harness.Stage
	lend  WithoutFix
}

// Run gives a copy that cannot be made as a failed command, since the change may be at fault.
func (o oldCode) Run(ctx context.Context, command job.Command) (output job.Output, _ error) {
	change, err := o.stage.Quietly(ctx)
	if err == nil {
		err = o.lend(ctx, change, func(in job.Workspace) (err error) {
			output, err = in.Shell.Run(ctx, command)
			return err
		})
	}
	if err != nil {
		output = job.Output{Stderr: fmt.Sprintf("Not run: %v", err), ExitCode: 1}
	}
	return output, context.Cause(ctx)
}

// runOnOldCode returns the text for the model. The command meets the same policy and approval as any other.
func (c *Conversation) runOnOldCode(ctx context.Context, call llm.Call) string {
	var args struct{ Command string }
	err := json.Unmarshal([]byte(call.Arguments), &args)
	if err == nil && args.Command == "" {
		err = errors.New("command is missing")
	}
	if err != nil {
		return fmt.Sprintf("Error: %s: %v.", runWithoutFix, err)
	}
	shell := c.shell
	shell.shell = oldCode{stage: c.diffs.Stage, lend: c.fixer.settings.WithoutFix}
	// Only the end of the work is an error, and the loop sees that itself.
	outputs, _ := shell.run(ctx, llm.ShellAction{Commands: []string{args.Command}})
	return withExitCode(outputs[0])
}
