package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/remote"
)

const (
	// BytesPerToken is a rough measure, for text that no server has counted.
	BytesPerToken = 4

	priceListTimeout = 20 * time.Second
)

// Prices are in US dollars for a million tokens. A CachedInput of zero means
// that cached tokens cost as much as others.
type Prices struct {
	Input, CachedInput, Output float64
}

// cost is of a call that has put some of its input into Anthropic's cache, or none.
func (p Prices) cost(usage job.Usage, cacheWrites int) job.Money {
	return job.Dollars((float64(cacheWrites)*p.Input*cacheWriteExtra +
		float64(usage.InputTokens-usage.CachedTokens)*p.Input +
		float64(usage.CachedTokens)*cmp.Or(p.CachedInput, p.Input) +
		float64(usage.OutputTokens)*p.Output) / 1e6)
}

// reportedUsage has unsigned counts so that no reply can pay money back.
type reportedUsage struct {
	InputTokens  uint32 `json:"input_tokens"`
	OutputTokens uint32 `json:"output_tokens"`
	InputDetails struct {
		CachedTokens uint32 `json:"cached_tokens"`
	} `json:"input_tokens_details"`
	Cost *job.Money `json:"cost_in_usd_ticks"`
	// Dollars is how OpenRouter states the cost.
	Dollars *float64 `json:"cost"`
	// Anthropic counts these apart from the other input.
	CacheReads  uint32 `json:"cache_read_input_tokens"`
	CacheWrites uint32 `json:"cache_creation_input_tokens"`
}

