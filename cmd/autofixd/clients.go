package main

import (
	"errors"

	"autofixd/internal/config"
	"autofixd/internal/fixer/acp"
	"autofixd/internal/forge"
	"autofixd/internal/forge/gitlab"
	"autofixd/internal/forge/hub"
	"autofixd/internal/forge/local"
	"autofixd/internal/llm"
	"autofixd/internal/monitor"
	"autofixd/internal/redact"
	"autofixd/internal/remote"
	"autofixd/internal/sentry"
	"autofixd/internal/vcs"
)

func (a *app) wireSentry(project config.Project) (*sentry.Client, error) {
	from := project.Sentry
	token, err := a.config.Secret(from.TokenEnv)
	if err != nil {
		return nil, err
	}
	return sentry.New(sentry.Settings{
		URL: from.URL, Org: from.Org, Project: from.Project, Environment: from.Environment, Query: from.Query, Token: token, Retry: a.retry,
		GlitchTip: from.GlitchTip,
	}), nil
}

func (a *app) wireForge(project config.Project, readOnly bool) (forge.Forge, error) {
	if project.Forge == config.ForgeLocal {
		return local.New(project.ForgeDir, a.now), nil
	}
	token, err := a.secretIfNamed(project.TokenEnv)
	if err != nil {
		return nil, err
	}
	settings := forge.Settings{
		Repo: project.Repo, APIURL: project.ForgeURL, Token: token, Retry: a.retry, ReadOnly: readOnly,
		Reviewers: project.Reviewers, Labels: project.Labels,
	}
	switch project.Forge {
	case config.ForgeGitHub:
		return hub.NewGitHub(settings)
	case config.ForgeGitea:
		return hub.NewGitea(settings)
	}
	return gitlab.New(settings)
}

func (a *app) remoteOf(settings config.Project, token redact.Secret) vcs.Remote {
	return vcs.Remote{URL: settings.Repo, Token: token, Retry: a.retry, Staging: settings.Staging.Branch}
}

type models struct {
	triage, fix, review, summary *llm.Client
	// agent is nil for the built-in fixer.
	agent *acp.Agent
}

func (a *app) wireModels(project config.Project) (models, error) {
	var failures []error
	client := func(model config.Model, retry remote.Policy) *llm.Client {
		key, err := a.secretIfNamed(model.KeyEnv)
		if err != nil {
			failures = append(failures, err)
		}
		return llm.New(
			llm.Model{Name: model.Name, URL: model.URL, Effort: model.Effort, Key: key, Prices: (*llm.Prices)(model.Prices), Plain: model.Plain},
			llm.Options{Timeout: project.Limits.ModelTimeout, Retry: retry})
	}
	named := project.Models
	clients := models{triage: client(named.Triage, a.retry), review: client(named.Review, a.retry), summary: client(named.Summary, a.retry)}
	if clients.agent = a.newAgent(project); clients.agent == nil {
		clients.fix = client(named.Fix, a.retry.Patient())
	} else if err := checkAgent(clients.agent).err; err != nil && !errors.Is(err, acp.ErrLoginEnds) {
		// A login may yet be refreshed before a daemon's first run.
		failures = append(failures, err)
	}
	return clients, worst(failures)
}

func (a *app) wireMonitor() (*monitor.Monitor, error) {
	dsn, err := a.config.OptionalSecret("AUTOFIXD_SENTRY_DSN")
	if err != nil {
		return nil, err
	}
	return monitor.New(dsn, currentVersion(), a.scrubber)
}

func (a *app) secretIfNamed(variable string) (redact.Secret, error) {
	if variable == "" {
		return redact.Secret{}, nil
	}
	return a.config.Secret(variable)
}
