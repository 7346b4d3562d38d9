package acp

import (
	"context"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

const (
	outputLimit  = 16 << 10
	messageLimit = 64 << 10
)

// round turns what the agent says in answer to one prompt into events.
type round struct {
	ctx          context.Context
	conversation *Conversation

	mu    sync.Mutex
	ended bool
	// text gathers the pieces of a message or a thought, and is nil between them.
	text     *clip.Buffer
	textKind progress.Kind
	calls    map[sdk.ToolCallId]*toolCall
	account  string
	// concluded means that the agent has spoken since it last used a tool.
	concluded bool
	// refused names the tool that was refused last, and why. wentOn means that
	// the agent has spoken since.
	refused string
	wentOn  bool
}

func (c *Conversation) newRound(ctx context.Context) *round {
	return &round{ctx: ctx, conversation: c, calls: map[sdk.ToolCallId]*toolCall{}}
}

func (r *round) update(update sdk.SessionUpdate) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.ended:
	case update.AgentMessageChunk != nil:
		r.gather(progress.Message, update.AgentMessageChunk.Content)
	case update.AgentThoughtChunk != nil:
		r.gather(progress.Reasoning, update.AgentThoughtChunk.Content)
	case update.Plan != nil:
		r.record(progress.Info, describePlan(update.Plan.Entries))
	case update.ToolCall != nil:
		r.follow(r.merge(firstUpdate(update.ToolCall)))
	case update.ToolCallUpdate != nil:
		r.follow(r.merge(laterUpdate(update.ToolCallUpdate)))
	}
}

func (r *round) gather(kind progress.Kind, piece sdk.ContentBlock) {
	if piece.Text == nil {
		return
	}
	if r.text == nil || kind != r.textKind {
		r.flush()
		r.text, r.textKind = clip.NewBuffer(messageLimit), kind
	}
	_, _ = r.text.Write([]byte(piece.Text.Text))
}

func (r *round) flush() {
	if r.text == nil {
		return
	}
	text := strings.TrimSpace(r.text.String())
	r.text = nil
	if text == "" {
		return
	}
	if r.textKind == progress.Message {
		r.account, r.wentOn, r.concluded = text, true, true
	}
	progress.Record(r.ctx, progress.Event{Kind: r.textKind, Text: text})
}

func (r *round) record(kind progress.Kind, text string) {
	r.flush()
	progress.Record(r.ctx, progress.Event{Kind: kind, Text: text})
}

func (r *round) merge(update sdk.ToolCallUpdate) *toolCall {
	r.flush()
	call := r.calls[update.ToolCallId]
	if call == nil {
		r.concluded = false
		call = new(toolCall)
		r.calls[update.ToolCallId] = call
	}
	call.merge(update)
	return call
}

// follow records a call's start and its end, once each.
func (r *round) follow(call *toolCall) {
	failed := call.status == sdk.ToolCallStatusFailed
	over := failed || call.status == sdk.ToolCallStatusCompleted
	if call.recorded {
		return
	}
	if over || call.status == sdk.ToolCallStatusInProgress && call.command() != "" {
		r.announce(call)
	}
	if !over {
		return
	}
	dir := r.conversation.place.Dir
	switch {
	case call.writes():
		r.record(progress.Edit, call.describeEdit(dir))
	case call.reads() && !failed:
		for _, name := range call.pathsIn(dir) {
			r.record(progress.Read, name)
		}
	default:
		r.record(progress.Output, call.output())
	}
	if !call.reads() {
		r.conversation.diffs.Touch()
		// No waiting here: the protocol's library drops an agent whose messages pile up.
		r.conversation.diffs.ShowIfDue(r.ctx)
	}
	*call = toolCall{recorded: true}
}

func (r *round) announce(call *toolCall) {
	quiet := call.writes() || call.reads() && call.status != sdk.ToolCallStatusFailed
	if !call.announced && !quiet {
		call.announced = true
		r.record(progress.Command, call.label())
	}
}

// end records what is left. Whatever the agent sends afterwards is dropped.
func (r *round) end() (account, refused string, wentOn, concluded bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.flush()
	r.ended = true
	return r.account, r.refused, r.wentOn, r.concluded
}

func describePlan(entries []sdk.PlanEntry) string {
	lines := []string{"The plan:"}
	for _, entry := range entries {
		lines = append(lines,
			fmt.Sprintf("- %s (%s)", clip.Line(entry.Content, 300), strings.ReplaceAll(string(entry.Status), "_", " ")))
	}
	return clip.Middle(strings.Join(lines, "\n"), outputLimit)
}
