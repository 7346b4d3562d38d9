package fixer

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"autofixd/internal/fixer/approval"
	"autofixd/internal/fixer/harness"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

const (
	// A command's output is paid for again on every later turn, so the model
	// gets usualOutput bytes unless it asks for another amount within these bounds.
	leastOutput, usualOutput, mostOutput = 1 << 10, 16 << 10, 64 << 10
	// captureLimit is what the sandbox keeps of each stream before that cut.
	captureLimit = 1 << 20
	// cutMarkRoom leaves space for the line that marks a cut.
	cutMarkRoom = 48

	interrupted = "The work was interrupted."
)

type shellTool struct {
	shell     job.Shell
	timeout   time.Duration
	allowlist approval.Allowlist
	askFirst  bool
	reads     reads
	diffs     *harness.Diffs
}

// run returns an output for every command, even with an error.
func (s shellTool) run(ctx context.Context, action llm.ShellAction) ([]job.Output, error) {
	outputs := make([]job.Output, len(action.Commands))
	var err error
	for i, line := range action.Commands {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			outputs[i], err = s.runOne(ctx, line, action)
		}
		if err != nil {
			outputs[i] = job.Output{Stderr: interrupted, ExitCode: 1}
		}
	}
	return outputs, err
}

func (s shellTool) runOne(ctx context.Context, line string, action llm.ShellAction) (job.Output, error) {
	progress.Record(ctx, progress.Event{Kind: progress.Command, Text: line})
	command, refused := s.admit(ctx, line)
	// The API has no outcome for a refusal.
	output := job.Output{Stderr: refused, ExitCode: 1}
	if refused == "" {
		command.Timeout, command.OutputLimit = s.timeoutFor(action), captureLimit
		if !s.onlyReads(line) {
			defer s.diffs.During(ctx)()
		}
		// Deferred so that the command and its output stay next to each other.
		defer s.reads.sawCommand(ctx, line)
		var err error
		if output, err = s.shell.Run(ctx, command); err != nil {
			return output, fmt.Errorf("cannot run the fixer's command: %w", err)
		}
		if output.TimedOut {
			output.Stderr += fmt.Sprintf("\n[stopped after %s]", command.Timeout)
		}
		output = shorten(output, action.MaxOutputLength)
	}
	progress.Record(ctx, progress.Event{Kind: progress.Output, Text: withExitCode(output)})
	return output, nil
}

func withExitCode(output job.Output) string {
	text := output.Text()
	if !output.TimedOut {
		text += fmt.Sprintf("\n[exit %d]", output.ExitCode)
	}
	return strings.TrimLeft(text, "\n")
}

// onlyReads spares a staging. Of the listed commands only the project's own, which are lines, write.
func (s shellTool) onlyReads(line string) bool {
	listed, err := s.allowlist.Check(line)
	return err == nil && listed.Line == ""
}

// timeoutFor lets the model shorten the configured timeout, but not lengthen it.
func (s shellTool) timeoutFor(action llm.ShellAction) time.Duration {
	asked := time.Duration(min(action.TimeoutMS, math.MaxInt32)) * time.Millisecond
	if action.TimeoutMS <= 0 || (s.timeout > 0 && asked > s.timeout) {
		return s.timeout
	}
	return asked
}

// shorten shares the allowance between the streams; what one does not need goes to the other.
func shorten(output job.Output, asked int) job.Output {
	allowance := usualOutput
	if asked > 0 {
		allowance = min(max(asked, leastOutput), mostOutput)
	}
	fit := func(text, other string) string {
		room := max(allowance/2, allowance-len(other))
		if len(text) > room {
			room -= cutMarkRoom
		}
		return clip.Middle(text, room)
	}
	output.Stdout, output.Stderr = fit(output.Stdout, output.Stderr), fit(output.Stderr, output.Stdout)
	return output
}

// admit returns the command to run for line, or else what to tell the model.
// It may wait for a person.
func (s shellTool) admit(ctx context.Context, line string) (command job.Command, refused string) {
	refused = refusal(line)
	if refused != "" || !s.askFirst {
		return job.Command{Line: line}, refused
	}
	command, unlisted := s.allowlist.Check(line)
	if unlisted == nil {
		return command, ""
	}
	// The person should see the edits that this turn has made so far.
	s.diffs.Show(ctx)
	outcome := "a person denied it. Do not try it in another form; go on without it"
	switch progress.Ask(ctx, line) {
	case progress.Approved:
		return job.Command{Line: line}, ""
	case progress.Unattended:
		outcome = "nobody is there to ask. Go on with the commands that run at once"
	case progress.Stopped:
		outcome = "the run was stopped while it waited"
	}
	return job.Command{}, fmt.Sprintf("Not run: this needs approval because %v, and %s.", unlisted, outcome)
}
