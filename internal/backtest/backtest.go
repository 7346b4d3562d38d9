// Package backtest measures what autofixd would have made of a repository's past bugs.
// Each is fixed again on its commit's parent, and the result meets the tests of the real fix.
package backtest

import (
	"context"
	"fmt"

	"autofixd/internal/attempt"
	"autofixd/internal/job"
	"autofixd/internal/localfix/checkout"
	"autofixd/internal/run"
	"autofixd/internal/source/frames"
	"autofixd/internal/text/phrase"
	"autofixd/internal/vcs"
	"autofixd/internal/verify"
	"autofixd/internal/workspace"
)

// mostBroken is how many of the first commits may fail to be set up before the commands are taken for the cause.
const mostBroken = 3

// Examiner runs the tests of a real fix.
type Examiner interface {
	Yardstick(ctx context.Context, known job.Change) (verify.Yardstick, error)
	Meets(ctx context.Context, tests verify.Yardstick, change job.Change) (bool, error)
}

// Backtest is one repository with one set of settings.
type Backtest struct {
	Source *checkout.Checkout
	// Commits are those that a person named. With none, the Last bugs that can be used are taken.
	Commits []string
	Last    int
	// Upstream puts the real fix through the proof, in place of a model's.
	Upstream bool

	Project, Model string
	Mapping        frames.Mapping
	IsTestFile     func(path string) bool
	// Choices tell the person where the commands and settings came from.
	Choices []string
	// Prepare sets a base up under root, and wires an attempt on it.
	Prepare func(ctx context.Context, mirror *vcs.Mirror, base job.Base, root string) (attempt.Attempt, Examiner, error)

	// Runner makes a run of each case. Folder keeps the cases of these settings, and WorkDir the one in hand.
	Runner          run.Runner
	Folder, WorkDir string
	USDPerFix       job.Money
	// Shelf has caches that were filled on an old commit, and so hold no later fix.
	Shelf workspace.Shelf
	// Say is given a line for the person who waits.
	Say func(text string)

	// oldest is the commit on whose parent the shelf is still to be filled, if any.
	oldest *checkout.Commit
}

// Run goes through the commits, and takes the result of each that an earlier call finished.
// With an error, the report has the cases so far.
func (b *Backtest) Run(ctx context.Context) (Report, error) {
	report := Report{Upstream: b.Upstream, Folder: b.Folder, Cases: []Case{}}
	commits, wanted, err := b.candidates(ctx)
	if err != nil {
		return report, err
	}
	for _, choice := range b.Choices {
		b.Say(choice)
	}
	b.Say(b.mostCost(commits, wanted))
	b.oldest = b.oldestToTry(commits[:min(wanted, len(commits))])
	broken := 0
	for _, commit := range commits {
		if report.Total.Cases == wanted {
			break
		}
		saved := b.load(commit)
		if !saved.Done {
			b.Say(fmt.Sprintf("\n%.10s %s", commit.Hash, commit.Subject))
			saved, err = b.try(ctx, commit, saved.Spent)
		}
		if err != nil {
			report.Total.CostUSD += saved.Spent.USD()
			report.Unfinished = err.Error()
			return report, err
		}
		report.add(saved.Case)
		if saved.broken != nil {
			broken++
		}
		if broken == mostBroken && len(report.Cases) == mostBroken && len(b.Commits) == 0 {
			report.Unfinished = "the commands cannot run here"
			return report, saved.broken
		}
	}
	return report, nil
}

// mostCost leaves out the cases that are paid for.
func (b *Backtest) mostCost(commits []checkout.Commit, wanted int) string {
	left := min(wanted, len(commits))
	for _, commit := range commits {
		saved := b.load(commit)
		if wanted == 0 || !saved.Done {
			break
		}
		if saved.Case.Skipped == "" {
			left, wanted = left-1, wanted-1
		}
	}
	var text string
	switch {
	case b.Upstream:
		return "This calls no model, and costs nothing."
	case left == 0:
		return "Each case has its result already, so this costs nothing."
	case b.USDPerFix == 0:
		text = fmt.Sprintf("This tries up to %s, and limits.usd_per_fix sets no cap on one.",
			phrase.Count(left, "fix attempt"))
	default:
		text = fmt.Sprintf("This spends at most %s: %s at limits.usd_per_fix (%s), which a last call may pass.",
			job.Money(left)*b.USDPerFix, phrase.Count(left, "case"), b.USDPerFix)
	}
	if b.Runner.USDPerDay > 0 {
		text += fmt.Sprintf(" It stops for the day at limits.usd_per_day (%s).", b.Runner.USDPerDay)
	}
	return text
}
