package fixer

import (
	"context"
	"errors"
	"fmt"

	"autofixd/internal/llm"
)

// roomToWork is the fewest tokens, beyond the task, in which a file can be read and edited.
const roomToWork = 3000

// checkRoom fails before the first call if the server says that its context cannot hold the task.
func (c *Conversation) checkRoom(ctx context.Context) error {
	if c.turns > 0 {
		return nil
	}
	most, needed := c.fixer.model.ContextSize(ctx), c.request.Tokens()+roomToWork
	if most == 0 || most >= needed {
		return nil
	}
	return llm.TooSmall(fmt.Sprintf("it has %d tokens, and this fix needs at least %d", most, needed))
}

// blameSize tells a context that no fix fits into from a conversation that has grown too long.
// An error must not count as handled for the first.
func (c *Conversation) blameSize(ctx context.Context, err error) error {
	if !errors.Is(err, llm.ErrContextFull) || !c.fixer.model.Plain() || c.request.Tokens() >= llm.LeastContext {
		return err
	}
	if c.hasChanged(ctx) {
		return err
	}
	return llm.TooSmall(llm.WhyFull(err))
}

func (c *Conversation) hasChanged(ctx context.Context) bool {
	change, unstaged := c.diffs.Stage.Quietly(ctx)
	return unstaged != nil || !change.Empty()
}
