package llm

import (
	"context"
	"encoding/json"
	"errors"
)

const (
	responsesPath = "/responses"
	compactPath   = "/responses/compact"
)

// Request is one turn of a conversation with tools.
type Request struct {
	// Input is the whole conversation: the server stores nothing.
	Input []Item
	Tools []Tool
	// CacheKey routes a conversation's turns to the server that has its start cached.
	CacheKey string
	// Counted may be zero. With it, less input has to be dropped before that shows.
	Counted Counted
	// format is set in a request that Pose made.
	format schemaFormat
}

// Respond streams one turn and returns it once it has ended, so that a broken
// stream can be tried again before any of its calls has run.
func (c *Client) Respond(ctx context.Context, request Request) (Reply, error) {
	return c.call(ctx, responsesPath, c.bodyOf(request))
}

// bodyOf streams all but a question, whose turns are short.
func (c *Client) bodyOf(request Request) requestBody {
	body := c.newBody(request.Input)
	body.Tools, body.CacheKey, body.Text.Format = request.Tools, request.CacheKey, request.format
	body.Stream, body.counted = request.format.Type == "", request.Counted
	return body
}

// Compact returns a few items that stand in for input, which must not end
// between a call and its output.
func (c *Client) Compact(ctx context.Context, input []Item) ([]Item, error) {
	reply, err := c.call(ctx, compactPath, requestBody{Model: c.model.Name, Input: input})
	if err == nil && len(reply.Items) == 0 {
		err = garbled(errors.New("the compaction is empty"))
	}
	return reply.Items, err
}

type requestBody struct {
	Model      string     `json:"model"`
	Stream     bool       `json:"stream,omitempty"`
	Store      *bool      `json:"store,omitempty"`
	Include    []string   `json:"include,omitempty"`
	Reasoning  reasoning  `json:"reasoning,omitzero"`
	CacheKey   string     `json:"prompt_cache_key,omitempty"`
	Text       textConfig `json:"text,omitzero"`
	Tools      []Tool     `json:"tools,omitempty"`
	ToolChoice string     `json:"tool_choice,omitempty"`
	Input      []Item     `json:"input"`

	counted Counted
}

type reasoning struct {
	Effort string `json:"effort"`
}

type textConfig struct {
	Format schemaFormat `json:"format"`
}

type schemaFormat struct {
	Type   string          `json:"type,omitempty"`
	Name   string          `json:"name"`
	Strict bool            `json:"strict"`
	Schema json.RawMessage `json:"schema"`
}

// newBody turns storing off: xAI would keep the user's code for 30 days. The
// model's reasoning then travels with the conversation, encrypted.
func (c *Client) newBody(input []Item) requestBody {
	return requestBody{
		Model: c.model.Name, Input: input, Reasoning: reasoning{c.model.Effort},
		Store: new(false), Include: []string{"reasoning.encrypted_content"},
	}
}
