package job_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
)

func TestTraceLeadsWithTheCause(t *testing.T) {
	caller := job.Frame{Function: "handle", Filename: "web.py", Line: 3}
	failing := job.Frame{Function: "total", Filename: "cart.py", Line: 7, InApp: true, Source: []job.SourceLine{{Number: 6, Text: "a"}, {Number: 7, Text: "  b"}}}
	occurrence := job.Occurrence{
		Message:    "checkout failed",
		Exceptions: []job.Exception{{Type: "KeyError", Value: "sku", Frames: []job.Frame{caller, failing}}, {Type: "CartError"}},
		Thread:     &job.Thread{Name: "main", Frames: []job.Frame{{}}},
	}
	equal(t, occurrence.Trace(), `checkout failed
KeyError: sku
  at total (cart.py:7)
  at handle (web.py:3)

which led to CartError
in thread main
  at ? (unknown file)`)
	equal(t, (&job.Occurrence{Title: "only a title"}).Trace(), "only a title")
	equal(t, occurrence.TopFrames(5), []job.Frame{failing})
	equal(t, []string{failing.Code(), caller.Code()}, []string{"b", ""})
}

func TestDeepStackKeepsTheApplicationsFrames(t *testing.T) {
	frames := append([]job.Frame{{Function: "mine", InApp: true}}, slices.Repeat([]job.Frame{{Function: "framework"}}, 100)...)
	trace := (&job.Occurrence{Exceptions: []job.Exception{{Frames: frames}}}).Trace()
	if !strings.HasSuffix(trace, "at mine (unknown file)\n  (75 more frames)") {
		t.Error(trace)
	}
	equal(t, len((&job.Occurrence{Thread: &job.Thread{Frames: frames[1:]}}).TopFrames(3)), 3)
}

func TestReportListsEveryFailure(t *testing.T) {
	attempt, project, run := errors.New("attempt"), errors.New("project"), errors.New("run")
	report := job.Report{Failure: run, Projects: []job.ProjectReport{{}, {Failure: project, Results: []job.Result{{}, {Failure: attempt}}}}}
	equal(t, report.Failures(), []error{attempt, project, run})
}
