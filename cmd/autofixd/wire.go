package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"autofixd/internal/config"
	"autofixd/internal/job"
	"autofixd/internal/monitor"
	"autofixd/internal/night"
	"autofixd/internal/run"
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
	watcher, err := a.wireMonitor()
	if err != nil {
		return wired{}, err
	}
	talk, err := a.wireChat(store)
	if err != nil {
		return wired{}, err
	}
	tonight := &night.Night{
		Runner: a.runner(store, "autofixd status"), Concurrency: a.config.Concurrency, Announce: talk.post.Announce,
		PruneWork: func() error { return workspace.RemoveOthers(a.config.WorkDir, config.Names(a.config.Projects)) },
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
		Tracker: reader, LinkFromTracker: settings.Sentry.Note, Mapping: mapping(settings), Signals: a.signals(settings),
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
		Forge:     where, Author: job.Author(settings.Author),
		Staging: night.Staging(settings.Staging),
	}, nil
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
		Dir: filepath.Dir(a.config.Path), Env: a.environWithoutSecrets(),
		Timeout: signalTimeout, Scrubber: a.scrubber,
	}
	for _, signal := range project.Signals {
		signals.Commands = append(signals.Commands, triage.Signal(signal))
	}
	return signals
}

func (a *app) runner(store *state.Store, statusCommand string) run.Runner {
	return run.Runner{
		Store: store, Scrubber: a.scrubber, Now: a.now, Location: a.config.Location, KeepRuns: a.config.KeepRuns,
		USDPerDay: a.config.Limits.USDPerDay, Timeout: a.config.Limits.RunTimeout,
		Watch: a.printer(a.stderr).Live, StatusCommand: statusCommand,
	}
}
