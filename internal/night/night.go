// Package night is the order of a run, its limits and its recovery. Every front
// end comes through Night.Run, and so meets the same lock and the same guards.
package night

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/redact"
	"autofixd/internal/sentry"
	"autofixd/internal/state"
	"autofixd/internal/summarize"
)

// Night runs projects against one data folder.
type Night struct {
	Store    *state.Store
	Projects []Project
	Scrubber *redact.Scrubber
	Now      func() time.Time
	// Location is where a day, and so its budget, begins.
	Location  *time.Location
	USDPerDay job.Money
	Timeout   time.Duration
	// Concurrency is how many projects are worked on at once.
	Concurrency int
	KeepRuns    time.Duration
	// PruneWork deletes the workspaces that no project needs any more.
	PruneWork func() error
	// Watch is shown each event as it was recorded, one at a time.
	Watch job.Recorder
	// Announce is given the report of each run that is not dry, before the run counts as ended.
	Announce func(ctx context.Context, request Request, report job.Report) error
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
	Issue *sentry.Ref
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
func (n *Night) Run(ctx context.Context, request Request) (job.Report, error) {
	lock := n.Store.TryLock
	if request.Wait {
		lock = n.Store.Lock
	}
	unlock, err := lock(ctx)
	if err != nil {
		return job.Report{}, err
	}
	defer unlock()

	// Pruning comes first because it may be what makes room on a full disk.
	pruneErr := cmp.Or(n.PruneWork(), n.Store.Prune(ctx, n.Now().Add(-n.KeepRuns)))
	record, err := n.Store.StartRun(ctx, request.StartedBy, request.DryRun)
	if err != nil {
		return job.Report{}, err
	}
	transcript, err := n.Store.OpenTranscript(record, n.Scrubber)
	if err != nil {
		return job.Report{}, err
	}
	run := &run{Night: n, request: request, record: record, turns: newTurns(n.Concurrency), claims: map[causeIn]string{}}
	run.report = job.Report{Run: record.ID, DryRun: request.DryRun, Started: record.Started.In(n.Location), BugReport: request.BugReport, FollowUp: request.FollowUpOnly}
	if request.Started != nil {
		request.Started(record.ID)
	}
	recorded, release := transcript.Attach(ctx, n.Watch)
	defer release()
	if request.DryRun {
		job.Recordf(recorded, job.EventStep, "Dry run: what the steps below push or open is only written to %s", record.Dir)
	}
	if pruneErr != nil {
		job.Recordf(recorded, job.EventWarning, "cannot delete old runs and workspaces: %v", pruneErr)
	}
	run.visitProjects(recorded)
	run.end(recorded, transcript)
	return run.report, nil
}

// run is one run under way.
type run struct {
	*Night
	request Request
	record  state.Run
	turns   *turns
	// shared guards claims and report.Cost, which all projects write.
	shared sync.Mutex
	claims map[causeIn]string
	report job.Report
}

func (r *run) visitProjects(ctx context.Context) {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout, &job.Problem{Kind: job.Passing, Err: context.DeadlineExceeded,
		Cause:  fmt.Sprintf("the run reached limits.run_timeout (%s)", r.Timeout),
		Remedy: "The next run takes up what is left; raise the limit if this happens often."})
	defer cancel()
	ctx = llm.WithBudget(ctx, llm.Budget{Setting: llm.DayLimit, Cap: r.USDPerDay, Ledger: dayLedger{r}})

	if r.request.Issue != nil {
		project, named, err := r.find(ctx, *r.request.Issue)
		if r.report.Failure = err; err == nil {
			r.request.Project = project.Name
			r.visitAll(ctx, func(ctx context.Context, v *visit) error { return v.named(ctx, named) })
		}
		return
	}
	r.visitAll(ctx, func(ctx context.Context, v *visit) error {
		if report := r.request.BugReport; report != nil {
			return v.reported(ctx, *report)
		}
		return v.nightly(ctx)
	})
}

func (r *run) projects() []Project {
	return slices.DeleteFunc(slices.Clone(r.Projects), func(project Project) bool {
		return r.request.Project != "" && project.Name != r.request.Project
	})
}

// end writes the summary, again if it must say that it could not be saved.
func (r *run) end(ctx context.Context, transcript *state.Transcript) {
	status := state.Finished
	if ctx.Err() != nil {
		status = state.Interrupted
	} else if len(r.report.Failures()) > 0 {
		status = state.Failed
	}
	if !r.request.DryRun {
		if err := r.Announce(ctx, r.request, r.report); err != nil {
			job.Recordf(ctx, job.EventWarning, "the summary will not reach chat: %v", err)
		}
	}
	r.report.Summary = r.Scrubber.Hide(summarize.Morning(r.report))
	job.Record(ctx, job.Event{Kind: job.EventSummary, Text: r.report.Summary})
	err := cmp.Or(transcript.Close(), r.Store.SaveResults(ctx, r.report, r.Scrubber.Hide), r.Store.EndRun(ctx, r.record, status, r.report.Summary))
	if err == nil && r.request.FollowUpOnly && !r.request.DryRun && !r.report.HasNews() && r.report.Cost == 0 {
		err = r.Store.MarkIdle(ctx, r.record.ID)
	}
	if err != nil && status == state.Finished {
		r.report.Failure = err
		r.report.Summary = r.Scrubber.Hide(summarize.Morning(r.report))
	}
}
