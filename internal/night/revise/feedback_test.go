package revise

import (
	"slices"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/text/redact"
	"autofixd/internal/vcs"
)

func TestWhichCommentsAskForSomething(t *testing.T) {
	mr := &mergeRequest{answered: []marker.Key{"comment/answered"}, now: forge.Details{Comments: []forge.Comment{
		{ID: "answered", Thread: "a", Body: "Rename it."},
		{ID: "ours", Thread: "a", Body: "Done. <!-- hidden -->", Ours: true},
		{ID: "new", Thread: "a", Body: "The test too."},
		{ID: "resolved", Thread: "b", Body: "Why?", Resolved: true},
		{ID: "blank", Thread: "c", Body: " \n"},
	}}}
	got := (&Reviser{Scrubber: redact.NewScrubber()}).comments(mr)
	if len(got) != 1 || got[0].Token != "comment/new" || got[0].Before != "Reviewer: Rename it.\nYou: Done.\n" {
		t.Errorf("got %+v", got)
	}
}

func revised(answers ...marker.Key) vcs.OwnCommit {
	return vcs.OwnCommit{Message: "Revise\n\n" + marker.RevisionTrailers("base", answers)}
}

func TestAPushedRevisionIsOwedTheRepliesThatItLacks(t *testing.T) {
	mr := &mergeRequest{answered: []marker.Key{"conflict/a"}}
	mr.branch.Commits = []vcs.OwnCommit{revised("comment/1", "comment/deleted", "pipeline/a", "conflict/a")}
	got := job.Tokens(mr.owed([]job.Feedback{{Token: "comment/1"}, {Token: "comment/later"}}))
	if !slices.Equal(got, []marker.Key{"comment/1", "pipeline/a"}) {
		t.Errorf("got %q", got)
	}
}

func TestRevisionsAreCountedThoughSquashedOrTheirRepliesDeleted(t *testing.T) {
	squashed := &mergeRequest{answered: []marker.Key{"revision/a", "revision/a", "revision/b", "comment/1"}}
	deleted := &mergeRequest{branch: vcs.Divergence{Commits: []vcs.OwnCommit{revised(), revised(), {Message: "Fix"}}}}
	if squashed.timesRevised() != 2 || deleted.timesRevised() != 2 {
		t.Errorf("got %d and %d", squashed.timesRevised(), deleted.timesRevised())
	}
}
