package gitlab

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	standin "autofixd/internal/standin/gitlab"
)

func wantCounts(t *testing.T, record forge.Record, issues, requests int) {
	t.Helper()
	if len(record.Issues) != issues || len(record.MergeRequests) != requests {
		t.Errorf("want %d issues and %d merge requests, got %+v", issues, requests, record)
	}
}

func TestAPastedMarkerCountsForNothing(t *testing.T) {
	b := newBench(t)
	line := marker.Lines(marker.Key("k"))
	for i, person := range []standin.Person{stranger, reporter, {Username: "group_7_bot_posing"}} {
		b.must(b.OpenIssue(shop, person, "Mine", line))
		b.must(b.OpenMergeRequest(shop, person, branch, "Mine", line))
		b.must(b.RelabelIssue(shop, i+1, forge.Label))
		b.must(b.RelabelMergeRequest(shop, i+1, forge.Label))
		b.must(b.Comment(shop, 1, person, marker.Lines(marker.Key("again"))))
	}
	b.must(b.OpenIssue(shop, developer, "Quoting", line))
	b.must(b.OpenIssue(shop, developer, "Please fix", "No marker", forge.Label))
	wantCounts(t, b.listOwn(), 0, 0)

	b.must(b.openIssue())
	b.must(b.openRequest())
	b.must(b.comment())
	record := b.listOwn()
	wantCounts(t, record, 1, 1)
	if notes := b.Issues(shop)[0].Notes; record.Issues[0].Number != 6 || record.MergeRequests[0].Number != 4 || len(notes) != 4 {
		t.Errorf("%+v, notes %+v", record, notes)
	}
}

func TestWorkIsFoundAfterItsLabelOrItsAuthorIsGone(t *testing.T) {
	start := func() (b *bench, author string) {
		b = newBench(t)
		b.must(b.openIssue())
		b.must(b.comment())
		b.must(b.openRequest())
		return b, b.listOwn().Author
	}
	t.Run("label", func(t *testing.T) {
		b, author := start()
		b.must(b.RelabelIssue(shop, 1, "bug"))
		b.must(b.RelabelMergeRequest(shop, 1))
		wantCounts(t, b.listOwn(), 1, 1)

		b.RotateBot(secret)
		f := b.forge()
		record, err := f.ListOwn(t.Context(), []string{"local", author, author})
		b.must(err)
		wantCounts(t, record, 1, 1)
		b.must(f.OpenIssue(t.Context(), forge.NewIssue{Token: "k", Title: "Crash"}))
		if issues := b.Issues(shop); record.Author == author || len(issues) != 1 || !slices.Equal(issues[0].Labels, []string{"bug"}) {
			t.Errorf("author %s, issues %+v", record.Author, issues)
		}
	})
	t.Run("token", func(t *testing.T) {
		b, author := start()
		b.RotateBot(secret)
		wantCounts(t, b.listOwn(), 1, 1)
		wantCounts(t, b.listOwn(author), 1, 1)
		b.must(b.openIssue())
		b.must(b.comment())
		if issues := b.Issues(shop); len(issues) != 1 || len(issues[0].Notes) != 1 {
			t.Errorf("issues: %+v", issues)
		}
	})
	t.Run("account", func(t *testing.T) {
		b, author := start()
		b.RotateBot(secret)
		b.DeleteFormerBots()
		// A deleted user's issue could be anyone's.
		wantCounts(t, b.listOwn(author), 0, 1)
	})
}

func TestEveryPageIsReadOrNone(t *testing.T) {
	b := newBench(t)
	for range 2*pageSize + 1 {
		b.must(b.OpenIssue(shop, developer, "From a personal token", marker.Lines(marker.Key("k")), forge.Label))
	}
	asked := b.disturb(0, http.MethodGet, "/members/all/1004", nil)
	if issues := b.listOwn().Issues; len(issues) != 201 || issues[0].Number != 1 || issues[200].Number != 201 || asked.Load() != 1 {
		t.Errorf("%d issues, and %d questions about their author", len(issues), asked.Load())
	}
	b.serve(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("page") == "3" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		b.ServeHTTP(w, r)
	})
	_, err := b.forge().ListOwn(t.Context(), nil)
	wantProblem(t, err, job.Transient, "HTTP 503")
}

func TestWhoIsWaitedFor(t *testing.T) {
	b := newBench(t)
	b.must(b.openRequest())
	for want, reviewers := range map[string][]string{"assignee": nil, "first second": {"first", "second"}} {
		b.must(b.Assign(shop, 1, reviewers, []string{"assignee"}))
		if got := strings.Join(b.listOwn().MergeRequests[0].Reviewers, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALockedMergeRequestIsOpen(t *testing.T) {
	b := newBench(t)
	b.must(b.openRequest())
	b.serve(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder()
		b.ServeHTTP(reply, r)
		answer(reply.Code, strings.ReplaceAll(reply.Body.String(), `"opened"`, `"locked"`))(w, r)
	})
	if state := b.listOwn().MergeRequests[0].State; state != forge.Opened {
		t.Errorf("got %q", state)
	}
}
