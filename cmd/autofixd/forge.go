package main

import (
	"autofixd/internal/config"
	"autofixd/internal/forge"
	"autofixd/internal/forge/gitlab"
	"autofixd/internal/forge/hub"
	"autofixd/internal/forge/local"
)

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
