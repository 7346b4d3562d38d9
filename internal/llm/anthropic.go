package llm

import (
	"cmp"
	"strings"

	"autofixd/internal/job"
)

// cacheWriteExtra is what Anthropic adds to the price of a token that it caches for five minutes.
const cacheWriteExtra = 0.25

// anthropicPrices stand in for the configured ones, since Anthropic neither states a cost nor lists
// prices. A family that is not known here counts as the dearest that there has been.
func anthropicPrices(model string) (_ Prices, isAnthropics bool) {
	input := 15.0
	switch {
	case strings.Contains(model, "haiku"):
		input = 1
	case strings.Contains(model, "sonnet"):
		input = 3
	case strings.Contains(model, "opus") && !strings.Contains(model, "opus-4-1") && !strings.Contains(model, "opus-4-2"):
		input = 5
	}
	return Prices{Input: input, CachedInput: input / 10, Output: 5 * input}, strings.Contains(model, "claude-")
}

// pricesOf returns those that need no list, if there are any.
func (c *Client) pricesOf(usage job.Usage) (Prices, bool) {
	if c.model.Prices != nil {
		return *c.model.Prices, true
	}
	return anthropicPrices(cmp.Or(usage.Model, c.model.Name))
}
