package night

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"autofixd/internal/attempt"
	"autofixd/internal/escape"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/vcs"
)

func (v *visit) newCase() *job.Case {
	return &job.Case{ID: strings.ToLower(rand.Text()), Project: v.project.Name, Stage: job.StageFixing, Model: v.project.Model, Opened: v.Now()}
}

// work takes a case from wherever it stands to the forge, and adds its result
// to the summary. It returns an error only to end the visit.
func (v *visit) work(ctx context.Context, c *job.Case) error {
	ctx = job.WithScope(ctx, v.project.Name, c.Task.Name)
	if c.Stage.Resumable() {
		job.Recordf(ctx, job.EventStep, "Taking up the work of an earlier run")
	}
	err := v.judge(v.withCaseBudget(ctx, c), c)
	if err == nil && c.Stage == job.StageJudged {
		err = v.publish(ctx, c)
	}
	if err == nil {
		v.summary.Results = append(v.summary.Results, job.Result{Case: *c})
		return nil
	}
	v.addFailure(ctx, c, err)
	if endsVisit(ctx, err) {
		return errReported
	}
	return nil
}

func (v *visit) addFailure(ctx context.Context, c *job.Case, err error) {
	err = causeOf(ctx, err)
	result := job.Result{Case: *c, Failure: err}
	result.Verdict = job.Verdict{Outcome: job.Failed, Reasons: []job.Reason{job.FailureReason(err)}}
	v.summary.Results = append(v.summary.Results, result)
}

// judge brings a case to StageJudged, unless it fails or the day's money runs out.
func (v *visit) judge(ctx context.Context, c *job.Case) error {
	if c.Stage == job.StageJudged {
		return nil
	}
	if len(c.Setbacks) > retries {
		return v.abandon(ctx, c, fmt.Errorf("checking this fix failed %d times, so it is given up", len(c.Setbacks)))
	}
	// The try counts from its start, so that one which kills the daemon counts too.
	c.Setbacks = append(c.Setbacks, v.Now())
	err := v.reachVerdict(ctx, c)
	if err == nil && c.Verdict.Outcome != job.Skipped {
		c.Stage, c.Setbacks = job.StageJudged, nil
	}
	if err != nil && blameless(ctx, err) {
		c.Setbacks = c.Setbacks[:len(c.Setbacks)-1]
	}
	if c.Stage == job.StageFixing {
		c.Stage = job.StageAbandoned
	}
	return cmp.Or(err, v.out.saveCase(ctx, c, nil))
}

func (v *visit) abandon(ctx context.Context, c *job.Case, why error) error {
	c.Stage = job.StageAbandoned
	return cmp.Or(v.out.saveCase(ctx, c, nil), why)
}

func (v *visit) reachVerdict(ctx context.Context, c *job.Case) error {
	if !c.Judgment.Fixable {
		c.Verdict.Add(job.Reason{Code: job.NotFixable, Text: "This needs a person rather than a code change: " + c.Judgment.NotFixableReason})
		return nil
	}
	if err := v.out.saveCase(ctx, c, nil); err != nil {
		return err
	}
	result, err := v.attempt(ctx, c)
	c.Fix.Ending.Turns = max(c.Fix.Ending.Turns, result.Fix.Ending.Turns)
	if err != nil {
		return err
	}
	c.Fix, c.Verdict = result.Fix, result.Verdict
	// An issue would mark the error handled, when it only came last in the day.
	over, _ := errors.AsType[*llm.OverBudget](llm.CheckBudget(ctx))
	if over != nil && over.Setting == llm.DayLimit && c.Verdict.Has(job.EmptyDiff) && c.Verdict.Has(job.CostLimit) {
		c.Stage, c.Verdict = job.StageAbandoned, job.Verdict{Outcome: job.Skipped, Reasons: []job.Reason{*c.Fix.Ending.Limit}}
		return nil
	}
	if c.Verdict.Publishes() && c.Task.Revision == nil {
		job.Recordf(ctx, job.EventStep, "Writing the description")
		if c.Words, err = v.project.Describer.Describe(ctx, c.Task, c.Fix); err != nil {
			v.summary.Failure = err
		}
	}
	return context.Cause(ctx)
}

func (v *visit) attempt(ctx context.Context, c *job.Case) (attempt.Result, error) {
	if c.Stage == job.StageStaged {
		if _, err := v.restore(ctx, c); err != nil {
			return attempt.Result{}, err
		}
	}
	if err := v.prepare(ctx, c.Task.Base); err != nil {
		return attempt.Result{}, err
	}
	if c.Stage == job.StageStaged {
		return v.prepared.Resume(ctx, c.Task, c.Fix)
	}
	if c.Task.Revision == nil {
		c.Task.Branch = v.history.freeBranch(c.Task.Name)
	}
	return v.prepared.Run(ctx, c.Task, func(fix job.Fix) error { return v.keep(ctx, c, fix) })
}

func (v *visit) prepare(ctx context.Context, base job.Base) error {
	if v.preparedFor == base.Commit {
		return nil
	}
	v.preparedFor = ""
	prepared, err := v.project.Prepare(ctx, v.mirror, base)
	if err != nil {
		return job.BrokenProject{Err: err}
	}
	v.prepared, v.preparedFor, v.summary.Missing = prepared, base.Commit, prepared.Missing
	return nil
}

// keep saves a staged fix in the data folder, so that it is paid for once.
func (v *visit) keep(ctx context.Context, c *job.Case, fix job.Fix) error {
	objects, err := v.mirror.Export(fix.Change)
	if err != nil {
		return err
	}
	staged := *c
	staged.Fix, staged.Stage = fix, job.StageStaged
	if err := v.out.saveCase(ctx, &staged, objects); err != nil {
		return err
	}
	*c = staged
	return v.savePatch(c)
}

func (v *visit) savePatch(c *job.Case) (err error) {
	if c.PatchPath = ""; !c.Fix.Change.Empty() {
		name := filepath.Join(v.project.Name, escape.FileName(c.Task.Name)+".patch")
		c.PatchPath, err = v.Store.SaveFile(v.record, name, c.Fix.Change.Patch)
	}
	return err
}

// restore fetches the case's base branch and returns its tip. It also puts the
// saved fix back into the mirror, which may have been deleted since it was staged.
func (v *visit) restore(ctx context.Context, c *job.Case) (tip string, err error) {
	mirror := v.mirror
	base, err := mirror.Fetch(ctx, c.Task.Base.Branch)
	if errors.Is(err, vcs.ErrNoBranch) {
		return "", v.abandon(ctx, c, fmt.Errorf("the fix was made on %s, which is gone, so a later run starts it again", c.Task.Base.Branch))
	}
	if err != nil {
		return "", err
	}
	if _, err := mirror.Tree(c.Task.Base.Commit); err != nil {
		return "", v.abandon(ctx, c, fmt.Errorf("the fix was made on a commit that %s no longer has, so a later run starts it again: %w", base.Branch, err))
	}
	objects, err := v.Store.Objects(ctx, c.ID)
	if err == nil && objects != nil {
		err = mirror.Import(objects)
	}
	return base.Commit, cmp.Or(err, v.savePatch(c))
}
