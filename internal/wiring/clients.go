package wiring

import (
	"context"
	"errors"

	"autofixd/internal/config"
	"autofixd/internal/daemon/monitor"
	"autofixd/internal/fixer/acp"
	"autofixd/internal/forge"
	"autofixd/internal/forge/gitlab"
	"autofixd/internal/forge/hub"
	"autofixd/internal/forge/local"
	"autofixd/internal/frontend"
	"autofixd/internal/frontend/web"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/night"
	"autofixd/internal/night/intake"
	"autofixd/internal/night/ledger"
	"autofixd/internal/night/publish"
	"autofixd/internal/source/bugsink"
	"autofixd/internal/source/sentry"
	"autofixd/internal/state"
	"autofixd/internal/system/remote"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

// Tracker is the client for the place where a project's errors come from.
func (w Wiring) Tracker(project config.Project) (night.Tracker, error) {
	from := project.Sentry
	token, err := w.Config.Secret(from.TokenEnv)
	if err != nil {
		return nil, err
	}
	if from.Kind == config.TrackerBugsink {
		return bugsink.New(bugsink.Settings{
			URL: from.URL, Project: from.Project, Environment: from.Environment, Query: from.Query,
			Token: token, Retry: w.Retry,
		}), nil
	}
	return sentry.New(sentry.Settings{
		URL: from.URL, Org: from.Org, Project: from.Project, Environment: from.Environment, Query: from.Query,
		Token: token, Retry: w.Retry, GlitchTip: from.Kind == config.TrackerGlitchTip,
	}), nil
}

// Forge is the client for a project's forge.
func (w Wiring) Forge(project config.Project, readOnly bool) (forge.Followed, error) {
	if project.Forge == config.ForgeLocal {
		return local.New(project.ForgeDir, w.Now), nil
	}
	token, err := w.SecretIfNamed(project.TokenEnv)
	if err != nil {
		return nil, err
	}
	settings := forge.Settings{
		Repo: project.Repo, APIURL: project.ForgeURL, Token: token, Retry: w.Retry, ReadOnly: readOnly,
		Reviewers: project.Reviewers, Labels: project.Labels, NoIssues: !project.Issues,
	}
	switch project.Forge {
	case config.ForgeGitHub:
		return hub.NewGitHub(settings)
	case config.ForgeGitea:
		return hub.NewGitea(settings)
	}
	return gitlab.New(settings)
}

// Remote is a project's repository.
func (w Wiring) Remote(project config.Project, token redact.Secret) (vcs.Remote, error) {
	key, err := project.SigningKey()
	return vcs.Remote{
		URL: project.Repo, Token: token, Retry: w.Retry, Staging: project.Staging.Branch,
		Prefix: vcs.Prefix(project.BranchPrefix), Key: key,
	}, err
}

// Manners are how a project wants its commits and merge requests.
func Manners(project config.Project) publish.Manners {
	author := project.Author
	return publish.Manners{
		Author: job.Author{Name: author.Name, Email: author.Email, SignOff: author.SignOff, Trailers: project.Trailers},
		Style:  project.CommitStyle, Prefix: vcs.Prefix(project.BranchPrefix), Template: project.Template,
	}
}

type models struct {
	triage, fix, review, summary *llm.Client
	// agent is nil for the built-in fixer.
	agent *acp.Agent
}

// Model is the client for one of a project's models.
func (w Wiring) Model(project config.Project, model config.Model, retry remote.Policy) (*llm.Client, error) {
	key, err := w.SecretIfNamed(model.KeyEnv)
	return llm.New(
		llm.Model{
			Name: model.Name, URL: model.URL, Effort: model.Effort, Key: key, Prices: (*llm.Prices)(model.Prices),
			Dialect: model.Dialect,
		},
		llm.Options{Timeout: project.Limits.ModelTimeout, Retry: retry}), err
}

func (w Wiring) models(project config.Project) (models, error) {
	var failures []error
	client := func(model config.Model, retry remote.Policy) *llm.Client {
		made, err := w.Model(project, model, retry)
		if err != nil {
			failures = append(failures, err)
		}
		return made
	}
	named := project.Models
	clients := models{
		triage: client(named.Triage, w.Retry), review: client(named.Review, w.Retry),
		summary: client(named.Summary, w.Retry),
	}
	clients.agent = w.Agent(project)
	if clients.agent == nil {
		clients.fix = client(named.Fix, w.Retry.Patient())
	} else if err := CheckAgent(clients.agent).Err; err != nil && !errors.Is(err, acp.ErrLoginEnds) {
		// A login may yet be refreshed before a daemon's first run.
		failures = append(failures, err)
	}
	return clients, job.Worst(failures)
}

// Monitor reports on autofixd itself.
func (w Wiring) Monitor() (*monitor.Monitor, error) {
	dsn, err := w.Config.OptionalSecret(monitor.Variable)
	if err != nil {
		return nil, err
	}
	return monitor.New(dsn, w.Version, w.Scrubber)
}

// CurrentErrors lists the errors in a project's window, whether handled or not.
func (w Wiring) CurrentErrors(store *state.Store) frontend.Lister {
	return func(ctx context.Context, name string) ([]job.TrackedError, error) {
		project, err := w.Config.Project(name)
		if err != nil {
			return nil, err
		}
		client, err := w.Tracker(project)
		if err != nil {
			return nil, err
		}
		window, err := ledger.WindowOf(ctx, store, name, w.Now())
		if err != nil {
			return nil, err
		}
		listing, err := (&intake.Intake{Tracker: client, Scrubber: w.Scrubber}).List(ctx, window)
		return listing.Errors, err
	}
}

// PageToken is the token of the daemon's page, and where it is kept.
func (w Wiring) PageToken() (token redact.Secret, source string, err error) {
	token, err = w.ChosenPageToken()
	if err != nil || !token.Empty() {
		return token, web.TokenVariable, err
	}
	token, err = web.KeptToken(w.Config.DataDir)
	return token, web.TokenPath(w.Config.DataDir), err
}

// ChosenPageToken is empty unless the user has set one.
func (w Wiring) ChosenPageToken() (redact.Secret, error) {
	token, err := w.Config.OptionalSecret(web.TokenVariable)
	if err == nil && !token.Empty() {
		err = web.CheckToken(token)
	}
	return token, err
}
