package backtest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"autofixd/internal/attempt"
	"autofixd/internal/job"
	"autofixd/internal/llm"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/run"
	"autofixd/internal/run/progress"
	"autofixd/internal/source/frames"
	"autofixd/internal/state"
	"autofixd/internal/text/clip"
	"autofixd/internal/text/escape"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/workspace"
)

const longestSkip = 300

// trial is one commit under way.
//
// A box can read its mirror, so the real fix is in there only while its own tests run, in copies
// that are thrown away. Setup, the base's checks and the fixer get a mirror that has never held it.
type trial struct {
	*Backtest
	commit checkout.Commit
	saved  saved
	result job.Result

	mirror   *vcs.Mirror
	base     job.Base
	steps    attempt.Attempt
	examiner Examiner
}

// try makes one run of a commit. An error means that the commit has no result yet.
func (b *Backtest) try(ctx context.Context, commit checkout.Commit, spent job.Money) (saved, error) {
	t := &trial{Backtest: b, commit: commit, saved: saved{Spent: spent, Case: Case{
		Commit: commit.Hash, Subject: b.Runner.Scrubber.Hide(commit.Subject), Reasons: []job.Reason{},
		Skipped: b.unfit(commit),
	}}}
	if t.saved.Case.Skipped != "" {
		return t.saved, nil
	}
	t.saved.Case.Folder = b.folderOf(commit)
	t.result.Case = job.Case{Project: b.Project, Model: b.Model, Opened: b.Runner.Now(), Carried: spent}
	t.result.Task.Name = "BACKTEST"

	var transcript strings.Builder
	runner := b.Runner
	runner.Watch = func(event progress.Event) {
		fmt.Fprintf(&transcript, "--- %s\n%s\n", event.Kind, escape.Terminal(event.Text))
		b.Runner.Watch(event)
	}
	_, err := runner.Run(ctx, run.Work{
		StartedBy: "backtest",
		Do: func(ctx context.Context, record state.Run, report *job.RunReport) {
			if err := t.conduct(ctx); err != nil {
				t.result.Failure = job.CauseOf(ctx, err)
				t.result.Verdict = job.FailedVerdict(ctx, t.result.Failure)
			}
			runner.Keep(ctx, record, t.result)
			report.Projects = []job.ProjectReport{{Name: b.Project, Results: []job.Result{t.result}}}
		},
		Summarize: func(job.RunReport) string { return "Backtest of " + commit.Hash + ": " + t.saved.Case.Folder },
	})
	if err != nil {
		return t.saved, err
	}
	failure := t.result.Failure
	if failure != nil && (ctx.Err() != nil || job.KindOf(failure) != job.Lasting) {
		return t.saved, failure
	}
	t.conclude()
	return t.saved, errors.Join(keep(t.saved.Case.Folder, transcriptFile, []byte(transcript.String())), t.saved.save())
}

func (t *trial) conclude() {
	c := &t.saved.Case
	t.saved.Done = t.saved.broken == nil
	if c.Skipped != "" {
		t.Say("Skipped: " + c.Skipped)
		return
	}
	c.Outcome, c.Turns, c.CostUSD = t.result.Verdict.Outcome, t.result.Fix.Ending.Turns, t.saved.Spent.USD()
	for _, reason := range t.result.Verdict.Reasons {
		reason.Text, reason.Detail = t.Runner.Scrubber.Hide(reason.Text), t.Runner.Scrubber.Hide(reason.Detail)
		c.Reasons = append(c.Reasons, reason)
	}
}

func (t *trial) skip(why string) {
	t.saved.Case.Skipped = clip.Line(t.Runner.Scrubber.Hide(why), longestSkip)
	t.result.Verdict = job.Verdict{Outcome: job.Skipped}
}

func (t *trial) conduct(ctx context.Context) (err error) {
	if over := llm.OverForToday(ctx); over != nil && !t.Upstream {
		return forToday(over)
	}
	// A later commit's copy would hold this one's fix.
	if err := workspace.Remove(t.WorkDir); err != nil {
		return vcs.DiskProblem(err)
	}
	defer func() { err = errors.Join(err, vcs.DiskProblem(workspace.Remove(t.WorkDir))) }()

	if err := t.fillShelf(ctx); err != nil {
		return err
	}
	tests, known, err := t.qualify(ctx)
	if err != nil && ctx.Err() == nil && job.KindOf(err) == job.Lasting {
		t.saved.broken = err
		t.skip(err.Error())
		return nil
	}
	if err != nil {
		return err
	}
	if tests.Unfit != "" {
		t.skip(tests.Unfit)
		return nil
	}
	if tests.NeedsFix {
		t.saved.Case.Note = "its tests do not load on the parent, so they may need names that only the real fix has"
	}
	if err := t.describe(tests); err != nil {
		return err
	}
	if t.Upstream {
		return t.prove(ctx, known)
	}
	return t.fix(ctx, tests)
}

