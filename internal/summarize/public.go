package summarize

import (
	"cmp"
	"fmt"
	"strings"

	"autofixd/internal/job"
	"autofixd/internal/source/crash"
)

const keptPrivate = "This repository is public, so the error's text, " +
	"the models' words and all output stay in Sentry and on autofixd's host."

// shown returns the case as the forge may see it. For a public repository that is
// a new one, made of what cannot quote the event: any model and any test may, so
// none of their words are taken, and a field that is added later stays private.
func (w Writer) shown(c *job.Case) *job.Case {
	if !w.Public {
		return c
	}
	public := &job.Case{
		ID: c.ID, Project: c.Project, Model: c.Model, Cost: c.Cost, Commit: c.Commit, StagingURL: c.StagingURL,
		Task:     job.Task{Name: c.Task.Name, Error: bare(c.Task.Error)},
		Judgment: job.Judgment{IssueTitle: typeAndPlace(c.Task), IssueBody: keptPrivate},
		Words:    job.Words{Title: "Stop " + typeAndPlace(c.Task), RootCause: keptPrivate},
		Fix:      job.Fix{Change: c.Fix.Change, Ending: job.Ending{Turns: c.Fix.Ending.Turns}},
		Verdict: job.Verdict{
			Outcome: c.Verdict.Outcome, Proven: c.Verdict.Proven, Evidence: bareEvidence(c.Verdict.Evidence),
		},
	}
	if c.Words.ToDo() != "" {
		public.Words.BeforeDeploy = new("(They are in the summary of autofixd's run, since this repository is public.)")
	}
	if c.Task.Error.Reported != "" {
		public.Words.Title = "Address " + c.Task.Name
	}
	if sites := c.Fix.SitesOf(c.Task); len(sites) > 0 {
		public.Fix.Sites = []job.Site{{Path: sites[0].Path, Line: sites[0].Line, Guess: sites[0].Guess}}
	}
	for _, other := range c.Others {
		public.Others = append(public.Others, bare(other))
	}
	for _, reason := range c.Verdict.Reasons {
		if !public.Verdict.Has(reason.Code) {
			public.Verdict.Reasons = append(public.Verdict.Reasons, job.Reason{
				Code: reason.Code, Text: strings.ReplaceAll(string(reason.Code), "_", " "),
			})
		}
	}
	return public
}

// typeAndPlace is as "TypeError in cart/price.js (SHOP-7)".
func typeAndPlace(task job.Task) string {
	if task.Error.Reported != "" {
		return "A reported bug (" + task.Name + ")"
	}
	text := ""
	if latest := task.Error.Latest; latest != nil && len(latest.Exceptions) > 0 {
		text = latest.Exceptions[0].Type
	}
	text = cmp.Or(text, "an error")
	if len(task.Sites) > 0 {
		text += " in " + task.Sites[0].Path
	}
	return fmt.Sprintf("%s (%s)", text, task.Name)
}

// bare keeps an error's names, its types, and the places of its frames.
func bare(full job.TrackedError) job.TrackedError {
	kept := job.TrackedError{Key: full.Key, ShortID: full.ShortID, Permalink: full.Permalink}
	if full.Reported != "" {
		kept.Reported = "They are left out, since this repository is public."
	}
	if full.Latest == nil {
		return kept
	}
	kept.Latest = &crash.Occurrence{}
	for _, exception := range full.Latest.Exceptions {
		kept.Latest.Exceptions = append(kept.Latest.Exceptions, crash.Exception{
			Type: exception.Type, Frames: places(exception.Frames),
		})
	}
	if thread := full.Latest.Thread; thread != nil {
		kept.Latest.Thread = &crash.Thread{Frames: places(thread.Frames)}
	}
	return kept
}

func places(frames []crash.Frame) []crash.Frame {
	var kept []crash.Frame
	for _, frame := range frames {
		// A script's address is that of the page it was on, query and all.
		path := frame.Path()
		if end := strings.IndexAny(path, "?#"); end >= 0 {
			path = path[:end]
		}
		kept = append(kept, crash.Frame{
			Filename: path, Module: frame.Module, Function: frame.Function, Line: frame.Line, InApp: frame.InApp,
		})
	}
	return kept
}

// bareEvidence numbers the new tests, which a model named.
func bareEvidence(full job.Evidence) job.Evidence {
	kept := job.Evidence{
		Base: full.Base, Checks: full.Checks, Runners: full.Runners,
		SuiteBefore: full.SuiteBefore, SuiteAfter: full.SuiteAfter, ShowsError: full.ShowsError, Refusal: full.Refusal,
	}
	for i, test := range full.NewTests {
		kept.NewTests = append(kept.NewTests, job.TestResult{
			Name: fmt.Sprint("new test ", i+1), Before: test.Before, After: test.After, Old: test.Old,
		})
	}
	return kept
}
