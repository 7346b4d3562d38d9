// Package fixer is the built-in coding agent: a model, a shell and two file
// tools in a loop. It leaves its work in the workspace and judges none of it.
package fixer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"autofixd/internal/fixer/approval"
	"autofixd/internal/fixer/harness"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/prompts"
)

// Settings bound a conversation. A limit of zero is no limit.
type Settings struct {
	// Turns and Timeout are totals over all prompts of a conversation.
	Turns                   int
	Timeout, CommandTimeout time.Duration
	// CompactAt is the size in tokens past which a conversation is compacted.
	CompactAt int
	// Commands are the project's own, with its folder in a monorepo.
	Commands job.Commands
	// AskFirst makes a command that is off the allowlist wait for a person.
	AskFirst bool
	// WithoutFix may be nil, and then the model is offered no run on the old code.
	WithoutFix WithoutFix
}

// Fixer opens conversations with one model.
type Fixer struct {
	model    *llm.Client
	prompts  *prompts.Set
	settings Settings
}

// New returns a Fixer.
func New(model *llm.Client, set *prompts.Set, settings Settings) *Fixer {
	return &Fixer{model: model, prompts: set, settings: settings}
}

// Open prepares a conversation about task; it calls no model yet. The conversation
// holds nothing open, so the workspace may be moved away and back between prompts.
func (f *Fixer) Open(ctx context.Context, task job.Task, ws job.Workspace, stage harness.Stage) (*Conversation, error) {
	found, err := harness.ReadGuidance(ctx, ws.Dir, f.settings.Commands.Dir)
	if err != nil {
		return nil, err
	}
	allowlist := approval.New(ws, f.settings.Commands)
	system, err := f.prompts.Render("fixer", struct {
		Settings
		harness.Guidance
		ListSkills   bool
		Dir          string
		ProjectLines []string
	}{f.settings, found, f.model.Plain(), f.settings.Commands.Dir, allowlist.ProjectLines()})
	if err != nil {
		return nil, err
	}
	progress.Record(ctx, progress.Event{Kind: progress.Prompt, Text: system})
	read := reads{dir: ws.Dir, seen: map[string]bool{}}
	for _, note := range found.Notes {
		read.record(ctx, note.Path)
	}
	c := &Conversation{
		fixer: f, diffs: &harness.Diffs{Stage: stage}, clock: harness.NewClock(f.settings.Timeout),
		request: llm.Request{
			Input:    []llm.Item{llm.System(system)},
			Tools:    append([]llm.Tool{f.model.ShellTool(found.Skills)}, fileToolDefinitions()...),
			CacheKey: fmt.Sprintf("autofixd:%.12x", sha256.Sum256([]byte(ws.Dir+"\n"+task.Name+"\n"+task.Base.Commit))),
		},
	}
	if f.settings.WithoutFix != nil {
		c.request.Tools = append(c.request.Tools, withoutFixTool())
	}
	c.enter(ws, allowlist, read)
	return c, nil
}

// enter points the tools at a workspace.
func (c *Conversation) enter(ws job.Workspace, allowlist approval.Allowlist, read reads) {
	settings := c.fixer.settings
	c.files = fileTools{ws.Dir}
	c.shell = shellTool{
		shell: ws.Shell, timeout: settings.CommandTimeout,
		allowlist: allowlist, askFirst: settings.AskFirst, reads: read, diffs: c.diffs,
	}
}