// prepare makes the mirror anew, with nothing after the commit's parent. What setup left is used again.
func (t *trial) prepare(ctx context.Context) error {
	dir := filepath.Join(t.WorkDir, workspace.MirrorFolder)
	if err := workspace.Remove(dir); err != nil {
		return vcs.DiskProblem(err)
	}
	mirror, err := vcs.OpenMirror(dir, vcs.Remote{URL: t.Source.Root})
	if err != nil {
		return err
	}
	t.mirror = mirror
	err = mirror.Receive(func(gitDir string) (err error) {
		t.base, err = t.Source.CopyBefore(ctx, gitDir, t.commit)
		return err
	})
	if err != nil {
		return err
	}
	t.steps, t.examiner, err = t.Prepare(ctx, mirror, t.base, t.WorkDir)
	return err
}

func (t *trial) admitRealFix(ctx context.Context) error {
	return t.mirror.Receive(func(gitDir string) error { return t.Source.CopyCommit(ctx, gitDir, t.commit) })
}

func (t *trial) qualify(ctx context.Context) (tests verify.Yardstick, known job.Change, _ error) {
	if err := t.prepare(ctx); err != nil {
		return tests, known, err
	}
	if err := t.admitRealFix(ctx); err != nil {
		return tests, known, err
	}
	known, err := t.mirror.Change(t.commit.Parent, t.commit.Hash)
	if err != nil {
		return tests, known, err
	}
	tests, err = t.examiner.Yardstick(ctx, known)
	return tests, known, errors.Join(err, keep(t.saved.Case.Folder, realFile, known.Patch))
}

// describe writes the task as a night would have had it.
func (t *trial) describe(tests verify.Yardstick) error {
	tree, err := t.mirror.Tree(t.base.Commit)
	if err != nil {
		return err
	}
	mapper := frames.NewMapper(tree, t.Mapping)
	task := &t.result.Task
	task.Error = t.Runner.Scrubber.Error(bugOf(t.commit.Subject, tests.Failures, mapper, t.IsTestFile))
	task.Base, task.Parent, task.Branch = t.base, t.base.Commit, t.base.Branch
	task.Sites = mapper.Sites(task.Error.Latest)
	t.saved.Case.Given = task.Error.Title
	return nil
}

func (t *trial) prove(ctx context.Context, known job.Change) error {
	t.steps.Checks.Reviewer = nil
	done, err := t.steps.Resume(ctx, t.result.Task, job.Fix{Change: known})
	t.result.Fix, t.result.Verdict, t.saved.Case.Right = done.Fix, done.Verdict, true
	return err
}

func (t *trial) fix(ctx context.Context, tests verify.Yardstick) error {
	if err := t.prepare(ctx); err != nil {
		return err
	}
	paying := run.WithCaseBudget(ctx, t.USDPerFix, &t.result.Case, func(context.Context) error {
		t.saved.Spent = t.result.Carried + t.result.Cost
		return t.saved.save()
	})
	done, err := t.steps.Run(paying, t.result.Task, func(fix job.Fix) error {
		return keep(t.saved.Case.Folder, fixFile, fix.Change.Patch)
	})
	t.result.Fix, t.result.Verdict = done.Fix, done.Verdict
	if err != nil {
		return err
	}
	if err := interruption(ctx, done); err != nil {
		return err
	}
	if err := t.admitRealFix(ctx); err != nil {
		return err
	}
	t.saved.Case.Right, err = t.examiner.Meets(ctx, tests, done.Fix.Change)
	return err
}

// interruption is nil unless an outage or the day's budget decided the verdict, which then measures nothing.
func interruption(ctx context.Context, done attempt.Result) error {
	over, reasons := llm.OverForToday(ctx), done.Verdict.Reasons
	cut := slices.IndexFunc(reasons, func(reason job.Reason) bool {
		return reason.Transient || reason.Code == job.CostLimit && over != nil
	})
	switch {
	case cut < 0:
		return done.RepairOutage
	case over != nil:
		return forToday(over)
	}
	return &job.Problem{
		Kind: job.Transient, Cause: strings.TrimSuffix(reasons[cut].Text, "."), Remedy: "Try again later.",
	}
}

func forToday(over *llm.OverBudget) error {
	return &job.Problem{
		Kind: job.Transient, Err: over, Cause: over.Error(), Remedy: "Raise it in the config, or wait for tomorrow.",
	}
}
