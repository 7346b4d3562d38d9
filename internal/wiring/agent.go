package wiring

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

// Agent returns a project's outside agent, or nil if it has the built-in fixer.
func (w Wiring) Agent(project config.Project) *acp.Agent {
	if project.Agent.Name == "" {
		return nil
	}
	model, limits := project.Agent.Model, project.Limits
	key, noKey := w.SecretIfNamed(model.KeyEnv)
	return acp.New(acp.Settings{
		Agent: project.Agent.Name,
		Model: llm.Model{
			Name: model.Name, URL: model.URL, Effort: model.Effort, Key: key, Prices: (*llm.Prices)(model.Prices),
			Dialect: model.Dialect,
		},
		Options: llm.Options{Timeout: limits.ModelTimeout, Retry: w.Retry.Patient()},
		NoKey:   noKey, UseLogin: project.Agent.UseLogin,
		Turns: limits.Turns, Timeout: limits.FixTimeout, Commands: project.Commands(), AskFirst: project.AskFirst,
		Scrubber: w.Scrubber, Version: w.Version, Getenv: w.Getenv, Now: w.Now,
	})
}

// AgentReady is asked anew in each run, before any model is paid: a login ends,
// and a program can be removed, while the daemon lives on. agent may be nil.
func AgentReady(agent *acp.Agent, confinement sandbox.Confinement) error {
	switch {
	case agent == nil:
		return nil
	case confinement.Mode != sandbox.ModeNone && !confinement.Namespaces:
		return job.Misconfiguration(
			"an outside agent reaches its model over the sandbox's loopback, "+
				"and there is none because this host refuses user namespaces",
			"Allow them (in Docker, use the seccomp profile that compose.yaml names), or set agent to builtin.")
	}
	return CheckAgent(agent).Err
}

// admitAgent lets the sandbox run the agent, and keeps from it what it would load.
func (b Attempts) admitAgent(settings *workspace.Settings) error {
	agent := b.models.agent
	if err := AgentReady(agent, b.confinement); err != nil || agent == nil {
		return err
	}
	program, err := agent.Program()
	settings.Read, settings.Hidden = append(slices.Clone(settings.Read), acp.Readable(program)), agent.Hidden()
	return err
}

// author names who writes the fixes.
func (b Attempts) author() string {
	if b.models.agent != nil {
		return b.models.agent.Author()
	}
	return b.settings.Models.Fix.Name
}

func (b Attempts) openAgent(ctx context.Context, in attempt.Copy) (attempt.Conversation, error) {
	box := in.(*workspace.Copy).Box()
	return b.models.agent.Open(ctx, b.prompts, acp.Place{
		Workspace: in.Workspace(), Stage: in.Stage, Listen: box.Listen,
		Start: func(ctx context.Context, command job.Command) (acp.Process, error) {
			process, err := box.Start(ctx, command)
			if err != nil {
				return acp.Process{}, err
			}
			return acp.Process{
				Stdin: process.Stdin, Stdout: process.Stdout, Stderr: process.Stderr, Wait: process.Wait,
				Stop: process.Stop,
			}, nil
		},
	})
}
