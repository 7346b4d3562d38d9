package llm

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/clip"
)

// Offer is what a server says of a model for free.
type Offer struct {
	// Listed is false where the server has no list of its models.
	Listed bool
	// Prices are the configured ones, or else the server's. They may be nil.
	Prices *Prices
	// Context is in tokens, and zero if the server does not tell.
	Context int
}

// Offer asks the server for its models, which also tries the key. It calls no model.
func (c *Client) Offer(ctx context.Context) (Offer, error) {
	offer := Offer{Prices: c.model.Prices}
	// The first is xAI's, and has prices.
	for _, path := range []string{"/language-models", "/models"} {
		models, err := remote.Retry(ctx, c.options.Retry, func() ([]listedModel, error) {
			return c.modelsAt(ctx, path)
		})
		if err != nil {
			return offer, err
		}
		if model, found := c.findIn(models); found {
			offer.Listed, offer.Context = true, model.contextSize()
			if offer.Prices == nil && model.Input > 0 {
				offer.Prices = new(model.prices(0))
			}
			return offer, nil
		}
		var names []string
		for _, model := range models {
			if model.ID != "" {
				names = append(names, model.ID)
			}
		}
		if len(names) > 0 {
			return offer, &job.Problem{Kind: job.Refused,
				Cause: fmt.Sprintf("%s lists no model %q", c.model.URL, c.model.Name),
				Remedy: "Under model in the config, name one of: " + clip.Line(strings.Join(names, ", "),
					quoteLimit) + "."}
		}
	}
	return offer, nil
}

func (c *Client) findIn(models []listedModel) (listedModel, bool) {
	for _, model := range models {
		// Ollama adds a tag to a name that has none.
		if slices.Contains(append(model.Aliases, model.ID, strings.TrimSuffix(model.ID, ":latest")), c.model.Name) {
			return model, true
		}
	}
	return listedModel{}, false
}

// modelsAt returns nothing where the server has no such list.
func (c *Client) modelsAt(ctx context.Context, path string) ([]listedModel, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.model.URL+path, nil)
	if err != nil {
		return nil, err
	}
	if !c.model.Key.Empty() {
		request.Header.Set("Authorization", "Bearer "+c.model.Key.Reveal())
	}
	reply, err := remote.NewClient(priceListTimeout).Do(request)
	if err != nil {
		return nil, remote.Unreachable(service, c.model.URL, urlSetting, err)
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusMethodNotAllowed {
		return nil, nil
	}
	if err := c.checkStatus(path, reply); err != nil {
		return nil, err
	}
	body, err := remote.ReadBody(service, reply.Body, replyLimit)
	if err != nil {
		return nil, err
	}
	var list struct{ Models, Data []listedModel }
	err = decode(body, &list)
	return append(list.Models, list.Data...), err
}
