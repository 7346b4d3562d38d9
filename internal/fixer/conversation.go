package fixer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"autofixd/internal/fixer/harness"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
)

// Conversation is one fix, from the task through its repair rounds. It is not
// safe for concurrent use.
type Conversation struct {
	fixer *Fixer
	diffs *harness.Diffs
	shell shellTool
	files fileTools
	// submission is nil but in an inquiry.
	submission *submission
	// thrifty ends the work while the budget still allows a last call.
	thrifty bool

	// request's input only grows between compactions, so its start stays cached.
	request llm.Request
	latest  llm.Reply
	size    size
	repeats repeats

	task, prompt string
	account      string
	turns        int
	clock        *harness.Clock
	// unanswered is how long the call took that the model never answered.
	unanswered time.Duration
}

// limitReached ends the loop without failing it.
type limitReached job.Reason

func (l *limitReached) Error() string { return l.Text }

func limit(code job.ReasonCode, format string, args ...any) error {
	return &limitReached{Code: code, Text: fmt.Sprintf(format, args...)}
}

// Prompt lets the model work on text until it answers without a call. The first
// prompt is the task. A limit is no error: it is in the Ending, and the work so
// far is in the workspace.
func (c *Conversation) Prompt(ctx context.Context, text string) (job.Ending, error) {
	c.task, c.prompt, c.repeats = cmp.Or(c.task, text), text, repeats{}
	c.tell(ctx, text)
	err := c.checkRoom(ctx)
	if err == nil {
		err = c.blameSize(ctx, c.workInTime(ctx, c.work))
	}
	c.diffs.ShowLast(ctx)
	ending := job.Ending{Account: c.account, Turns: c.turns}
	if err != nil && ctx.Err() != nil {
		return ending, context.Cause(ctx)
	}
	ending.Limit = asLimit(err)
	if ending.Limit != nil {
		progress.Record(ctx, progress.Event{Kind: progress.Warning, Text: ending.Limit.Text})
		return ending, nil
	}
	return ending, err
}

func asLimit(err error) *job.Reason {
	if reached, ok := errors.AsType[*limitReached](err); ok {
		return (*job.Reason)(reached)
	}
	if over, ok := errors.AsType[*llm.OverBudget](err); ok {
		return &job.Reason{
			Code: job.CostLimit, Text: fmt.Sprintf("The fixer was stopped before it had finished: %v.", over),
		}
	}
	if errors.Is(err, llm.ErrContextFull) {
		return &job.Reason{
			Code: job.ContextLimit, Text: "The conversation outgrew the model's context before the fixer had finished.",
		}
	}
	return nil
}

// workInTime runs the clock only while the fixer works: not between prompts,
// and not while a command waits for a person.
func (c *Conversation) workInTime(outer context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(outer)
	defer cancel(nil)
	if timeout := c.fixer.settings.Timeout; timeout > 0 {
		expire := func() {
			cancel(limit(job.TimeLimit, "The fixer had not finished after %s (limits.fix_timeout).", timeout))
		}
		c.clock.Start(expire)
		defer c.clock.Stop()
		ctx = progress.WithAsker(ctx, func(_ context.Context, command string) progress.Decision {
			defer c.clock.Pause()()
			return progress.Ask(outer, command)
		})
	}
	err := work(ctx)
	if err == nil || ctx.Err() == nil {
		return err
	}
	if timeout := c.fixer.settings.Timeout; outer.Err() == nil && harness.Stalled(c.turns, c.unanswered, timeout) {
		return (*limitReached)(new(harness.StallReason(timeout)))
	}
	return context.Cause(ctx)
}

