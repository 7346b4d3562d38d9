// Package localfix fixes one bug in a copy of a local checkout, and records that as
// a run. It is to `autofixd fix` what night is to `autofixd run`.
package localfix

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"

	"autofixd/internal/attempt"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/run"
	"autofixd/internal/run/progress"
	"autofixd/internal/source/frames"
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
	Bug    job.TrackedError
	Source *checkout.Checkout
	// Rules say what is not copied.
	Rules checkout.Rules
	// Environ is the user's environment, without autofixd's secrets.
	Environ []string

	Project, Model string
	Mapping        frames.Mapping
	// Choices tell the person where the commands and settings came from.
	Choices []string
	// Prepare wires an attempt, in a workspace whose settings have been through adjust.
	Prepare func(
		ctx context.Context, mirror *vcs.Mirror, base job.Base, adjust func(*workspace.Settings),
	) (attempt.Attempt, error)

	// Runner's data folder and WorkDir are not a night's, so that neither waits for the other.
	Runner    run.Runner
	WorkDir   string
	USDPerFix job.Money
	// Shelf keeps the build caches for the next fix. While it has none, they are copied from a root among Lenders.
	Shelf   workspace.Shelf
	Lenders []string

	// Started is told of the run, which goes on once it returns. ctx ends with the run.
	Started func(ctx context.Context, run int64, task job.Task) error
}

// Run does the fix. An error means that it could not start; whatever goes wrong
// later is in the report.
func (f *Fix) Run(ctx context.Context) (job.RunReport, error) {
	t := &try{fix: f}
	var notStarted error
	return f.Runner.Run(ctx, run.Work{
		StartedBy: "fix",
		Started: func(ctx context.Context, record state.Run) {
			t.begin(ctx, record)
			notStarted = f.Started(ctx, record.ID, t.result.Task)
		},
		Do: func(ctx context.Context, _ state.Run, report *job.RunReport) {
			if notStarted != nil {
				t.fail(ctx, notStarted)
			} else {
				t.work(progress.WithScope(ctx, f.Project, t.result.Task.Name))
			}
			f.Runner.Keep(ctx, t.record, t.result)
			report.Projects = []job.ProjectReport{{Name: f.Project, Results: []job.Result{t.result}}}
		},
		Summarize: func(job.RunReport) string { return t.summary() },
	})
}

// try is one fix under way.
type try struct {
	fix    *Fix
	record state.Run
	// root is its own work folder.
	root   string
	mirror *vcs.Mirror
	// objections stand against whatever the fixer does.
	objections []job.Reason
	result     job.Result
	// fixedCopy is empty unless there is a change.
	fixedCopy string
}

// begin names the fix after its run, and deletes the copies of all but the latest runs.
func (t *try) begin(ctx context.Context, record state.Run) {
	t.record, t.root = record, filepath.Join(t.fix.WorkDir, strconv.FormatInt(record.ID, 10))
	t.result.Case = job.Case{
		Project: t.fix.Project, Model: t.fix.Model, Opened: t.fix.Runner.Now(),
		Task: job.Task{Name: fmt.Sprint("FIX-", record.ID), Error: t.fix.Bug},
	}
	var kept []string
	for back := range int64(copiesKept - 1) {
		kept = append(kept, strconv.FormatInt(record.ID-1-back, 10))
	}
	if err := workspace.RemoveOthers(t.fix.WorkDir, kept); err != nil {
		progress.Recordf(ctx, progress.Warning, "cannot delete old copies: %v", err)
	}
}

func (t *try) work(ctx context.Context) {
	if over := llm.OverForToday(ctx); over != nil {
		text := fmt.Sprintf("Today %v. Raise it in the config, or wait for tomorrow.", over)
		t.result.Verdict = job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{{Code: job.CostLimit, Text: text}}}
		return
	}
	ctx = run.WithCaseBudget(ctx, t.fix.USDPerFix, &t.result.Case, nil)
	if err := t.attempt(ctx); err != nil {
		t.fail(ctx, err)
	}
	if err := t.fix.Shelf.Take(t.root); err != nil {
		progress.Recordf(ctx, progress.Warning, "cannot keep the build caches: %v", err)
	}
	var err error
	if change := t.result.Fix.Change; change.Empty() {
		err = workspace.Remove(t.root)
	} else {
		t.fixedCopy, err = workspace.HandOver(context.WithoutCancel(ctx), t.mirror, t.root, change.Files)
	}
	if err != nil {
		t.fixedCopy = ""
		progress.Recordf(ctx, progress.Warning, "cannot leave the copy in order: %v", err)
	}
}

func (t *try) fail(ctx context.Context, err error) {
	t.result.Failure = job.CauseOf(ctx, err)
	t.result.Verdict = job.FailedVerdict(ctx, t.result.Failure)
	t.result.Verdict.Reasons = append(t.result.Verdict.Reasons, t.objections...)
}
