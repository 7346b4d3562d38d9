package wiring

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"autofixd/internal/config"
	"autofixd/internal/daemon/monitor"
	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/run/progress"
	"autofixd/internal/sandbox"
	"autofixd/internal/source/frames"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
	"autofixd/internal/triage"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
	"autofixd/prompts"
)

const signalTimeout = time.Minute

// Console is where a night shows itself.
type Console struct {
	Watch progress.Recorder
	// Summary is given that of each run which the daemon starts, and Panic a panic with its stack.
	Summary, Panic func(text string)
}

// Wired is a night with all that reports on it.
type Wired struct {
	Night   *night.Night
	Monitor *monitor.Monitor
	Chat    Chat
	console Console
}

// Night puts a night together. It fails if no project could run; short of that,
// a project's trouble is left for the summary.
func (w Wiring) Night(
	ctx context.Context, store *state.Store, projects []config.Project, readOnly bool, console Console,
) (Wired, error) {
	set, err := prompts.Load(w.Config.PromptsDir)
	if err != nil {
		return Wired{}, err
	}
	watcher, err := w.Monitor()
	if err != nil {
		return Wired{}, err
	}
	talk, err := w.Chat(store)
	if err != nil {
		return Wired{}, err
	}
	tonight := &night.Night{
		Runner: w.runner(store, "autofixd status", console.Watch), Concurrency: w.Config.Concurrency,
		Announce:  talk.Post.Announce,
		PruneWork: func() error { return workspace.RemoveOthers(w.Config.WorkDir, config.Names(w.Config.Projects)) },
		HoldWork:  func(ctx context.Context) (func(), error) { return workspace.Hold(ctx, w.Config.WorkDir) },
		Panicked: func(value any) {
			console.Panic(fmt.Sprintf("panic: %v\n%s", value, debug.Stack()))
			watcher.Panicked(value)
		},
	}
	var failures []error
	for _, settings := range projects {
		project, err := w.project(ctx, settings, set, readOnly)
		if err != nil {
			project, failures = night.Project{Name: settings.Name, Unusable: err}, append(failures, err)
		}
		tonight.Projects = append(tonight.Projects, project)
	}
	if len(failures) == len(projects) {
		return Wired{}, job.Worst(failures)
	}
	return Wired{tonight, watcher, talk, console}, nil
}

func (w Wiring) project(
	ctx context.Context, settings config.Project, set *prompts.Set, readOnly bool,
) (night.Project, error) {
	reader, err := w.Tracker(settings)
	if err != nil {
		return night.Project{}, err
	}
	token, err := w.SecretIfNamed(settings.TokenEnv)
	if err != nil {
		return night.Project{}, err
	}
	// A missing one must show before triage is paid for.
	if _, err := w.Config.Credentials(settings); err != nil {
		return night.Project{}, err
	}
	remote, err := w.Remote(settings, token)
	if err != nil {
		return night.Project{}, err
	}
	where, err := w.Forge(settings, readOnly)
	if err != nil {
		return night.Project{}, err
	}
	models, err := w.models(settings)
	if err != nil {
		return night.Project{}, err
	}
	confinement, err := sandbox.Probe(ctx, sandbox.Mode(settings.Sandbox.Mode))
	if err != nil {
		return night.Project{}, err
	}
	attempts := Attempts{wiring: w, settings: settings, prompts: set, models: models, confinement: confinement}
	return night.Project{
		Name: settings.Name, Repo: settings.Repo, ConfirmAfter: w.Config.ConfirmAfter,
		Limits: night.Limits{
			FixesPerRun: settings.Limits.FixesPerRun, OpenMergeRequests: settings.Limits.OpenMergeRequests,
			USDPerFix: settings.Limits.USDPerFix,
		},
		Tracker: reader, LinkFromTracker: settings.Sentry.Note, Mapping: Mapping(settings),
		Signals: w.Signals(settings),
		Triage:  triage.Triage{Model: models.triage, Prompts: set},
		OpenMirror: func() (*vcs.Mirror, error) {
			if err := AgentReady(models.agent, confinement); err != nil {
				return nil, err
			}
			return vcs.OpenMirror(filepath.Join(attempts.root(), workspace.MirrorFolder), remote)
		},
		Base: settings.Base, Prepare: attempts.prepare, Model: attempts.author(),
		Describer: summarize.Describer{Model: models.summary, Prompts: set},
		Writer:    summarize.Writer{Scrubber: w.Scrubber, SkipCI: settings.SkipCI},
		Forge:     where, Manners: Manners(settings), NoIssues: !settings.Issues,
		SkipAssigned: settings.Sentry.SkipAssigned,
		Staging:      night.Staging(settings.Staging),
	}, nil
}

// Mapping says where the paths of a project's stack traces are in its repository.
func Mapping(project config.Project) frames.Mapping {
	mapping := frames.Mapping{Dir: project.Dir}
	for _, from := range slices.Sorted(maps.Keys(project.PathMap)) {
		mapping.PathMap = append(mapping.PathMap, frames.Prefix{From: from, To: project.PathMap[from]})
	}
	return mapping
}

// Signals are the commands whose output triage reads.
func (w Wiring) Signals(project config.Project) triage.Signals {
	signals := triage.Signals{
		Dir: filepath.Dir(w.Config.Path), Env: w.environWithoutSecrets(),
		Timeout: signalTimeout, Scrubber: w.Scrubber,
	}
	for _, signal := range project.Signals {
		signals.Commands = append(signals.Commands, triage.Signal(signal))
	}
	return signals
}
