package night

import (
	"context"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/text/clip"
)

const reportTitleWidth = 80

// reported works on a person's bug report. Its words alone start a fix only once
// a maintainer has approved it; until then they can only point to a tracked error.
func (v *visit) reported(ctx context.Context, report job.BugReport) error {
	approved := report.Phase == job.ReportApproved
	for _, c := range v.steps.ledger.Unfinished() {
		if !c.Covers(report.Key()) {
			continue
		}
		// An approved report whose issue is still owed goes on to its fix.
		if err := v.work(ctx, c); err != nil || !approved || !c.Verdict.Has(job.NeedsMaintainer) {
			return err
		}
	}
	c := v.steps.ledger.NewCase()
	c.Task = job.Task{Name: report.Name(), Error: report.AsError()}
	c.Judgment = job.Judgment{Fixable: true, IssueTitle: clip.Line(c.Task.Error.Title, reportTitleWidth)}
	earlier := v.steps.ledger.Handled(report.Key())
	_, proposed := v.steps.ledger.MergeRequest(report.Key())
	switch {
	case earlier != nil && (proposed || !approved):
		v.addSkipped(ctx, c.Task, *earlier)
		return nil
	case approved:
		return v.fixFromWords(ctx, c)
	}
	matched, err := v.match(v.steps.ledger.WithBudget(ctx, c), report)
	if matched != nil {
		v.summary.Matched = matched.Key
		return v.named(ctx, *matched)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	why := "It matches no current Sentry error"
	if err != nil {
		// A report is not lost for want of Sentry or the model.
		progress.Recordf(ctx, progress.Warning, "cannot match the report: %v", err)
		why = "It could not be compared with Sentry's errors"
	}
	c.Verdict.Add(job.Reason{
		Code: job.NeedsMaintainer, Text: why + ", so a fix starts only when a maintainer asks for one.",
	})
	if err := v.steps.ledger.Judged(ctx, c); err != nil {
		return err
	}
	return v.work(ctx, c)
}

func (v *visit) match(ctx context.Context, report job.BugReport) (*job.TrackedError, error) {
	progress.Recordf(ctx, progress.Step, "Matching %s against Sentry's errors", report.Name())
	window, err := v.steps.ledger.Window(ctx)
	if err != nil {
		return nil, err
	}
	current, err := v.steps.intake.List(ctx, window)
	if err != nil {
		return nil, err
	}
	return v.steps.triage.Match(ctx, report.Text, current.Errors)
}

func (v *visit) fixFromWords(ctx context.Context, c *job.Case) error {
	if !v.mayStart(ctx) {
		v.skipHeld(ctx, c.Task)
		return nil
	}
	base, err := v.fetchBase(ctx)
	if err != nil {
		return err
	}
	c.Task.Base, c.Task.Parent = base, base.Commit
	if err := v.checkRules(ctx, c.Task); err != nil {
		return err
	}
	return v.work(ctx, c)
}
