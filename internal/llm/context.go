package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"autofixd/internal/job"
	"autofixd/internal/text/clip"
)

// LeastContext is the fewest tokens in which an ordinary fix can be made.
const LeastContext = 16_000

// ErrContextFull is in the chain of the error for an input that the model cannot hold.
var ErrContextFull = errors.New("the input is larger than the model's context")

// ContextSize is the model's in tokens, or zero where a plain server does not tell. xAI's are all large.
func (c *Client) ContextSize(ctx context.Context) int {
	if !c.Plain() {
		return 0
	}
	c.sizeOnce.Do(func() {
		models, _ := c.modelsAt(ctx, "/models") // the first call will say what is wrong
		if model, found := c.findIn(models); found {
			c.size = model.contextSize()
		}
	})
	return c.size
}

// Tokens estimates the size of a request.
func (r Request) Tokens() (count int) {
	for _, part := range append(r.Input[:len(r.Input):len(r.Input)], r.Tools...) {
		count += len(part) / BytesPerToken
	}
	return count
}

// TooSmall is the problem of a model whose context cannot hold a task. It is no error's own fault.
func TooSmall(why string) error {
	return &job.Problem{Kind: job.Refused,
		Cause: "the model's context is too small for the task: " + clip.Line(why, complaintLimit),
		Remedy: "Give it 32,000 tokens or more, as with OLLAMA_CONTEXT_LENGTH or llama-server's --ctx-size, " +
			"or use another model."}
}

// WhyFull is the cause of an error that has ErrContextFull in its chain.
func WhyFull(err error) string {
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		return problem.Cause
	}
	return err.Error()
}

// Counted says that a server has counted so many tokens in the first items of an input.
type Counted struct{ Items, Tokens int }

// checkWhole notices a server that drops input without a word, as Ollama does.
func (c *Client) checkWhole(body requestBody, reported *reportedUsage) error {
	if !c.Plain() || reported == nil || reported.InputTokens == 0 {
		return nil
	}
	least := body.counted.Tokens + words(body.Input[body.counted.Items:])
	// A tenth is for what a server's template leaves out.
	if int(reported.InputTokens) >= least*9/10 {
		return nil
	}
	return &job.Problem{Err: ErrContextFull, Remedy: "Give the model a larger context, or lower limits.compact_at.",
		Cause: fmt.Sprintf("the server of %s has dropped input: it read %d tokens of at least %d", c.model.Name,
			reported.InputTokens, least)}
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// words is never more than the tokens, whatever the model's vocabulary.
func words(items []Item) (count int) {
	for _, raw := range items {
		var item plainItem
		if json.Unmarshal(raw, &item) == nil && item.Type != "reasoning" {
			count += len(word.FindAllStringIndex(item.text()+" "+item.Output, -1))
		}
	}
	return count
}
