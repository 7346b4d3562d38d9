// Package fixer is the built-in coding agent: a model, a shell and two file
// tools in a loop. It leaves its work in the workspace and judges none of it.
package fixer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/prompts"
)

// Settings bound a conversation. A limit of zero is no limit.
type Settings struct {
	// Turns and Timeout are totals over all prompts of a conversation.
	Turns                   int
	Timeout, CommandTimeout time.Duration
	// CompactAt is the size in tokens past which a conversation is compacted.
	CompactAt int
	// Dir is the project's folder in a monorepo.
	Dir string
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

// Open prepares a conversation about task; it calls no model yet. changed lists
// the files that differ from the base. The conversation holds nothing open, so
// the workspace may be moved away and back between prompts.
func (f *Fixer) Open(ctx context.Context, task job.Task, ws job.Workspace, changed func(context.Context) ([]string, error)) (*Conversation, error) {
	found, err := readGuidance(ctx, ws.Dir, f.settings.Dir)
	if err != nil {
		return nil, err
	}
	system, err := f.prompts.Render("fixer", struct {
		Settings
		guidance
	}{f.settings, found})
	if err != nil {
		return nil, err
	}
	job.Record(ctx, job.Event{Kind: job.EventPrompt, Text: system})
	return &Conversation{
		fixer: f, changed: changed,
		shell: shellTool{ws.Shell, f.settings.CommandTimeout},
		files: fileTools{ws.Dir},
		request: llm.Request{
			Input:    []llm.Item{llm.System(system)},
			Tools:    append([]llm.Tool{llm.ShellTool(found.Skills)}, fileToolDefinitions()...),
			CacheKey: fmt.Sprintf("autofixd:%.12x", sha256.Sum256([]byte(ws.Dir+"\n"+task.Name+"\n"+task.Base.Commit))),
		},
	}, nil
}
