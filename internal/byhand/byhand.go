// Package byhand fixes one bug in a copy of a local checkout, and records that as
// a run. It is to `autofixd fix` what night is to `autofixd run`.
package byhand

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"autofixd/internal/attempt"
	"autofixd/internal/checkout"
	"autofixd/internal/job"
	"autofixd/internal/redact"
	"autofixd/internal/sentry"
	"autofixd/internal/state"
	"autofixd/internal/vcs"
	"autofixd/internal/workspace"
)

const (
	patchFile = "fix.patch"
	// copiesKept counts the latest runs that keep their copy, dependencies and all.
	copiesKept = 5
)

// Fix is one bug in one checkout.
type Fix struct {
	Bug    job.Error
	Source *checkout.Checkout
	// Rules say what is not copied.
	Rules checkout.Rules
	// Environ is the user's environment, without autofixd's secrets.
	Environ []string

	Project, Model string
	Mapping        sentry.Mapping
	// Choices tell the person where the commands and settings came from.
	Choices []string
	// Prepare wires an attempt, in a workspace whose settings have been through adjust.
	Prepare func(ctx context.Context, mirror *vcs.Mirror, base job.Base, adjust func(*workspace.Settings)) (attempt.Attempt, error)

	// Store and WorkDir are not a night's, so that neither waits for the other.
	Store    *state.Store
	WorkDir  string
	KeepRuns time.Duration
	Limits   Limits
	Scrubber *redact.Scrubber
	Now      func() time.Time

	// Watch is shown each event as it was recorded.
	Watch job.Recorder
	// Started is told of the run, which goes on once it returns. ctx ends with the run.
	Started func(ctx context.Context, run int64, task job.Task) error
}

// Run does the fix. An error means that it could not start; whatever goes wrong
// later is in the report.
func (f *Fix) Run(ctx context.Context) (job.Report, error) {
	unlock, err := f.Store.TryLock(ctx)
	if problem, ok := errors.AsType[*job.Problem](err); ok && errors.Is(err, state.ErrLocked) {
		problem.Remedy = "Wait for it to end; `autofixd status --fix` shows what it is doing."
	}
	if err != nil {
		return job.Report{}, err
	}
	defer unlock()
	record, err := f.Store.StartRun(ctx, "fix", false)
	if err != nil {
		return job.Report{}, err
	}
	transcript, err := f.Store.OpenTranscript(record, f.Scrubber)
	if err != nil {
		return job.Report{}, err
	}
	r := &run{Fix: f, record: record, root: filepath.Join(f.WorkDir, strconv.FormatInt(record.ID, 10))}
	r.result.Case = job.Case{Project: f.Project, Model: f.Model, Opened: f.Now(), Task: job.Task{Name: fmt.Sprint("FIX-", record.ID), Error: f.Bug}}
	recorded, release := transcript.Attach(ctx, f.Watch)
	defer release()
	if err := r.prune(ctx); err != nil {
		job.Recordf(recorded, job.EventWarning, "cannot delete old runs and copies: %v", err)
	}
	if err := f.Started(recorded, record.ID, r.result.Task); err != nil {
		r.fail(recorded, err)
	} else {
		r.work(job.WithScope(recorded, f.Project, r.result.Task.Name))
	}
	return r.end(recorded, transcript), nil
}

// run is one fix under way.
type run struct {
	*Fix
	record state.Run
	// root is its own work folder.
	root   string
	mirror *vcs.Mirror
	// objections stand against whatever the fixer does.
	objections []job.Reason
	result     job.Result
	stopped    bool
	// fixedCopy is empty unless there is a change.
	fixedCopy string
}

func (r *run) prune(ctx context.Context) error {
	var kept []string
	for back := range int64(copiesKept - 1) {
		kept = append(kept, strconv.FormatInt(r.record.ID-1-back, 10))
	}
	return cmp.Or(r.Store.Prune(ctx, r.Now().Add(-r.KeepRuns)), workspace.RemoveOthers(r.WorkDir, kept))
}

func (r *run) work(ctx context.Context) {
	ctx, cancel := r.limited(ctx)
	defer cancel()
	if held := overBudget(ctx); held != nil {
		r.result.Verdict = job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{*held}}
		return
	}
	if err := r.attempt(ctx); err != nil {
		r.fail(ctx, err)
	}
	var err error
	if change := r.result.Fix.Change; change.Empty() {
		err = workspace.Remove(r.root)
	} else {
		r.fixedCopy, err = workspace.HandOver(context.WithoutCancel(ctx), r.mirror, r.root, change.Files)
	}
	if err != nil {
		r.fixedCopy = ""
		job.Recordf(ctx, job.EventWarning, "cannot leave the copy in order: %v", err)
	}
}

func (r *run) fail(ctx context.Context, err error) {
	if r.stopped = ctx.Err() != nil; r.stopped {
		err = context.Cause(ctx)
		// The remedy for a signal speaks of a next run, and here there is none.
		if problem, ok := errors.AsType[*job.Problem](err); ok && errors.Is(err, context.Canceled) {
			err = &job.Problem{Kind: problem.Kind, Cause: problem.Cause, Err: problem.Err}
		}
	}
	r.result.Failure = err
	r.result.Verdict = job.Verdict{Outcome: job.Failed, Reasons: append([]job.Reason{job.FailureReason(err)}, r.objections...)}
}

func (r *run) end(ctx context.Context, transcript *state.Transcript) job.Report {
	status := state.Finished
	if r.stopped {
		status = state.Interrupted
	} else if r.result.Failure != nil {
		status = state.Failed
	}
	report := job.Report{
		Run: r.record.ID, Started: r.record.Started, Cost: r.result.Cost, Summary: r.Scrubber.Hide(r.summary()),
		Projects: []job.ProjectReport{{Name: r.Project, Results: []job.Result{r.result}}},
	}
	job.Record(ctx, job.Event{Kind: job.EventSummary, Text: report.Summary})
	report.Failure = cmp.Or(transcript.Close(), r.Store.SaveResults(ctx, report, r.Scrubber.Hide), r.Store.EndRun(ctx, r.record, status, report.Summary))
	return report
}
