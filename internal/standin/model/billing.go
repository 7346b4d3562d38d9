package model

import (
	"slices"
	"strings"

	"autofixd/internal/job"
)

const (
	bytesPerToken = 4
	// cacheBlock is the number of tokens that the cache counts in.
	cacheBlock = 64
	// longContext is the size of input from which every token costs double.
	longContext = 200_000
)

// listing is a model that the server has. Its prices are in ticks for one token.
type listing struct {
	id                    string
	input, cached, output job.Money
	context               int
	efforts               []string
	// retired names are answered, and billed, as this model.
	retired []string
	// othersTools is set where kinds of tool that xAI lacks are taken.
	othersTools bool
}

func listings() []listing {
	return []listing{
		{"grok-4.7", 20000, 5000, 60000, 500_000, []string{"low", "medium", "high", "xhigh"}, nil, false},
		{"grok-4.6", 20000, 5000, 60000, 500_000, []string{"low", "medium", "high", "xhigh"}, nil, false},
		{
			"grok-4.3", 12500, 2000, 25000, 1_000_000, []string{"none", "low", "medium", "high"}, []string{
				"grok-3-mini", "grok-4-0709",
			}, false,
		},
		{"grok-4.20-0309-non-reasoning", 12500, 2000, 25000, 1_000_000, nil, nil, false},
		{Scripted, 0, 0, 0, 500_000, []string{"medium"}, nil, false},
	}
}

func findModel(name string) (listing, bool) {
	for _, model := range listings() {
		if model.id == name || slices.Contains(model.retired, name) {
			return model, true
		}
	}
	// Any of these is served at the price of Anthropic's middle family, and none is listed.
	other := listing{name, 30000, 3000, 150000, 200_000, []string{"low", "medium", "high"}, nil, true}
	return other, strings.HasPrefix(name, "claude-") || strings.HasPrefix(name, "gpt-")
}

func priceList() []object {
	var list []object
	for _, model := range listings() {
		list = append(list, object{
			"id": model.id, "object": "model", "aliases": []string{}, "long_context_threshold": longContext,
			"prompt_text_token_price": model.input, "prompt_text_token_price_long_context": 2 * model.input,
			"cached_prompt_text_token_price":              model.cached,
			"cached_prompt_text_token_price_long_context": 2 * model.cached,
			"completion_text_token_price":                 model.output,
			"completion_text_token_price_long_context":    2 * model.output,
			"capabilities": object{"reasoning_effort": model.efforts},
		})
	}
	return list
}

// tokens counts an item. Its sealed part is bookkeeping, and counts for nothing.
func tokens(item []byte, sealed string) int { return (len(item)-len(sealed))/bytesPerToken + 1 }

// bill returns a reply's usage field and what it costs, stated or not.
func bill(request Request, reply Reply, output []object) (object, job.Money) {
	written := 0
	for _, item := range output {
		sealed, _ := item["encrypted_content"].(string)
		written += tokens(marshal(item), sealed)
	}
	model := request.listing
	cost := job.Money(request.tokens-request.cachedTokens)*model.input +
		job.Money(request.cachedTokens)*model.cached + job.Money(written)*model.output
	if request.tokens >= longContext {
		cost *= 2
	}
	if reply.cost != nil {
		cost = *reply.cost
	}
	if reply.noUsage {
		return nil, cost
	}
	usage := object{
		"input_tokens": request.tokens, "input_tokens_details": object{"cached_tokens": request.cachedTokens},
		"output_tokens": written, "output_tokens_details": object{
			"reasoning_tokens": len(reply.reasoning) / bytesPerToken,
		},
		"total_tokens": request.tokens + written,
	}
	if request.Compaction {
		usage["dropped_message_count"] = len(request.Items)
	} else if !reply.noCost && !model.othersTools {
		usage["cost_in_usd_ticks"] = cost
	}
	return usage, cost
}
