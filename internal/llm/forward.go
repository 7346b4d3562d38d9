package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/system/remote"
)

// Forward sends a request that another program wrote, and hands a successful
// reply to read. If header has an X-Api-Key, the key goes there. The caller
// counts the reply, with Count.
func (c *Client) Forward(
	ctx context.Context, path string, header http.Header, payload []byte, read func(*http.Response) error,
) error {
	defer progress.Begin(ctx, "waiting for the model")()
	header = header.Clone()
	switch key := c.model.Key.Reveal(); {
	case header.Get("X-Api-Key") != "":
		header.Set("X-Api-Key", key)
	case key != "":
		header.Set("Authorization", "Bearer "+key)
	}
	// Kept from Retry: what read has passed on cannot be taken back.
	var unread error
	_, err := remote.Retry(ctx, c.options.Retry, func() (struct{}, error) {
		if err := CheckBudget(ctx); err != nil {
			return struct{}{}, err
		}
		ctx, cancel := context.WithTimeoutCause(ctx, c.options.Timeout,
			c.tooSlow("did not finish its reply within", c.options.Timeout))
		defer cancel()
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.model.URL+path, bytes.NewReader(payload))
		if err != nil {
			return struct{}{}, err
		}
		request.Header = header
		reply, err := c.http.Do(request)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) && err != nil {
			// A reply that is not streamed begins only when the work is done, and billed.
			unread = c.accountForLoss(context.WithoutCancel(ctx), len(payload))
			if unread != nil {
				return struct{}{}, nil
			}
			return struct{}{}, context.Cause(ctx)
		}
		if err != nil {
			return struct{}{}, remote.Unreachable(service, c.model.URL, urlSetting, err)
		}
		defer reply.Body.Close()
		err = c.checkStatus(path, reply)
		if err == nil {
			unread = read(reply)
		}
		return struct{}{}, err
	})
	return cmp.Or(c.blame(ctx, err), unread)
}

// WithoutKey returns a piece of a reply with the key taken out.
func (c *Client) WithoutKey(piece []byte) []byte {
	if c.model.Key.Placeholder() {
		return piece
	}
	return bytes.ReplaceAll(piece, []byte(c.model.Key.Reveal()), fmt.Append(nil, c.model.Key))
}

// Count prices a forwarded call, charges it, records it and returns its cost. final
// is the JSON object that ended its reply, and nil for a reply that broke off.
func (c *Client) Count(ctx context.Context, final []byte, requestBytes int) (job.Money, error) {
	var ended struct {
		Model  string
		Output []Item
		Usage  *reportedUsage
	}
	if json.Unmarshal(final, &ended) != nil {
		return 0, c.accountForLoss(context.WithoutCancel(ctx), requestBytes)
	}
	usage, err := c.account(ctx, &response{Model: ended.Model, Output: ended.Output, Usage: ended.Usage}, requestBytes)
	return usage.Cost, err
}

// ChargeReported charges and records a cost for which there is only an agent's word.
func (c *Client) ChargeReported(ctx context.Context, cost job.Money) error {
	usage := job.Usage{Model: c.model.Name, Cost: cost}
	progress.Record(ctx, progress.Event{
		Kind: progress.Usage, Usage: &usage, Text: fmt.Sprintf("%s: %s, as the agent reports", usage.Model, cost),
	})
	return charge(context.WithoutCancel(ctx), usage)
}
