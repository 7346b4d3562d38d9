// Package run is what every run has, be it a night or a fix by hand: the lock, a
// record, a transcript, a time limit and the day's budget.
package run

import (
	"context"
	"errors"
	"fmt"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
	"autofixd/internal/text/redact"
)

// Runner starts runs on one data folder.
type Runner struct {
	Store    *state.Store
	Scrubber *redact.Scrubber
	Now      func() time.Time
	// Location is where a day, and so its budget, begins.
	Location  *time.Location
	USDPerDay job.Money
	// SharesDayWith is another data folder whose day's budget binds too, or nil.
	SharesDayWith *state.Store
	Timeout       time.Duration
	KeepRuns      time.Duration
	// Watch is shown each event as it was recorded, one at a time.
	Watch progress.Recorder
	// StatusCommand is what shows a person the run that holds the lock.
	StatusCommand string
}

// Work is what one run is to do.
type Work struct {
	// StartedBy names the front end.
	StartedBy string
	DryRun    bool
	// Wait makes the run wait for the lock, where it would otherwise fail.
	Wait bool
	// Prune, if set, deletes the workspaces that are no longer needed.
	Prune func() error
	// Started, if set, is told of the run before its first event, and before its clock starts.
	Started func(ctx context.Context, run state.Run)
	// Do adds its results to the report, and gives each to Keep. Its context ends at the run's time limit.
	Do func(ctx context.Context, run state.Run, report *job.RunReport)
	// Announce, if set, is given the whole report before the run counts as ended.
	Announce func(ctx context.Context, report job.RunReport)
	// Summarize writes the report's summary.
	Summarize func(report job.RunReport) string
}

// Run does one run. An error means that it could not start; whatever goes wrong
// later is in the report.
func (r Runner) Run(ctx context.Context, work Work) (job.RunReport, error) {
	unlock, err := r.lock(ctx, work.Wait)
	if err != nil {
		return job.RunReport{}, err
	}
	defer unlock()

	// Pruning comes first because it may be what makes room on a full disk.
	pruneErr := r.prune(ctx, work)
	record, err := r.Store.StartRun(ctx, work.StartedBy, work.DryRun)
	if err != nil {
		return job.RunReport{}, err
	}
	transcript, err := r.Store.OpenTranscript(record, r.Scrubber)
	if err != nil {
		return job.RunReport{}, err
	}
	ctx, release := transcript.Attach(ctx, r.Watch)
	defer release()
	if work.Started != nil {
		work.Started(ctx, record)
	}
	if pruneErr != nil {
		progress.Recordf(ctx, progress.Warning, "cannot delete old runs and workspaces: %v", pruneErr)
	}
	report := r.withinLimits(ctx, record, work)
	if work.Announce != nil {
		work.Announce(ctx, report)
	}
	r.end(ctx, record, transcript, &report, work.Summarize)
	return report, nil
}

// Keep saves a result at once, so that a kill does not hide it.
func (r Runner) Keep(ctx context.Context, run state.Run, result job.Result) {
	if err := r.Store.AddResult(ctx, run.ID, result.Case, r.Scrubber.Hide); err != nil {
		progress.Recordf(ctx, progress.Warning, "the page will lack this result: %v", err)
	}
}

func (r Runner) lock(ctx context.Context, wait bool) (unlock func(), _ error) {
	if wait {
		return r.Store.Lock(ctx)
	}
	return r.Store.TryLock(ctx, "Wait for it to end; `"+r.StatusCommand+"` shows what it is doing.")
}

func (r Runner) prune(ctx context.Context, work Work) (err error) {
	if work.Prune != nil {
		err = work.Prune()
	}
	return errors.Join(err, r.Store.Prune(ctx, r.Now().Add(-r.KeepRuns)))
}

func (r Runner) withinLimits(ctx context.Context, record state.Run, work Work) job.RunReport {
	ctx, cancel := context.WithTimeoutCause(ctx, r.Timeout,
		&job.Problem{Kind: job.Transient, Err: context.DeadlineExceeded,
			Cause:  fmt.Sprintf("the run reached limits.run_timeout (%s)", r.Timeout),
			Remedy: "Raise the limit if this happens often."})
	defer cancel()
	own := &daySpending{store: r.Store, run: record.ID, location: r.Location}
	ctx = llm.WithBudget(ctx, llm.Budget{Setting: llm.DayLimit, Cap: r.USDPerDay, Ledger: own})
	if r.SharesDayWith != nil {
		// With no run's number, it is counted there without being added to one of that folder's runs.
		shared := &daySpending{store: r.SharesDayWith, location: r.Location}
		ctx = llm.WithBudget(ctx, llm.Budget{Setting: llm.DayLimit, Cap: r.USDPerDay, Ledger: shared})
	}
	report := job.RunReport{Run: record.ID, DryRun: work.DryRun, Started: record.Started.In(r.Location)}
	work.Do(ctx, record, &report)
	report.Cost = job.Money(own.added.Load())
	return report
}

// end writes the summary, again if it must say that it could not be saved.
func (r Runner) end(
	ctx context.Context, record state.Run, transcript *state.Transcript, report *job.RunReport, summarize func(
		job.RunReport,
	) string,
) {
	status := state.Finished
	if ctx.Err() != nil {
		status = state.Interrupted
	} else if len(report.Failures()) > 0 {
		status = state.Failed
	}
	report.Summary = r.Scrubber.Hide(summarize(*report))
	progress.Record(ctx, progress.Event{Kind: progress.Summary, Text: report.Summary})
	err := errors.Join(transcript.Close(), r.Store.EndRun(ctx, record, status, report.Summary))
	if err == nil && report.Idle() {
		err = r.Store.MarkIdle(ctx, record.ID)
	}
	if problem, ok := errors.AsType[*job.Problem](err); ok {
		err = problem // the others have the same cause
	}
	if err != nil && status == state.Finished {
		report.Failure = err
		report.Summary = r.Scrubber.Hide(summarize(*report))
	}
}
