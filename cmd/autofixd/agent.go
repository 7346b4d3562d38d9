package main

import (
	"context"
	"slices"

	"autofixd/internal/attempt"
	"autofixd/internal/config"
	"autofixd/internal/fixer/acp"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/sandbox"
	"autofixd/internal/workspace"
)

// newAgent returns a project's outside agent, or nil if it has the built-in fixer.
func (a *app) newAgent(project config.Project) *acp.Agent {
	if project.Agent.Name == "" {
		return nil
	}
	model, limits := project.Agent.Model, project.Limits
	key, noKey := a.secretIfNamed(model.KeyEnv)
	return acp.New(acp.Settings{
		Agent:   project.Agent.Name,
		Model:   llm.Model{Name: model.Name, URL: model.URL, Effort: model.Effort, Key: key, Prices: (*llm.Prices)(model.Prices)},
		Options: llm.Options{Timeout: limits.ModelTimeout, Retry: a.retry.Patient()},
		NoKey:   noKey, UseLogin: project.Agent.UseLogin,
		Turns: limits.Turns, Timeout: limits.FixTimeout, Commands: project.Commands(), AskFirst: project.AskFirst,
		Scrubber: a.scrubber, Version: currentVersion(), Getenv: a.getenv, Now: a.now,
	})
}

// agentReady is asked anew in each run, before any model is paid: a login ends,
// and a program can be removed, while the daemon lives on.
func (w workshop) agentReady() error {
	switch {
	case w.models.agent == nil:
		return nil
	case w.confinement.Mode != sandbox.ModeNone && !w.confinement.Namespaces:
		return &job.Problem{Kind: job.Misconfigured,
			Cause:  "an outside agent reaches its model over the sandbox's loopback, and there is none because this host refuses user namespaces",
			Remedy: "Allow them (in Docker, use the seccomp profile that compose.yaml names), or set agent to builtin."}
	}
	return checkAgent(w.models.agent).err
}

// admitAgent lets the sandbox run the agent, and keeps from it what it would load.
func (w workshop) admitAgent(settings *workspace.Settings) error {
	agent := w.models.agent
	if err := w.agentReady(); err != nil || agent == nil {
		return err
	}
	program, err := agent.Program()
	settings.Read, settings.Hidden = append(slices.Clone(settings.Read), acp.Readable(program)), agent.Hidden()
	return err
}

// author names who writes the fixes.
func (w workshop) author() string {
	if w.models.agent != nil {
		return w.models.agent.Author()
	}
	return w.settings.Models.Fix.Name
}

func (w workshop) openAgent(ctx context.Context, in attempt.Copy) (attempt.Conversation, error) {
	box := in.(*workspace.Copy).Box()
	return w.models.agent.Open(ctx, w.prompts, acp.Place{
		Workspace: in.Workspace(), Stage: in.Stage, Listen: box.Listen,
		Start: func(ctx context.Context, command job.Command) (acp.Process, error) {
			process, err := box.Start(ctx, command)
			if err != nil {
				return acp.Process{}, err
			}
			return acp.Process{Stdin: process.Stdin, Stdout: process.Stdout, Stderr: process.Stderr, Wait: process.Wait, Stop: process.Stop}, nil
		},
	})
}
