// Package night is the order of a night. Every front end comes through Night.Run,
// and so meets the same lock and the same guards. Start reading at order.go.
package night

import (
	"context"
	"slices"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
)

// Night runs projects against one data folder.
type Night struct {
	Runner   run.Runner
	Projects []Project
	// Concurrency is how many projects are worked on at once.
	Concurrency int
	// PruneWork deletes the workspaces that no project needs any more.
	PruneWork func() error
	// HoldWork keeps all else out of the workspaces until release is called.
	HoldWork func(ctx context.Context) (release func(), _ error)
	// Announce is given the report of each run that is not dry, before the run counts as ended.
	Announce func(ctx context.Context, request Request, report job.RunReport) error
	// Panicked is told of a panic, on the goroutine that had it.
	Panicked func(value any)
}

// Request says what kind of run is wanted.
type Request struct {
	// StartedBy names the front end.
	StartedBy string
	// Project is the one project to visit, or empty for all.
	Project string
	// BugReport is the one report to work on, in Project.
	BugReport *job.BugReport
	// Issue is the one error to work on. Without it, triage chooses.
	Issue *source.Ref
	// Force takes up Issue even if it is handled.
	Force  bool
	DryRun bool
	// FollowUpOnly ends each visit once what is open has been looked after.
	FollowUpOnly bool
	// Wait makes the run wait for the lock, where it would otherwise fail.
	Wait bool
	// AnnounceAt is the earliest time for the summary to reach chat.
	AnnounceAt time.Time
	// Started is told the run's number, if it is not nil.
	Started func(run int64)
}

// Run does one run. An error means that it could not start; whatever goes wrong
// later is in the report.
func (n *Night) Run(ctx context.Context, request Request) (job.RunReport, error) {
	return n.Runner.Run(ctx, run.Work{
		StartedBy: request.StartedBy, DryRun: request.DryRun, Wait: request.Wait,
		Prune: n.PruneWork, Summarize: summarize.Morning,
		Started: func(_ context.Context, record state.Run) {
			if request.Started != nil {
				request.Started(record.ID)
			}
		},
		Do: func(ctx context.Context, record state.Run, report *job.RunReport) {
			report.BugReport, report.FollowUp = request.BugReport, request.FollowUpOnly
			report.Projects, report.Failure = n.visitProjects(ctx, request, record)
		},
		Announce: func(ctx context.Context, report job.RunReport) {
			if request.DryRun {
				return
			}
			n.keepVisits(ctx, request, report)
			if err := n.Announce(ctx, request, report); err != nil {
				progress.Recordf(ctx, progress.Warning, "the summary will not reach chat: %v", err)
			}
		},
	})
}

// keepVisits saves what a whole night leaves to people, which stands until the next.
func (n *Night) keepVisits(ctx context.Context, request Request, report job.RunReport) {
	if request.Issue != nil || request.BugReport != nil || request.FollowUpOnly {
		return
	}
	var visits []job.Visit
	for _, project := range report.Projects {
		// A night that was held up may not have looked who has what.
		if len(project.InHand) == 0 && (project.Held != nil || project.Failure != nil) {
			last, _ := n.Runner.Store.LastVisit(ctx, project.Name)
			project.InHand = last.InHand
		}
		visits = append(visits, job.Visit{
			Project: project.Name, Run: report.Run, InHand: project.InHand,
			Holds: summarize.Holds(project, n.Runner.Scrubber),
		})
	}
	if err := n.Runner.Store.SaveVisits(report.Run, visits); err != nil {
		progress.Recordf(ctx, progress.Warning, "the page will not say what held this run up: %v", err)
	}
}

func (n *Night) visitProjects(ctx context.Context, request Request, record state.Run) ([]job.ProjectReport, error) {
	// A work folder that cannot be opened fails each project, in its own report.
	if release, err := n.HoldWork(ctx); err == nil {
		defer release()
	}
	if request.DryRun {
		progress.Recordf(ctx, progress.Step,
			"Dry run: what the steps below push or open is only written to %s", record.Dir)
	}
	projects := slices.DeleteFunc(slices.Clone(n.Projects), func(project Project) bool {
		return request.Project != "" && project.Name != request.Project
	})
	work := (*visit).nightly
	switch {
	case request.Issue != nil:
		project, named, err := n.find(ctx, projects, *request.Issue)
		if err != nil {
			return nil, err
		}
		projects = []Project{project}
		work = func(v *visit, ctx context.Context) error { return v.named(ctx, named) }
	case request.BugReport != nil:
		work = func(v *visit, ctx context.Context) error { return v.reported(ctx, *request.BugReport) }
	}
	shared := &shared{request: request, record: record, turns: newTurns(n.Concurrency), keep: n.Runner.Keep}
	return shared.turns.visitAll(n.lanes(ctx, projects), len(projects), func(i int) job.ProjectReport {
		return n.visit(ctx, projects[i], shared, work)
	}), nil
}
