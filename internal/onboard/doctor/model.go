package doctor

import (
	"context"
	"fmt"

	"autofixd/internal/config"
	"autofixd/internal/llm"
)

// Model looks for a model in its server's list. capped says whether a dollar limit needs its prices.
func (s Sheet) Model(ctx context.Context, client *llm.Client, model config.Model, capped bool) {
	offer, err := client.Offer(ctx)
	if s.Failed("model", err) {
		return
	}
	if !offer.Listed {
		s.Warn("model",
			fmt.Sprintf("%s has no list of models, so %s and the key cannot be tried for free", model.URL, model.Name),
			"Check that model.url is the API's base, which usually ends in /v1. "+
				"`autofixd run --dry-run` makes real calls.")
	}
	if offer.Context > 0 && offer.Context < llm.LeastContext {
		s.WarnInSentences("model", llm.TooSmall(fmt.Sprintf("%s has %d tokens", model.Name, offer.Context)).Error())
	}
	switch prices := offer.Prices; {
	case prices != nil:
		s.OK("model", fmt.Sprintf("%s costs $%.2f in and $%.2f out for a million tokens", model.Name, prices.Input,
			prices.Output))
	case capped:
		s.Warn("model", model.Name+" has no known price, so a run stops unless its replies state their cost",
			"Give that model `prices: {input: 2, output: 6}` in the config, "+
				"with its own prices in US dollars for a million tokens.")
	case offer.Listed:
		s.OK("model", model.Name+" is listed; it has no known price, and no dollar limit needs one")
	}
}
