package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"autofixd/internal/config"
	"autofixd/internal/fixer/acp"
	"autofixd/internal/llm"
	"autofixd/internal/monitor"
	"autofixd/internal/night"
	"autofixd/internal/redact"
	"autofixd/internal/remote"
	"autofixd/internal/sandbox"
	"autofixd/internal/sentry"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
	"autofixd/internal/triage"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
	"autofixd/prompts"
)

const signalTimeout = time.Minute

type wired struct {
	night   *night.Night
	monitor *monitor.Monitor
	chat    chatter
}

// wire puts a night together. It fails if no project could run; short of that,
// a project's trouble is left for the summary.
func (a *app) wire(ctx context.Context, store *state.Store, projects []config.Project, readOnly bool) (wired, error) {
	set, err := prompts.Load(a.config.PromptsDir)
	if err != nil {
		return wired{}, err
	}
	dsn, err := a.config.OptionalSecret("AUTOFIXD_SENTRY_DSN")
	if err != nil {
		return wired{}, err
	}
	watcher, err := monitor.New(dsn, currentVersion(), a.scrubber)
	if err != nil {
		return wired{}, err
	}
	talk, err := a.wireChat(store)
	if err != nil {
		return wired{}, err
	}
	tonight := &night.Night{
		Store: store, Scrubber: a.scrubber, Now: a.now, Location: a.config.Location,
		USDPerDay: a.config.Limits.USDPerDay, Timeout: a.config.Limits.RunTimeout, KeepRuns: a.config.KeepRuns,
		Concurrency: a.config.Concurrency,
		PruneWork: func() error {
			var names []string
			for _, project := range a.config.Projects {
				names = append(names, project.Name)
			}
			return workspace.RemoveOthers(a.config.WorkDir, names)
		},
		Watch: a.printer(a.stderr).Live, Announce: talk.post.Announce,
		Panicked: func(value any) {
			_ = a.say(a.stderr, fmt.Sprintf("panic: %v\n%s", value, debug.Stack()))
			watcher.Panicked(value)
		},
	}
	var failures []error
	for _, settings := range projects {
		project, err := a.wireProject(ctx, settings, set, readOnly)
		if err != nil {
			project, failures = night.Project{Name: settings.Name, Unusable: err}, append(failures, err)
		}
		tonight.Projects = append(tonight.Projects, project)
	}
	if len(failures) == len(projects) {
		return wired{}, worst(failures)
	}
	return wired{tonight, watcher, talk}, nil
}

func (a *app) wireProject(ctx context.Context, settings config.Project, set *prompts.Set, readOnly bool) (night.Project, error) {
	reader, err := a.wireSentry(settings)
	if err != nil {
		return night.Project{}, err
	}
	token, err := a.secretIfNamed(settings.TokenEnv)
	if err != nil {
		return night.Project{}, err
	}
	// A missing one must show before triage is paid for.
	if _, err := a.config.Credentials(settings); err != nil {
		return night.Project{}, err
	}
	where, err := a.wireForge(settings, readOnly)
	if err != nil {
		return night.Project{}, err
	}
	models, err := a.wireModels(settings)
	if err != nil {
		return night.Project{}, err
	}
	confinement, err := sandbox.Probe(ctx, sandbox.Mode(settings.Sandbox.Mode))
	if err != nil {
		return night.Project{}, err
	}
	shop := workshop{app: a, settings: settings, prompts: set, models: models, confinement: confinement}
	return night.Project{
		Name: settings.Name, Repo: settings.Repo, ConfirmAfter: a.config.ConfirmAfter,
		Limits: night.Limits{
			FixesPerRun: settings.Limits.FixesPerRun, OpenMergeRequests: settings.Limits.OpenMergeRequests, USDPerFix: settings.Limits.USDPerFix,
		},
		Sentry: reader, NoteInSentry: settings.Sentry.Note, Mapping: mapping(settings), Signals: a.signals(settings),
		Triage: triage.Triage{Model: models.triage, Prompts: set},
		OpenMirror: func() (*vcs.Mirror, error) {
			if err := shop.agentReady(); err != nil {
				return nil, err
			}
			return vcs.OpenMirror(filepath.Join(shop.root(), workspace.MirrorFolder), a.remoteOf(settings, token))
		},
		Base: settings.Base, Prepare: shop.prepare, Model: shop.author(),
		Describer: summarize.Describer{Model: models.summary, Prompts: set},
		Writer:    summarize.Writer{Scrubber: a.scrubber, SkipCI: settings.SkipCI},
		Forge:     where, AuthorName: settings.Author.Name, AuthorEmail: settings.Author.Email,
		Staging: night.Staging(settings.Staging),
	}, nil
}

func (a *app) remoteOf(settings config.Project, token redact.Secret) vcs.Remote {
	return vcs.Remote{URL: settings.Repo, Token: token, Retry: a.retry, Staging: settings.Staging.Branch}
}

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

func (a *app) secretIfNamed(variable string) (redact.Secret, error) {
	if variable == "" {
		return redact.Secret{}, nil
	}
	return a.config.Secret(variable)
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

func mapping(project config.Project) sentry.Mapping {
	mapping := sentry.Mapping{Dir: project.Dir}
	for _, from := range slices.Sorted(maps.Keys(project.PathMap)) {
		mapping.PathMap = append(mapping.PathMap, sentry.Prefix{From: from, To: project.PathMap[from]})
	}
	return mapping
}

func (a *app) signals(project config.Project) triage.Signals {
	signals := triage.Signals{
		Dir: filepath.Dir(a.config.Path), Env: slices.DeleteFunc(slices.Clone(a.environ), a.scrubber.Holds),
		Timeout: signalTimeout, Scrubber: a.scrubber,
	}
	for _, signal := range project.Signals {
		signals.Commands = append(signals.Commands, triage.Signal(signal))
	}
	return signals
}
