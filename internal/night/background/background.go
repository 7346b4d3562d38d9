// Package background gathers, for the one error that is about to be fixed, what a developer
// would look at beside its latest event. Nothing here can fail a fix: what cannot be had is left out.
package background

import (
	"context"
	"fmt"
	"slices"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
	"autofixd/internal/source/crash"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

const (
	// linesTraced is how many of the top frames have their lines traced back.
	linesTraced = 3
	filesTraced = 10
	// recent is how long before its first event a commit may have been made to be suspected without a release.
	recent       = 14 * 24 * time.Hour
	subjectLimit = 200
)

// Tracker is where the errors come from.
type Tracker interface {
	Surroundings(ctx context.Context, id, eventID string) (crash.Surroundings, []source.Gap)
}

// Git is the mirror.
type Git interface {
	LastChange(ctx context.Context, tip, path string, line int) (*job.PastCommit, error)
	Touching(ctx context.Context, early, late string, paths []string) ([]job.PastCommit, error)
	Releases(ctx context.Context) (*vcs.Releases, error)
}

// Gatherer works for one project.
type Gatherer struct {
	Tracker  Tracker
	Git      Git
	Scrubber *redact.Scrubber
}

// Add gives a task its background and its suspect.
func (g Gatherer) Add(ctx context.Context, task *job.Task) {
	if task.Error.Latest == nil {
		return
	}
	progress.Recordf(ctx, progress.Step, "Reading what surrounds the error")
	forTracker, cancel := source.WithPatience(ctx)
	defer cancel()
	around, gaps := g.Tracker.Surroundings(forTracker, task.Error.ID, task.Error.Latest.ID)
	tell(ctx, gaps)
	task.Background = job.Background{Surroundings: g.Scrubber.Surroundings(around)}
	g.AddHistory(ctx, task)
}

// AddHistory is the part of Add that depends on the task's sites.
func (g Gatherer) AddHistory(ctx context.Context, task *job.Task) {
	forGit, cancel := source.WithPatience(ctx)
	defer cancel()
	found := task.Background
	var gaps []source.Gap
	var err error
	if found.LastChanges, err = g.lastChanges(forGit, *task); err != nil {
		gaps = append(gaps, source.Gap{Part: "the commits that last changed its lines", Err: err})
	}
	if found.InRelease, err = g.inRelease(forGit, *task, found.Surroundings); err != nil {
		gaps = append(gaps, source.Gap{Part: "the commits of the release that began it", Err: err})
	}
	for _, commits := range [][]job.PastCommit{found.LastChanges, found.InRelease} {
		for i := range commits {
			commits[i].Subject = g.Scrubber.Middle(commits[i].Subject, subjectLimit)
		}
	}
	tell(ctx, gaps)
	task.Background, task.Suspect = found, suspect(found, task.Error.FirstSeen)
}

func tell(ctx context.Context, gaps []source.Gap) {
	for _, gap := range gaps {
		progress.Recordf(ctx, progress.Info, "%s", gap)
	}
}

func (g Gatherer) lastChanges(ctx context.Context, task job.Task) (commits []job.PastCommit, _ error) {
	for _, site := range task.Sites[:min(len(task.Sites), linesTraced)] {
		// A line that is guessed, or has changed since the event, says nothing of how the error began.
		if site.Line == 0 || site.Guess || site.Drift == job.DriftChanged {
			continue
		}
		commit, err := g.Git.LastChange(ctx, task.Base.Commit, site.Path, site.Line)
		if err != nil {
			return commits, err
		}
		if commit != nil {
			commit.Paths = []string{fmt.Sprintf("%s:%d", site.Path, site.Line)}
			commits = append(commits, *commit)
		}
	}
	return commits, nil
}

func (g Gatherer) inRelease(ctx context.Context, task job.Task, around crash.Surroundings) ([]job.PastCommit, error) {
	var paths []string
	for _, site := range task.Sites {
		if len(paths) < filesTraced && !slices.Contains(paths, site.Path) {
			paths = append(paths, site.Path)
		}
	}
	if len(paths) == 0 || around.FirstRelease.Version == "" {
		return nil, nil
	}
	releases, err := g.Git.Releases(ctx)
	if err != nil {
		return nil, err
	}
	first, err := releases.Resolve(ctx, around.FirstRelease.Revisions)
	if err != nil || first == "" {
		return nil, err
	}
	good, err := releases.Resolve(ctx, around.LastGoodRelease.Revisions)
	if err == nil && good == "" {
		good, err = releases.Before(ctx, first)
	}
	if err != nil || good == "" {
		return nil, err
	}
	return g.Git.Touching(ctx, good, first, paths)
}

// suspect prefers a commit that both signs point to. It is nil where they point to several or to none.
func suspect(found job.Background, firstSeen time.Time) *job.Suspect {
	for _, commit := range found.LastChanges {
		if slices.ContainsFunc(found.InRelease, func(other job.PastCommit) bool { return other.Hash == commit.Hash }) {
			return &job.Suspect{Commit: commit.Hash, Place: commit.Paths[0], InRelease: true}
		}
	}
	if len(found.InRelease) == 1 {
		only := found.InRelease[0]
		return &job.Suspect{Commit: only.Hash, Place: only.Paths[0], InRelease: true}
	}
	for _, commit := range found.LastChanges {
		if len(found.InRelease) == 0 && commit.Time.Before(firstSeen) && firstSeen.Sub(commit.Time) < recent {
			return &job.Suspect{Commit: commit.Hash, Place: commit.Paths[0]}
		}
	}
	return nil
}
