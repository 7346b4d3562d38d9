package fixer

import (
	"context"
	"errors"
	"slices"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
)

// recapFileLimit bounds the changed files that a recap names.
const recapFileLimit = 200

// size follows a conversation's growth since its start or its last compaction.
type size struct {
	// tokens is the server's last count, plus an estimate for what came after.
	tokens int
	// floor is the first count, about what a compaction would leave, or the
	// count at which one failed.
	floor int
	// latestTurn is where the model's latest turn starts in the input.
	latestTurn int
}

func (s *size) measure(usage job.Usage, latestTurn int) {
	if s.latestTurn == 0 {
		s.floor = usage.InputTokens
	}
	s.tokens, s.latestTurn = usage.InputTokens+usage.OutputTokens, latestTurn
}

// past also asks for growth: a task that is itself near the mark would
// otherwise be compacted, and paid for, on every turn.
func (s *size) past(mark int) bool {
	return mark > 0 && s.latestTurn > 0 && s.tokens > max(mark, s.floor+mark/2)
}

// compactIfLarge replaces all but the latest turn with a summary.
// That loses detail, so the task and the changed files are given again.
func (c *Conversation) compactIfLarge(ctx context.Context) error {
	mark := c.fixer.settings.CompactAt
	if most := c.fixer.model.ContextSize(ctx); most > 0 {
		mark = min(mark, most*2/3)
	}
	if !c.size.past(mark) {
		return nil
	}
	progress.Recordf(ctx, progress.Info, "Compacting the conversation at about %d tokens", c.size.tokens)
	recap := struct {
		Task, Repair string
		Changed      []string
		Unlisted     int
		Unknown      bool
	}{Task: c.task}
	if c.prompt != c.task {
		recap.Repair = c.prompt
	}
	// The recap can do without the list, as when a scratch file is too large to stage.
	change, err := c.diffs.Stage.Quietly(ctx)
	changed := change.Paths()
	recap.Unknown = err != nil
	recap.Changed = changed[:min(len(changed), recapFileLimit)]
	recap.Unlisted = len(changed) - len(recap.Changed)
	text, err := c.fixer.prompts.Render("fixer-recap", recap)
	if err != nil {
		return err
	}

	earlier, latest := c.request.Input[:c.size.latestTurn], c.request.Input[c.size.latestTurn:]
	summary, err := c.summarise(ctx, earlier)
	if err != nil && (ctx.Err() != nil || asLimit(err) != nil) {
		return err
	}
	if err != nil {
		// Compacting only saves money, so it is not worth the work so far. A
		// failure that matters, such as an empty account, meets the next turn too.
		progress.Recordf(ctx, progress.Warning,
			"cannot compact the conversation, so it goes on at its full size: %v", err)
		c.size.floor = c.size.tokens
		return nil
	}
	// Reading a file again is no repeat once its text has been dropped.
	c.request.Input, c.size, c.repeats = summary, size{}, repeats{}
	c.tell(ctx, text)
	c.request.Input = append(c.request.Input, latest...)
	return nil
}

// summarise has the model write its own notes where its server cannot compact.
func (c *Conversation) summarise(ctx context.Context, earlier []llm.Item) ([]llm.Item, error) {
	if !c.fixer.model.Plain() {
		return c.fixer.model.Compact(ctx, earlier)
	}
	ask, err := c.fixer.prompts.Render("fixer-notes", nil)
	if err != nil {
		return nil, err
	}
	request := c.request
	request.Input, request.Counted = append(slices.Clone(earlier), llm.User(ask)), llm.Counted{}
	reply, err := c.fixer.model.Respond(ctx, request)
	if err != nil {
		return nil, err
	}
	if reply.Record(ctx); reply.Text == "" || len(reply.Calls) > 0 {
		return nil, errors.New("the model wrote no notes")
	}
	return []llm.Item{earlier[0], llm.User(ask), llm.Assistant(reply.Text)}, nil
}
