package job_test

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"testing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestGravestReasonDecidesInAnyOrder(t *testing.T) {
	for outcome, codes := range map[job.Outcome][]job.ReasonCode{
		job.Draft:     {job.TurnLimit, job.CostLimit, job.LintFailed, job.TestRegressed, job.NoFailingTest, job.HidesSymptom, job.ReviewUnavailable, job.BaseMoved},
		job.IssueOnly: {job.NotFixable, job.EmptyDiff, job.ProtectedPath, job.LinkLeaves, job.HoldsSecret, job.TooLarge, job.Unrelated},
	} {
		for _, code := range codes {
			reason, mild := job.Reason{Code: code}, job.Reason{Code: job.TestFlaky}
			for _, reasons := range [][]job.Reason{{reason}, {reason, mild}, {mild, reason}} {
				verdict := job.Verdict{Outcome: job.Ready, Proven: true}
				verdict.Add(reasons...)
				equal(t, verdict, job.Verdict{Outcome: outcome, Reasons: reasons})
			}
		}
	}
	verdict := job.Verdict{Outcome: job.Ready, Proven: true}
	verdict.Add()
	equal(t, verdict, job.Verdict{Outcome: job.Ready, Proven: true})
}

func TestOnlyReadyAndDraftArePushed(t *testing.T) {
	for outcome, want := range map[job.Outcome]bool{job.Ready: true, job.Draft: true, job.IssueOnly: false, job.Skipped: false, job.Failed: false, "": false} {
		equal(t, job.Verdict{Outcome: outcome}.Publishes(), want)
	}
}

func TestMoney(t *testing.T) {
	equal(t, job.Dollars(0.1)+job.Dollars(0.2), job.Dollars(0.3))
	equal(t, job.Dollars(2.5), 25_000_000_000)
	equal(t, job.Dollars(0.57).USD(), 0.57)
	for usd, want := range map[float64]string{0: "$0.00", 0.0042: "$0.0042", 0.01: "$0.01", 1234.567: "$1234.57"} {
		equal(t, job.Dollars(usd).String(), want)
	}
}

func TestProblem(t *testing.T) {
	wrapped := fmt.Errorf("shop: %w", &job.Problem{Kind: job.Transient, Cause: "it broke", Remedy: "Wait.", Err: io.EOF})
	equal(t, wrapped.Error(), "shop: it broke. Wait.")
	equal(t, job.KindOf(wrapped), job.Transient)
	equal(t, errors.Is(wrapped, io.EOF), true)
	equal(t, job.KindOf(io.EOF), job.Lasting)
	equal(t, (&job.Problem{Cause: "it broke"}).Error(), "it broke")
}

func TestLevelsRank(t *testing.T) {
	levels := []job.Level{"debug", job.LevelInfo, job.LevelWarning, job.LevelError, job.LevelFatal}
	for i, level := range levels[1:] {
		if level.Severity() <= levels[i].Severity() {
			t.Errorf("%s does not outrank %s", level, levels[i])
		}
	}
}

// Forges hold markers for years: another spelling would open everything again.
func TestOutput(t *testing.T) {
	equal(t, []bool{job.Output{}.OK(), job.Output{ExitCode: 1}.OK(), job.Output{TimedOut: true}.OK()}, []bool{true, false, false})
	equal(t, job.Output{Stdout: "  out\n\n", Stderr: "err\n"}.Text(), "  out\nerr")
	equal(t, job.Output{Stderr: "err"}.Text(), "err")
}

func TestChange(t *testing.T) {
	version := job.FileVersion{Blob: "abc"}
	added, deleted := job.FileChange{Path: "new", After: version}, job.FileChange{Path: "old", Before: version}
	change := job.Change{Files: []job.FileChange{added, deleted}}
	equal(t, []bool{added.Added(), added.Deleted(), deleted.Added(), deleted.Deleted()}, []bool{true, false, false, true})
	equal(t, []bool{change.Empty(), job.Change{}.Empty()}, []bool{false, true})
	equal(t, change.Paths(), []string{"new", "old"})
}

func TestPlainGoErrorsShareACauseOnlyInTheSameWords(t *testing.T) {
	cause := func(kind, words string) marker.Key {
		return job.Task{Sites: []job.Site{{Path: "report.go", Line: 9}},
			Error: job.TrackedError{Latest: &crash.Occurrence{Exceptions: []crash.Exception{{Type: kind, Value: words}}}}}.Cause()
	}
	equal(t, cause("*errors.errorString", `order 17 has no item "a"`), cause("*errors.errorString", `order x9 has no item "b c"`))
	equal(t, cause("*errors.errorString", "no such order") == cause("*errors.errorString", "the card was refused"), false)
	equal(t, cause("KeyError", "price"), cause("KeyError", "tax"))
}

func TestAGuessedPlaceGivesNoCause(t *testing.T) {
	task := job.Task{Sites: []job.Site{{Path: "pay.ts", Line: 9, Guess: true}},
		Error: job.TrackedError{Latest: &crash.Occurrence{Exceptions: []crash.Exception{{Type: "TypeError"}}}}}
	equal(t, task.Cause(), "")
}

func TestReportListsEveryFailure(t *testing.T) {
	attempt, project, run := errors.New("attempt"), errors.New("project"), errors.New("run")
	report := job.RunReport{Failure: run, Projects: []job.ProjectReport{{}, {Failure: project, Results: []job.Result{{}, {Failure: attempt}}}}}
	equal(t, report.Failures(), []error{attempt, project, run})
}
