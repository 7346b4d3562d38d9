package gitlab_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"autofixd/internal/standin/gitlab"
	"autofixd/internal/testenv/expect"
)

func (s site) call(method, path, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, "/api/v4/projects/"+url.PathEscape(shop)+path, strings.NewReader(body))
	request.Header.Set("Private-Token", token)
	request.Header.Set("Content-Type", "application/json")
	response := httptest.NewRecorder()
	s.ServeHTTP(response, request)
	return response
}

func TestAPIAnswers(t *testing.T) {
	s := newSite(t)
	s.commit("main", "a", "1")
	s.commit("fix", "a", "2")
	const fix = `{"title":"T","source_branch":"fix","target_branch":"main"}`
	for _, step := range []struct {
		method, path, body string
		status             int
		want               string
	}{
		{"POST", "/issues", `{"title":" "}`, 400, "blank"},
		{"POST", "/issues", `{"title":"` + strings.Repeat("é", 256) + `"}`, 400, "maximum is 255"},
		{"POST", "/issues", `{"title":"T","description":"` + strings.Repeat("x", 1<<20+1) + `"}`, 400, "too long"},
		{"POST", "/issues", `{"title":"T","description":"\u0000"}`, 400, "null byte"},
		{"POST", "/issues", `{"title":"T","weight":1}`, 400, "weight"},
		{"POST", "/issues", `{"title":"` + strings.Repeat("é", 255) + `","labels":"a,b"}`, 201, `"labels":["a","b"]`},
		{"POST", "/issues/2/notes", `{"body":"B"}`, 404, "Not found"},
		{"POST", "/issues/1/notes", `{"body":""}`, 400, "blank"},
		{"PUT", "/issues/1", `{"state_event":"close"}`, 400, "state_event does not have a valid value"},
		{"GET", "/issues?search=x", "", 400, "search"},
		{"GET", "/issues?state=open", "", 400, "state"},
		{"GET", "/issues?labels=a,c", "", 200, "[]"},
		{"POST", "/merge_requests", strings.Replace(fix, "fix", "none", 1), 400, `{"message":{"source_branch":["does not exist"]}}`},
		{"POST", "/merge_requests", strings.Replace(fix, "main", "none", 1), 400, "target_branch"},
		{"POST", "/merge_requests", fix, 201, `"iid":1`},
		{"POST", "/merge_requests", fix, 409, "source branch: !1"},
		{"PUT", "/merge_requests/1", `{"add_labels":"a,b,a"}`, 200, `"labels":["a","b"]`},
		{"PUT", "/merge_requests/1", `{"add_labels":"c","remove_labels":"a,d"}`, 200, `"labels":["b","c"]`},
		{"PUT", "/merge_requests/1", `{"labels":"a"}`, 400, "labels"},
		{"PUT", "/merge_requests/1", `{"add_labels":"a","squash":true}`, 400, "squash"},
		{"PUT", "/merge_requests/1", `{}`, 400, "at least one"},
		{"POST", "/merge_requests/2/notes", `{"body":"B"}`, 404, "Not found"},
		{"POST", "/merge_requests/1/notes", `{"body":"B"}`, 201, `"body":"B"`},
		{"GET", "/merge_requests/1/notes", "", 200, `"body":"B"`},
		{"GET", "/issues/1/notes", "", 200, "[]"},
	} {
		if got := s.call(step.method, step.path, step.body); got.Code != step.status || !strings.Contains(got.Body.String(), step.want) {
			t.Errorf("%s %s %.60s: %d %.200s, want %d with %q", step.method, step.path, step.body, got.Code, got.Body, step.status, step.want)
		}
	}
	expect.NoError(t, s.CloseMergeRequest(shop, 1))
	if got := s.call("POST", "/merge_requests", fix); got.Code != http.StatusCreated {
		t.Errorf("a closed merge request blocks its branch: %s", got.Body)
	}
}

func TestPaging(t *testing.T) {
	s := newSite(t)
	for range 130 {
		_, err := s.OpenIssue(shop, developer, "T", "")
		expect.NoError(t, err)
	}
	for query, want := range map[string]struct {
		count, first int
		next         string
	}{
		"":                              {20, 130, "2"},
		"?per_page=500":                 {100, 130, "2"},
		"?per_page=100&page=2&sort=asc": {30, 101, ""},
	} {
		response := s.call("GET", "/issues"+query, "")
		var page []struct{ IID int }
		expect.NoError(t, json.Unmarshal(response.Body.Bytes(), &page))
		if next := response.Header().Get("X-Next-Page"); len(page) != want.count || page[0].IID != want.first || next != want.next {
			t.Errorf("%q: %d issues from %d, next page %q; want %+v", query, len(page), page[0].IID, next, want)
		}
	}
}

func TestAStrangerCannotLabel(t *testing.T) {
	s := newSite(t)
	_, err := s.OpenIssue(shop, gitlab.Person{Username: "stranger"}, "T", "", "autofix")
	expect.NoError(t, err)
	if labels := s.Issues(shop)[0].Labels; len(labels) > 0 {
		t.Errorf("labels: %v", labels)
	}
}