func (c *Conversation) work(ctx context.Context) error {
	for ctx.Err() == nil {
		if most := c.fixer.settings.Turns; most > 0 && c.turns >= most {
			return limit(job.TurnLimit, "The fixer had not finished after %d turns (limits.turns).", most)
		}
		// The next turn may cost twice the last.
		if c.thrifty && !llm.Affords(ctx, 2*c.latest.Usage.Cost) {
			return limit(job.CostLimit, "The budget allows only one more call.")
		}
		if err := c.compactIfLarge(ctx); err != nil {
			return err
		}
		calls, err := c.turn(ctx)
		if err != nil || len(calls) == 0 {
			return err
		}
		if err := c.answer(ctx, calls); err != nil {
			return err
		}
		wait := c.diffs.ShowIfDue(ctx)
		wait()
	}
	return ctx.Err()
}

// turn has the model speak once, and returns its calls.
func (c *Conversation) turn(ctx context.Context) ([]llm.Call, error) {
	asked := time.Now()
	reply, err := c.fixer.model.Respond(ctx, c.request)
	if err != nil {
		c.unanswered = time.Since(asked)
		// Whatever the server's reason, a change so far is still worth its checks.
		problem, ok := errors.AsType[*job.Problem](err)
		if ok && c.turns > 0 && errors.Is(err, llm.ErrRefused) && c.hasChanged(ctx) {
			return nil, limit(job.ModelIncomplete, "The fixer could not go on: %s.", problem.Cause)
		}
		return nil, err
	}
	reply.Record(ctx)
	c.turns++
	c.latest = reply
	c.account = cmp.Or(reply.Text, c.account)
	switch reply.Incomplete {
	case "":
	case "max_prompt_tokens":
		return nil, llm.ErrContextFull
	default:
		if most := c.fixer.model.ContextSize(ctx); most > 0 && reply.Usage.InputTokens+reply.Usage.OutputTokens >= most-1 {
			return nil, llm.ErrContextFull
		}
		return nil, limit(job.ModelIncomplete, "The model's server cut a turn short (%s).", reply.Incomplete)
	}
	c.size.measure(reply.Usage, len(c.request.Input))
	c.request.Counted = llm.Counted{Items: len(c.request.Input), Tokens: reply.Usage.InputTokens}
	c.request.Input = append(c.request.Input, reply.Items...)
	return reply.Calls, nil
}

// answer runs calls in order. Each gets an output even if the work is
// interrupted, since the server takes no conversation with an open call.
func (c *Conversation) answer(ctx context.Context, calls []llm.Call) error {
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	for _, call := range calls {
		if call.Shell != nil {
			outputs, err := c.shell.run(ctx, *call.Shell)
			if err != nil {
				interrupt(err)
			}
			c.add(call.ShellOutput(outputs))
			c.repeats.sawCommands(call.Shell.Commands, outputs)
			continue
		}
		if c.submission != nil && call.Name == submitTest {
			result := c.submission.run(ctx, c.files.dir, call)
			c.add(call.FunctionOutput(result))
			c.repeats.sawFunction(call, result, false)
			continue
		}
		if c.fixer.settings.WithoutFix != nil && call.Name == runWithoutFix {
			result := c.runOnOldCode(ctx, call)
			c.add(call.FunctionOutput(result))
			c.repeats.sawFunction(call, result, false)
			continue
		}
		result, edited := c.files.run(ctx, call)
		c.add(call.FunctionOutput(result))
		if edited {
			c.diffs.Touch()
		}
		c.repeats.sawFunction(call, result, edited)
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	switch c.repeats.endTurn() {
	case stuck:
		return limit(job.Repeating,
			"The fixer kept repeating a call that gave the same result, even after it was told so.")
	case repeated:
		notice, err := c.fixer.prompts.Render("fixer-repeat", nil)
		if err == nil {
			c.tell(ctx, notice)
		}
		return err
	default:
		return nil
	}
}

func (c *Conversation) tell(ctx context.Context, text string) {
	progress.Record(ctx, progress.Event{Kind: progress.Prompt, Text: text})
	// After a new message, a server may leave out the reasoning that it has counted before.
	c.request.Counted = llm.Counted{}
	c.add(llm.User(text))
}

func (c *Conversation) add(item llm.Item) {
	c.request.Input = append(c.request.Input, item)
	c.size.tokens += len(item) / llm.BytesPerToken
}
