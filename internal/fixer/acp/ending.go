package acp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"autofixd/internal/fixer/harness"
	"autofixd/internal/fixer/relay"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/phrase"
)

var errTimeUp = errors.New("the fixer's time is up")

// outcome is all that is known of a round's end.
type outcome struct {
	// reason or err is the agent's answer to the prompt.
	reason sdk.StopReason
	err    error
	// stopped is why autofixd ended the round, if it did.
	stopped error
	tally   relay.Tally

	account, refused  string
	wentOn, concluded bool
}

// judge records how a round ended. It returns neither a limit nor an error for
// an agent that has finished.
func (c *Conversation) judge(ctx context.Context, o outcome) (*job.Reason, error) {
	title := c.agent.title
	if ctx.Err() != nil {
		progress.Recordf(ctx, progress.Info, "%s was stopped by autofixd: %v.", title, context.Cause(ctx))
		return nil, context.Cause(ctx)
	}
	limit, err := c.classify(o)
	switch {
	case err != nil:
		return nil, err
	case limit != nil:
		progress.Record(ctx, progress.Event{Kind: progress.Warning, Text: limit.Text})
	default:
		progress.Recordf(ctx, progress.Info, "%s has finished.", title)
	}
	return limit, nil
}

func (c *Conversation) classify(o outcome) (*job.Reason, error) {
	settings := c.agent.settings
	limit := func(code job.ReasonCode, format string, args ...any) (*job.Reason, error) {
		return &job.Reason{
			Code: code, Text: settings.Scrubber.Hide(c.agent.title + " " + fmt.Sprintf(format, args...)),
		}, nil
	}
	const byUs = "was stopped by autofixd before it had finished: "
	over, overBudget := errors.AsType[*llm.OverBudget](o.stopped)
	// Some agents end their turn as usual when a call of the model has failed.
	failedCall := o.tally.Refusal != nil && (o.err != nil || !o.concluded)
	broken, breached := errors.AsType[breach](o.err)
	switch {
	case overBudget:
		return limit(job.CostLimit, byUs+"%v.", over)
	case errors.Is(o.stopped, relay.ErrTurns):
		return limit(job.TurnLimit, byUs+"it had used %s (limits.turns).", phrase.Count(settings.Turns, "turn"))
	case errors.Is(o.stopped, errTimeUp) && harness.Stalled(o.tally.Turns, o.tally.Unanswered, settings.Timeout):
		return new(harness.StallReason(settings.Timeout)), nil
	case errors.Is(o.stopped, errTimeUp):
		return limit(job.TimeLimit, byUs+"it had worked for %s (limits.fix_timeout).", settings.Timeout)
	case o.stopped != nil:
		return nil, o.stopped
	case failedCall && errors.Is(o.tally.Refusal, llm.ErrContextFull):
		return limit(job.ContextLimit, "left its work incomplete: its conversation outgrew the model's context.")
	case failedCall:
		return nil, o.tally.Refusal
	case breached:
		return nil, c.protocolError(string(broken))
	case o.err != nil:
		return nil, o.err
	}
	switch o.reason {
	case sdk.StopReasonEndTurn, sdk.StopReasonCancelled:
		// After a refusal one agent says that it was cancelled, and another that it has finished.
		if o.refused != "" && !o.wentOn {
			return limit(job.ToolRefused, "stopped after autofixd refused %s.", o.refused)
		}
		if o.reason == sdk.StopReasonCancelled {
			return limit(job.AgentCancelled, "cancelled its turn by itself before it had finished.")
		}
		return nil, nil
	case sdk.StopReasonMaxTokens:
		return limit(job.ModelIncomplete, "left its work incomplete: the model ran out of tokens.")
	case sdk.StopReasonMaxTurnRequests:
		return limit(job.ModelIncomplete, "left its work incomplete: it reached its own limit of calls.")
	case sdk.StopReasonRefusal:
		return limit(job.ModelIncomplete, "left its work incomplete: the model declined to go on.")
	}
	return nil, c.protocolError(fmt.Sprintf("it gave the unknown stop reason %q", clip.Line(string(o.reason), 80)))
}

func (c *Conversation) protocolError(what string) error {
	return &job.Problem{
		Cause: fmt.Sprintf("protocol error with %s: %s", c.agent.title, c.agent.settings.Scrubber.Hide(what)),
		Remedy: "Check that the agent speaks ACP version 1 on stdin and stdout, " +
			"and that sandbox.read has any files of its own that it needs."}
}
