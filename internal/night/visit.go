package night

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night/ledger"
	"autofixd/internal/run/progress"
	"autofixd/internal/state"
)

// shared is what all visits of a run have in common.
type shared struct {
	request Request
	record  state.Run
	turns   *turns
	claims  claims
	keep    func(context.Context, state.Run, job.Result)
}

// visit is one project's part of a run.
type visit struct {
	name    string
	limits  Limits
	run     *shared
	steps   *steps
	summary job.ProjectReport
	// pushRefused means that a rule of the forge has refused a fix, and would refuse the next.
	pushRefused bool
}

// errInResults ends a visit for a failure that one of its results already shows.
var errInResults = errors.New("reported with its error")

// visit does a project's work so that no failure of it reaches another project.
func (n *Night) visit(
	ctx context.Context, project Project, run *shared, work func(*visit, context.Context) error,
) (summary job.ProjectReport) {
	v := &visit{name: project.Name, limits: project.Limits, run: run, summary: job.ProjectReport{Name: project.Name}}
	defer func() {
		if value := recover(); value != nil {
			n.Panicked(value)
			summary = v.summary
			summary.Failure = fmt.Errorf("autofixd has a bug (%v). Please report it, with the stack that it printed",
				value)
		}
	}()
	if project.Unusable != nil {
		return job.ProjectReport{Name: project.Name, Failure: project.Unusable}
	}
	ctx = progress.WithScope(ctx, project.Name, "")
	steps, err := n.openSteps(ctx, project, run, func(err error) { v.summary.Failure = err })
	if err != nil {
		return job.ProjectReport{Name: project.Name, Failure: job.CauseOf(ctx, err)}
	}
	v.steps = steps
	if err := work(v, ctx); err != nil && !errors.Is(err, errInResults) {
		v.summary.Failure = job.CauseOf(ctx, err)
	}
	v.finish(ctx)
	return v.summary
}

func (v *visit) add(ctx context.Context, result job.Result) {
	v.summary.Results = append(v.summary.Results, result)
	v.run.keep(ctx, v.run.record, result)
}

func (v *visit) addFailure(ctx context.Context, c *job.Case, err error) {
	result := job.Result{Case: *c, Failure: job.CauseOf(ctx, err)}
	result.Verdict = job.FailedVerdict(ctx, result.Failure)
	v.add(ctx, result)
}

func (v *visit) addSkipped(ctx context.Context, task job.Task, earlier ledger.EarlierWork) {
	v.add(ctx, job.Result{Case: job.Case{
		Project: v.name, Task: task, IssueURL: earlier.IssueURL, MergeRequestURL: earlier.MergeRequestURL,
		Verdict: job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{earlier.Reason}},
	}})
}

// skipHeld gives the limit that held the visit back as the reason for its one task.
func (v *visit) skipHeld(ctx context.Context, task job.Task) {
	v.addSkipped(ctx, task, ledger.EarlierWork{Reason: *v.summary.Held})
	v.summary.Held = nil
}

func (v *visit) workedOn(key marker.Key) bool {
	return slices.ContainsFunc(v.summary.Results, func(result job.Result) bool { return result.Covers(key) })
}

// endsVisit reports whether every other error of the project would fail in the same way.
func endsVisit(ctx context.Context, err error) bool {
	_, broken := errors.AsType[job.BrokenProject](err)
	kind := job.KindOf(err)
	return broken || ctx.Err() != nil || kind == job.Refused || kind == job.Misconfigured
}
