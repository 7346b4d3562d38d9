package gitlab

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	standin "autofixd/internal/standin/gitlab"
)

// writes are by the end of their path. Each runs on a project with one issue of a person's.
var writes = map[string]struct {
	write func(*bench) error
	count func(*bench) int
}{
	"/issues":         {func(b *bench) error { _, err := b.openIssue(); return err }, func(b *bench) int { return len(b.Issues(shop)) - 1 }},
	"/notes":          {(*bench).comment, func(b *bench) int { return len(b.Issues(shop)[0].Notes) }},
	"/merge_requests": {func(b *bench) error { _, err := b.openRequest(); return err }, func(b *bench) int { return len(b.MergeRequests(shop)) }},
}

func TestAnUnclearWriteIsMadeOnce(t *testing.T) {
	faults := map[string]http.HandlerFunc{
		"502":         answer(502, "<html>"),
		"429":         answer(429, "", "RateLimit-Reset", "9999999999"),
		"no reply":    func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"cut reply":   answer(201, `{"id":`, "Content-Length", "500"),
		"short reply": answer(201, `{"id":`),
	}
	for path, test := range writes {
		for name, fault := range faults {
			for tookEffect, wantPosts := range map[bool]int32{true: 1, false: 2} {
				b := newBench(t)
				b.must(b.OpenIssue(shop, developer, "A person's", ""))
				posts := b.disturb(1, http.MethodPost, path, func(w http.ResponseWriter, r *http.Request) {
					if tookEffect {
						b.ServeHTTP(httptest.NewRecorder(), r)
					}
					fault(w, r)
				})
				if err := test.write(b); err != nil || test.count(b) != 1 || posts.Load() != wantPosts {
					t.Errorf("%s, %s, took effect %t: %d made by %d posts, %v", path, name, tookEffect, test.count(b), posts.Load(), err)
				}
			}
		}
	}
}

func TestNothingIsWrittenWhenTheLookFails(t *testing.T) {
	for path, test := range writes {
		b := newBench(t)
		b.must(b.OpenIssue(shop, developer, "A person's", ""))
		looks := b.disturb(100, http.MethodGet, path, answer(500, ""))
		wantProblem(t, test.write(b), job.Transient, "HTTP 500")
		if test.count(b) != 0 || int(looks.Load()) != b.settings.Retry.Tries {
			t.Errorf("%s: %d made after %d looks", path, test.count(b), looks.Load())
		}
	}
}

func TestWhatIsOpenedIsLabelled(t *testing.T) {
	b := newBench(t)
	b.must(b.openIssue())
	b.must(b.openRequest())
	issue, request := b.Issues(shop)[0], b.MergeRequests(shop)[0]
	if want := []string{"autofix"}; !slices.Equal(issue.Labels, want) || !slices.Equal(request.Labels, want) ||
		issue.Description != "It crashes.\n\n<!-- autofixd:k -->" || request.Base != "main" {
		t.Errorf("%+v, %+v", issue, request)
	}
}

func TestABranchThatWasJustPushedIsWaitedFor(t *testing.T) {
	lag := answer(400, `{"message":{"source_branch":["does not exist"]}}`)
	b := newBench(t)
	b.disturb(3, http.MethodPost, "", lag)
	_, err := b.openRequest()
	wantProblem(t, err, job.Transient, "does not exist")
	b.disturb(2, http.MethodPost, "", lag)
	b.must(b.openRequest())
}

func TestAPersonsMergeRequestIsLeftAlone(t *testing.T) {
	b := newBench(t)
	var theirs []standin.MergeRequest
	// They open it between our look and our write.
	b.disturb(1, http.MethodPost, "", func(w http.ResponseWriter, r *http.Request) {
		_, _ = b.OpenMergeRequest(shop, developer, branch, "Theirs", "Text")
		theirs = b.MergeRequests(shop)
		b.ServeHTTP(w, r)
	})
	request, err := b.openRequest()
	if err != nil || request.Title != "Theirs" || !reflect.DeepEqual(b.MergeRequests(shop), theirs) {
		t.Errorf("got %+v, %v among %+v", request, err, b.MergeRequests(shop))
	}
}

func TestOursComesBeforeAPersonsOnTheSameBranch(t *testing.T) {
	b := newBench(t)
	b.must(b.openRequest())
	b.must(b.CloseMergeRequest(shop, 1))
	b.must(b.OpenMergeRequest(shop, developer, branch, "Theirs", "Text"))
	if request, err := b.openRequest(); err != nil || request.Number != 1 || request.State != forge.Closed {
		t.Errorf("got %+v, %v", request, err)
	}
	if request, err := b.forge().OpenMergeRequest(t.Context(), forge.NewMergeRequest{Title: "Mend", Base: "main"}); err == nil {
		t.Errorf("no branch got %+v", request)
	}
}

func TestARefusedWriteIsNotRepeated(t *testing.T) {
	b := newBench(t)
	posts := b.disturb(0, http.MethodPost, "", nil)
	_, err := b.forge().OpenIssue(t.Context(), forge.NewIssue{Token: "k", Title: strings.Repeat("a", 256)})
	wantProblem(t, err, job.Lasting, "is too long")
	_, err = b.forge().OpenMergeRequest(t.Context(), forge.NewMergeRequest{Title: "Mend", Branch: branch, Base: "trunk"})
	wantProblem(t, err, job.Lasting, "target_branch")
	wantProblem(t, b.comment(), job.Lasting, "issue 1")
	b.SetAccess(standin.Access{Role: standin.Reporter, Scopes: []string{"api"}})
	_, err = b.openRequest()
	wantProblem(t, err, job.Refused, "Developer role")
	b.SetAccess(standin.Access{Role: standin.Developer, Scopes: []string{"read_api"}})
	_, err = b.openIssue()
	wantProblem(t, err, job.Refused, "lacks the scope to open an issue")
	if posts.Load() != 4 {
		t.Errorf("%d posts", posts.Load())
	}
}