// UnmarshalJSON reads the usage of any of the three APIs as that of the Responses API.
func (u *reportedUsage) UnmarshalJSON(data []byte) error {
	type fields reportedUsage
	var chat struct {
		Prompt        uint32 `json:"prompt_tokens"`
		Completion    uint32 `json:"completion_tokens"`
		Total         uint32 `json:"total_tokens"`
		PromptDetails struct {
			CachedTokens uint32 `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	if err := errors.Join(json.Unmarshal(data, (*fields)(u)), json.Unmarshal(data, &chat)); err != nil {
		return err
	}
	if chat.Prompt == 0 {
		u.InputTokens += u.CacheReads + u.CacheWrites
		u.InputDetails.CachedTokens += u.CacheReads
		return nil
	}
	// xAI leaves reasoning out of completion_tokens, but not out of the total.
	u.InputTokens, u.OutputTokens = chat.Prompt, max(chat.Completion, max(chat.Total, chat.Prompt)-chat.Prompt)
	u.InputDetails.CachedTokens = chat.PromptDetails.CachedTokens
	return nil
}

func (u *reportedUsage) cost() *job.Money {
	if u.Cost == nil && u.Dollars != nil {
		return new(job.Dollars(*u.Dollars))
	}
	return u.Cost
}

// account prices a reply, charges it and records it. The money is spent, so it
// does that even when ctx has ended.
func (c *Client) account(ctx context.Context, answer *response, requestBytes int) (job.Usage, error) {
	ctx = context.WithoutCancel(ctx)
	reported := answer.Usage
	if reported == nil {
		reported = &reportedUsage{
			InputTokens:  uint32(requestBytes / BytesPerToken),
			OutputTokens: uint32(len(encode(answer.Output)) / BytesPerToken),
		}
	}
	usage := job.Usage{
		Model:        cmp.Or(answer.Model, c.model.Name),
		InputTokens:  int(reported.InputTokens),
		CachedTokens: int(min(reported.InputDetails.CachedTokens, reported.InputTokens)),
		OutputTokens: int(reported.OutputTokens),
	}
	var unpriced error
	usage.Cost, unpriced = c.price(ctx, usage, reported)

	cost := usage.Cost.String()
	if unpriced != nil {
		cost = "cost unknown"
	}
	progress.Record(ctx, progress.Event{Kind: progress.Usage, Usage: &usage,
		Text: fmt.Sprintf("%s: %d tokens in (%d cached), %d out, %s",
			usage.Model, usage.InputTokens, usage.CachedTokens, usage.OutputTokens, cost)})
	if err := charge(ctx, usage); err != nil {
		return usage, err
	}
	if capped := slices.IndexFunc(budgets(ctx), Budget.capped); unpriced != nil && capped >= 0 {
		return usage, c.unknownPrices(budgets(ctx)[capped], unpriced)
	}
	return usage, nil
}

// unserved is a request that the server refused, or never got.
type unserved struct{ error }

func (u unserved) Unwrap() error { return u.error }

func mayBeBilled(err error) bool {
	_, refused := errors.AsType[unserved](err)
	return !refused && job.KindOf(err) == job.Transient
}

// accountForLoss charges the input of a call that broke off or timed out. The
// server may bill it, and its retries would otherwise pass every cap unseen.
func (c *Client) accountForLoss(ctx context.Context, requestBytes int) error {
	usage := job.Usage{Model: c.model.Name, InputTokens: requestBytes / BytesPerToken}
	cost, unpriced := c.price(ctx, usage, &reportedUsage{})
	if unpriced != nil {
		// Whether that is an error shows in the next whole reply, which may state its cost.
		return nil
	}
	usage.Cost = cost
	progress.Record(ctx, progress.Event{Kind: progress.Usage, Usage: &usage, Text: fmt.Sprintf(
		"%s: no whole reply, counted as about %d tokens in, %s", usage.Model, usage.InputTokens, cost)})
	return charge(ctx, usage)
}

func (c *Client) price(ctx context.Context, usage job.Usage, reported *reportedUsage) (job.Money, error) {
	if stated := reported.cost(); stated != nil && *stated >= 0 {
		return *stated, nil
	}
	if prices, known := c.pricesOf(usage); known {
		return prices.cost(usage, int(reported.CacheWrites)), nil
	}
	models, err := c.listedModels(ctx)
	if err != nil {
		return 0, err
	}
	// A retired name is answered, and billed, by its successor.
	for _, name := range []string{usage.Model, c.model.Name} {
		for _, model := range models {
			if (model.ID == name || slices.Contains(model.Aliases, name)) && model.Input > 0 {
				return model.prices(usage.InputTokens).cost(usage, 0), nil
			}
		}
	}
	return 0, errors.New("the model is not listed")
}

func (c *Client) unknownPrices(budget Budget, why error) error {
	problem := &job.Problem{Kind: job.Misconfigured,
		Cause: fmt.Sprintf("%s cannot be kept: the reply of %s states no cost, and the server lists no price for it",
			budget.Setting, c.model.Name),
		Remedy: "Give that model `prices: {input: 2, cached_input: 0.5, output: 6}` in the config, " +
			"with its own prices in US dollars for a million tokens."}
	if outage, ok := errors.AsType[*job.Problem](why); ok && outage.Kind == job.Transient {
		problem.Kind = job.Transient
		problem.Cause += " just now: " + outage.Cause
	}
	return problem
}

// priceList remembers the server's list, or that it has none.
type priceList struct {
	sync.Mutex
	fetched bool
	models  []listedModel
}

// listedModel has prices in ticks for one token.
type listedModel struct {
	ID         string
	Aliases    []string
	Input      job.Money `json:"prompt_text_token_price"`
	Cached     job.Money `json:"cached_prompt_text_token_price"`
	Output     job.Money `json:"completion_text_token_price"`
	LongFrom   int       `json:"long_context_threshold"`
	LongInput  job.Money `json:"prompt_text_token_price_long_context"`
	LongCached job.Money `json:"cached_prompt_text_token_price_long_context"`
	LongOutput job.Money `json:"completion_text_token_price_long_context"`
	// These are the size of the context, as OpenRouter, vLLM and llama.cpp give it.
	ContextLength int `json:"context_length"`
	MaxModelLen   int `json:"max_model_len"`
	Meta          struct {
		Context int `json:"n_ctx"`
	}
}

func (m listedModel) contextSize() int { return cmp.Or(m.ContextLength, m.MaxModelLen, m.Meta.Context) }

func (m listedModel) prices(inputTokens int) Prices {
	perMillion := func(ordinary, long job.Money) float64 {
		if m.LongFrom > 0 && inputTokens >= m.LongFrom && long > 0 {
			return (long * 1e6).USD()
		}
		return (ordinary * 1e6).USD()
	}
	return Prices{
		perMillion(m.Input, m.LongInput), perMillion(m.Cached, m.LongCached), perMillion(m.Output, m.LongOutput),
	}
}

// listedModels fails only for a passing reason, which is not remembered.
func (c *Client) listedModels(ctx context.Context) ([]listedModel, error) {
	c.list.Lock()
	defer c.list.Unlock()
	if c.list.fetched {
		return c.list.models, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, priceListTimeout,
		c.tooSlow("has not had its prices listed within", priceListTimeout))
	defer cancel()
	models, err := remote.Retry(ctx, c.options.Retry, func() ([]listedModel, error) {
		var list struct{ Models []listedModel }
		err := c.exchangeJSON(ctx, http.MethodGet, "/language-models", nil, &list)
		return list.Models, err
	})
	if job.KindOf(err) == job.Transient {
		return nil, err
	}
	c.list.fetched, c.list.models = true, models
	return models, nil
}
