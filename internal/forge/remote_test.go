package forge_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/run/progress"
	standin "autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv/expect"
)

// These promises are those of the forges that have accounts.

func hearing(t *testing.T) (context.Context, *strings.Builder) {
	var heard strings.Builder
	return progress.WithRecorder(t.Context(), func(event progress.Event) { fmt.Fprintln(&heard, event.Text) }), &heard
}

func TestReviewersAndLabelsAreSetAndAnUnknownReviewerIsAWarning(t *testing.T) {
	onEachRemoteForge(t, func(t *testing.T, b bench) {
		b.settings.Reviewers, b.settings.Labels = []string{"nobody-here", "stranger", "colleague"}, []string{"bug", "team/é #1"}
		ctx, heard := hearing(t)
		request, err := b.connect().OpenMergeRequest(ctx, forge.NewMergeRequest{Title: "Mend", Body: marker.Lines(marker.Key("k")), Branch: "autofix/A", Base: "main"})
		expect.NoError(t, err)
		issue := openIssue(t, b.connect(), "a")
		if found := listOwn(t, b.connect()).MergeRequests[0]; fmt.Sprint(request.Reviewers, found.Reviewers) != "[colleague] [colleague]" {
			t.Errorf("reviewers %q, then %q", request.Reviewers, found.Reviewers)
		}
		if said := heard.String(); !strings.Contains(said, "nobody-here was not asked") || !strings.Contains(said, "stranger was not asked") || strings.Contains(said, "colleague") {
			t.Errorf("warnings: %s", said)
		}
		for _, labels := range [][]string{b.labels(request.Number), b.issueLabels(issue.Number)} {
			if !sameItems(labels, forge.Label, "bug", "team/é #1") {
				t.Errorf("labels %q", labels)
			}
		}
	})
}

func TestOnAPublicRepositoryStrangersMarkersAndClientsWordsStayOut(t *testing.T) {
	onEachRemoteForge(t, func(t *testing.T, b bench) {
		request := openRequest(t, b.connect(), "autofix/A", false)
		before := listOwn(t, b.connect())
		b.makePublic()
		issue := openIssue(t, b.connect(), "a")
		b.paste(issue.Number, marker.Lines(marker.Key("pasted")))

		if record := listOwn(t, b.connect()); before.Public || !record.Public || len(record.Issues) != 1 {
			t.Errorf("%+v, then %+v", before, record)
		}
		expect.NoError(t, b.connect().Comment(t.Context(), issue.Number, "pasted", "Again."))
		if ours := openIssue(t, b.connect(), "pasted"); ours.Title != "Crash" || b.comments(issue.Number) != 2 {
			t.Errorf("got %+v and %d comments", ours, b.comments(issue.Number))
		}
		expect.NoError(t, b.connect().CommentWithLabel(t.Context(), forge.LabelledComment{MergeRequest: request.Number, Token: "n", Body: "It works.\n\nMy card failed."}))
		if notes := b.notes(request.Number); !slices.Equal(notes, []string{"It works.\n\n" + marker.Lines(marker.Key("n"))}) {
			t.Errorf("notes: %q", notes)
		}
	})
}

func TestGitLabsIssuesAreConfidentialOnlyInPublic(t *testing.T) {
	server, _ := gitlabWithBranches(t)
	b := benchOf(t, server)
	openIssue(t, b.connect(), "a")
	b.makePublic()
	openIssue(t, b.connect(), "b")
	if issues := server.Issues(shop); issues[0].Confidential || !issues[1].Confidential {
		t.Errorf("%+v", issues)
	}
}

func TestGitLabDescribesItsToken(t *testing.T) {
	server, _ := gitlabWithBranches(t)
	server.SetAccess(standin.Access{Role: standin.Maintainer, Scopes: []string{"read_api"}, Expires: noon().AddDate(0, 1, 0)})
	access, err := benchOf(t, server).connect().(forge.Inspector).Access(t.Context())
	expect.NoError(t, err)
	if got := fmt.Sprint(access); got != "{"+access.Account+" Maintainer [read_api] 2026-04-01 00:00:00 +0000 UTC true false false}" || !strings.Contains(got, "_bot_") {
		t.Error(got)
	}
}
