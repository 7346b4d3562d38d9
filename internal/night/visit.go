package night

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"autofixd/internal/attempt"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/sentry"
	"autofixd/internal/state"
	"autofixd/internal/triage"
	"autofixd/internal/vcs"
)

// visit is one project's part of a run.
type visit struct {
	*run
	project  Project
	mirror   *vcs.Mirror
	out      outlets
	summary  job.ProjectReport
	history  *history
	watching watching
	// base and mapper are set by the first error that needs the repository.
	base   job.Base
	mapper *sentry.Mapper
	// prepared holds the steps of an attempt on the commit preparedFor.
	prepared    attempt.Attempt
	preparedFor string
}

// errReported ends a visit for a failure that one of its results already shows.
var errReported = errors.New("reported with its error")

// visit does a project's work so that no failure of it reaches another project.
func (r *run) visit(ctx context.Context, project Project, work func(context.Context, *visit) error) (summary job.ProjectReport) {
	v := &visit{run: r, project: project, summary: job.ProjectReport{Name: project.Name}}
	defer func() {
		if value := recover(); value != nil {
			r.Panicked(value)
			v.summary.Failure = fmt.Errorf("autofixd has a bug (%v). Please report it, with the stack that it printed", value)
		}
		summary = v.summary
	}()
	if v.summary.Failure = project.Unusable; project.Unusable != nil {
		return v.summary
	}
	ctx = job.WithScope(ctx, project.Name, "")
	err := v.begin(ctx)
	if err == nil {
		err = work(ctx, v)
	}
	if err != nil && !errors.Is(err, errReported) {
		v.summary.Failure = causeOf(ctx, err)
	}
	if v.history != nil {
		v.summary.Surveyed, v.summary.Waiting = true, v.history.waiting(project.Name)
		v.tendStaging(ctx)
		v.tendNotes(ctx)
	}
	return v.summary
}

func (v *visit) begin(ctx context.Context) (err error) {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if v.mirror, err = v.project.OpenMirror(); err != nil {
		return err
	}
	v.out = v.outlets(v.project, v.mirror)
	return v.recall(ctx)
}

// nightly finishes what an earlier run left, looks after what is open, then works through the window's errors.
func (v *visit) nightly(ctx context.Context) error {
	if err := v.retell(ctx); err != nil {
		return err
	}
	for _, c := range v.history.resumable() {
		if err := v.work(ctx, c); err != nil {
			return err
		}
	}
	if err := v.lookAfter(ctx); err != nil || v.request.FollowUpOnly {
		return err
	}
	candidates, err := v.list(ctx)
	if err != nil {
		return err
	}
	if len(candidates) > 0 && v.mayStart(ctx) {
		tasks, err := v.gather(ctx, candidates)
		if err != nil {
			return err
		}
		if err := v.workThrough(ctx, triage.Offer{Tasks: tasks}); err != nil {
			return err
		}
	}
	// The window stays open for as long as an error in it is owed a look or another try.
	unseen := v.summary.Held != nil && v.summary.Held.Code != ""
	if unseen || v.summary.Paused > 0 || len(job.Report{Projects: []job.ProjectReport{v.summary}}.Failures()) > 0 {
		return nil
	}
	return v.out.setMark(ctx, state.WindowMark(v.project.Name), v.summary.Window.End)
}

// lookAfter tends what earlier runs opened, before anything new is started. It
// returns an error only to end the visit.
func (v *visit) lookAfter(ctx context.Context) error {
	v.confirm(ctx)
	v.reviseOpen(ctx)
	return context.Cause(ctx)
}

// retell adds to the summary what a killed run published and never told of.
func (v *visit) retell(ctx context.Context) error {
	killed, err := v.Store.Killed(ctx)
	for _, c := range v.history.cases {
		if err == nil && slices.Contains(killed, c.ToldIn) {
			c.ToldIn = v.record.ID
			v.summary.Results = append(v.summary.Results, job.Result{Case: *c})
			err = v.out.saveCase(ctx, c, nil)
		}
	}
	return err
}

// workThrough has triage choose, and works on the choice, until it chooses none
// or a limit is reached.
func (v *visit) workThrough(ctx context.Context, offer triage.Offer) error {
	for started := 0; len(offer.Tasks) > 0; started++ {
		if started == v.project.Limits.FixesPerRun && !offer.Named {
			v.summary.Held = &job.Reason{Text: fmt.Sprintf("Stopped at limits.fixes_per_run (%d), with %s left.", started, job.Count(len(offer.Tasks), "error"))}
			return nil
		}
		if started > 0 {
			v.turns.pass()
		}
		if !v.mayStart(ctx) {
			return nil
		}
		if err := v.out.setMark(ctx, state.ServedMark(v.project.Name), v.Now()); err != nil {
			return err
		}
		if started == 0 {
			offer.Signals = v.project.Signals.Read(ctx)
		}
		c := v.newCase()
		job.Recordf(ctx, job.EventStep, "Triaging %s", job.Count(len(offer.Tasks), "error"))
		choice, err := v.project.Triage.Choose(v.withCaseBudget(ctx, c), offer)
		if over, ok := errors.AsType[*llm.OverBudget](err); ok {
			v.holdForMoney(over)
			return nil
		}
		if err != nil {
			return err
		}
		for _, refusal := range choice.Refused {
			if err := v.setAside(ctx, refusal); err != nil {
				return err
			}
		}
		if v.summary.Remark = choice.Remark; len(choice.Rest) == 0 {
			v.summary.Remark = ""
		}
		if choice.Task == nil {
			job.Recordf(ctx, job.EventNote, "triage finds nothing more worth fixing")
			return nil
		}
		c.Task, c.Others, c.Judgment = *choice.Task, choice.Others, choice.Judgment
		if !v.request.Force {
			c.Carried = v.history.spentInVain(c.Task.Error.Key)
		}
		if other := v.claimCause(c.Task); other != "" {
			v.addSkipped(c.Task, earlierWork{reason: job.Reason{Code: job.SameCause, Text: "This run has taken up an error with the same cause in " + other + "."}})
		} else if err := v.work(ctx, c); err != nil {
			return err
		}
		offer.Tasks = choice.Rest
	}
	return nil
}

// setAside counts a refusal as one of the error's tries.
func (v *visit) setAside(ctx context.Context, refusal triage.Refusal) error {
	c := v.newCase()
	c.Task, c.Stage, c.Setbacks = refusal.Task, job.StageAbandoned, []time.Time{v.Now()}
	v.addFailure(ctx, c, refusal.Err)
	return v.out.saveCase(ctx, c, nil)
}

// causeOf prefers the reason why ctx ended to whatever its ending broke.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
