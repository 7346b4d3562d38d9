package forge_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/standin/github"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/text/escape"
)

func (h *hubBench) wantProblem(err error, kind job.ProblemKind, words string) {
	h.t.Helper()
	problem, ok := errors.AsType[*job.Problem](err)
	if !ok || problem.Kind != kind || problem.Remedy == "" || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), h.settings.Token.Reveal()) {
		h.t.Errorf("want a problem of kind %d with %q, got kind %d: %v", kind, words, job.KindOf(err), err)
	}
}

func (h *hubBench) wantListRefused(words string) {
	h.t.Helper()
	_, err := h.connect().ListOwn(h.t.Context(), nil)
	h.wantProblem(err, job.Refused, words)
}

func (h *hubBench) access() forge.Access {
	h.t.Helper()
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method != http.MethodGet {
			h.t.Errorf("Access sent %s %s", r.Method, r.URL)
		}
		next.ServeHTTP(w, r)
	})
	defer h.front.Store(nil)
	access, err := h.connect().(forge.Inspector).Access(h.t.Context())
	expect.NoError(h.t, err)
	return access
}

func TestAHubsRefusalsAreFoundByTheSurvey(t *testing.T) {
	onEachHub(t, func(t *testing.T, h *hubBench) {
		h.actAs(github.Person{Token: "a-wrong-token"})
		h.wantListRefused("does not accept SHOP_TOKEN")
		h.actAs(h.Stranger)
		h.wantListRefused("has no repository acme/shop")
		h.bench().makePublic()
		h.wantListRefused("stranger, who may not push")
		h.settings.ReadOnly = true
		listOwn(t, h.connect())
		h.settings.ReadOnly = false
		h.actAs(h.Bot)
		h.do(h.Owner, http.MethodPatch, "", `{"has_issues":false}`)
		expect.Equal(t, "issues are off", listOwn(t, h.connect()).IssuesOff, true)
		h.do(h.Owner, http.MethodPatch, "", `{"has_issues":true,"archived":true}`)
		h.wantListRefused("is archived")
		h.settings.APIURL += "/elsewhere"
		h.wantListRefused("does not answer as")
	})
}

func TestGitHubsTokens(t *testing.T) {
	h := onGitHub(t)
	for words, options := range map[string]github.Options{
		"lacks the right to push a branch": {Lacks: "contents"}, "lacks the right to open an issue": {Lacks: "issues"},
		"lacks the right to open a pull request": {Lacks: "pulls"}, "an app's or a workflow's": {App: true},
		"lacks the scope repo": {Scopes: []string{"public_repo"}}, "SHOP_TOKEN lacks the scope": {Scopes: []string{}},
	} {
		h.standin.Set(options)
		h.wantListRefused(words)
	}
	h.standin.Set(github.Options{})
	if access := h.access(); !access.CanMerge || !access.Expires.IsZero() {
		t.Errorf("%+v", access)
	}
	soon := time.Now().UTC().AddDate(0, 0, 3).Truncate(time.Second)
	h.standin.Set(github.Options{Scopes: []string{"gist", "repo"}, Expires: soon, Protected: true})
	if got, want := fmt.Sprint(h.access()), fmt.Sprint(forge.Access{Account: "bot", Role: "write", Scopes: []string{"gist", "repo"}, Expires: soon}); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if warning := listOwn(t, h.connect()).Warning; !strings.Contains(warning, "SHOP_TOKEN expires on "+soon.Format(time.DateOnly)) {
		t.Errorf("warning %q", warning)
	}
}

func TestGiteasTokens(t *testing.T) {
	h := onGitea(t)
	ctx, heard := hearing(t)
	_, err := h.connect().ListOwn(ctx, nil)
	expect.NoError(t, err)
	if got := h.access(); fmt.Sprint(got) != fmt.Sprint(forge.Access{Account: "bot", Role: "write", CanMerge: true}) || !strings.Contains(heard.String(), "can probably merge") {
		t.Errorf("%+v, and warnings %q", got, heard)
	}
	h.do(h.Owner, http.MethodPost, "/branch_protections", `{"rule_name":"main","required_approvals":1}`)
	if got := h.access(); got.CanMerge {
		t.Errorf("with a review required: %+v", got)
	}
	for action, scopes := range map[string]string{
		"identify its account": "write:repository write:issue", "open an issue": "write:repository read:issue read:user",
		"open a pull request": "read:repository write:issue read:user",
	} {
		person, err := realGitea.server.SignIn(github.Bot, strings.Fields(scopes)...)
		expect.NoError(t, err)
		h.actAs(person)
		h.wantListRefused("SHOP_TOKEN lacks the right to " + action)
	}
	h.actAs(h.Bot)
	if issue := openIssue(t, h.connect(), "a"); issue.Number != 1 {
		t.Errorf("trying the rights opened something: %+v", issue)
	}
}

func TestAWriteToAHubWhoseReplyIsLostIsMadeOnce(t *testing.T) {
	onEachHub(t, func(t *testing.T, h *hubBench) {
		h.settings.Reviewers = []string{github.Colleague}
		lost := map[string]bool{}
		h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.Method == http.MethodGet || lost[r.URL.Path] {
				next.ServeHTTP(w, r)
				return
			}
			lost[r.URL.Path] = true
			next.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusInternalServerError)
		})
		openIssue(t, h.connect(), "a")
		expect.NoError(t, h.connect().Comment(t.Context(), 1, "c", "Again."))
		openRequest(t, h.connect(), "autofix/A", false)
		h.front.Store(nil)
		record := listOwn(t, h.connect())
		if len(record.Issues) != 1 || len(record.MergeRequests) != 1 || len(h.notes(1)) != 1 || len(record.MergeRequests[0].Reviewers) != 1 || !sameItems(h.labels(2), forge.Label) {
			t.Errorf("%+v, comments %q, labels %q", record, h.notes(1), h.labels(2))
		}
	})
}

func TestAPullRequestThatAnOutageLeftBareIsFinishedByTheRepeat(t *testing.T) {
	h := onGitHub(t)
	h.settings.Reviewers = []string{github.Colleague}
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, "reviewers") {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	_, err := h.connect().OpenMergeRequest(t.Context(), forge.NewMergeRequest{Title: "Mend", Body: marker.Lines(marker.Key("k")), Branch: "autofix/A", Base: "main"})
	h.wantProblem(err, job.Transient, "ask for a review")
	h.front.Store(nil)
	if request := openRequest(t, h.connect(), "autofix/A", false); request.Number != 1 || len(h.see("pulls", 1).Reviewers) != 1 || !sameItems(h.labels(1), forge.Label) {
		t.Errorf("%+v, labels %q", request, h.labels(1))
	}
}

func TestAHubsFailedListingIsNeverTakenForNone(t *testing.T) {
	h := onGitHub(t)
	for _, test := range []struct {
		status int
		body   string
		kind   job.ProblemKind
		words  string
	}{
		{200, "null", job.Refused, "does not answer as GitHub's API"}, {200, "[null]", job.Refused, "does not answer"}, {200, "<html>", job.Refused, "does not answer"},
		{301, "", job.Refused, "renamed or moved"}, {500, "<html>", job.Transient, "HTTP 500"}, {422, "", job.Lasting, "list issues"},
		{403, `{"message":"You have exceeded a secondary rate limit."}`, job.Transient, "rate limit"},
		{403, `{"message":"Resource protected by organization SAML enforcement."}`, job.Refused, "single sign-on"},
		{403, `{"message":"The user is blocked."}`, job.Refused, "has write access"}, {403, `{"message":"The issue is locked."}`, job.Lasting, "Unlock"},
		{400, `{"message":"` + h.Bot.Token + `"}`, job.Lasting, "[secret]"},
	} {
		h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if !r.URL.Query().Has("creator") {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Location", h.settings.APIURL+"/api/v3/repositories/1")
			w.WriteHeader(test.status)
			_, _ = w.Write([]byte(test.body))
		})
		_, err := h.connect().OpenIssue(t.Context(), forge.NewIssue{Token: "a", Title: "Crash"})
		h.wantProblem(err, test.kind, test.words)
	}
	h.front.Store(nil)
	if issues := listOwn(t, h.connect()).Issues; len(issues) > 0 {
		t.Errorf("%+v", issues)
	}
}

func TestOnAHubOnlyOurAccountsAndLabelledWritersCount(t *testing.T) {
	onEachHub(t, func(t *testing.T, h *hubBench) {
		h.bench().makePublic()
		openIssue(t, h.connect(), "labelled")
		openIssue(t, h.connect(), "bare")
		h.relabel(2)
		former := listOwn(t, h.connect()).Author
		// An issue template gives a stranger's issue any label.
		h.do(h.Stranger, http.MethodPost, "/issues", fmt.Sprintf(`{"title":"Mine","body":%q}`, marker.Lines(marker.Key("pasted"))))
		h.relabel(3, forge.Label)

		h.actAs(h.Colleague)
		gone := strings.Replace(former, " bot", "0 deleted", 1)
		for want, formerAuthors := range map[int][]string{1: {"7", "https://other.example" + former}, 2: {gone, former}} {
			record, err := h.connect().ListOwn(t.Context(), formerAuthors)
			if expect.NoError(t, err); len(record.Issues) != want || len(record.MergeRequests) > 0 {
				t.Errorf("after %q: %+v", formerAuthors, record)
			}
		}
	})
}

func TestAStrangersPullRequestFromOurBranchCountsOnlyWhileItIsInTheWay(t *testing.T) {
	h := onGitHub(t)
	h.bench().makePublic()
	h.do(h.Stranger, http.MethodPost, "/pulls", fmt.Sprintf(`{"title":"Mine","body":%q,"head":"autofix/A","base":"main"}`, marker.Lines(marker.Key("pasted"))))
	h.relabel(1, forge.Label)
	if inTheWay := openRequest(t, h.connect(), "autofix/A", false); inTheWay.Number != 1 || inTheWay.Keys != nil || len(listOwn(t, h.connect()).MergeRequests) > 0 {
		t.Errorf("%+v", inTheWay)
	}
	h.close(1)
	if ours := openRequest(t, h.connect(), "autofix/A", false); ours.Number != 2 {
		t.Errorf("%+v", ours)
	}
}

func TestWhereGitHubHasNoDraftsTheTitleSaysIt(t *testing.T) {
	h := onGitHub(t)
	h.standin.Set(github.Options{NoDrafts: true})
	h.do(h.Colleague, http.MethodPost, "/pulls", fmt.Sprintf(`{"title":"A fork's","body":%q,"head":"colleague:autofix/A","base":"main"}`, marker.Lines(marker.Key("k"))))
	h.relabel(1, forge.Label)
	if request := openRequest(t, h.connect(), "autofix/A", true); !request.Draft || request.Title != "Draft: Mend" || len(listOwn(t, h.connect()).MergeRequests) != 1 {
		t.Errorf("%+v", request)
	}
}

func TestEscapedTextActsOnNothingInGitea(t *testing.T) {
	h := onGitea(t)
	const hostile = "closes #%d and @colleague"
	references := func(number int) (count int) {
		var events []struct{ Type string }
		expect.NoError(t, json.Unmarshal(h.do(h.Owner, http.MethodGet, fmt.Sprintf("/issues/%d/timeline", number), ""), &events))
		for _, event := range events {
			if strings.HasSuffix(event.Type, "_ref") {
				count++
			}
		}
		return count
	}
	h.do(h.Owner, http.MethodPost, "/issues", `{"title":"Spared"}`)
	h.do(h.Owner, http.MethodPost, "/issues", `{"title":"Meant"}`)
	text := fmt.Sprintf(hostile, 1) + "\nfixes " + h.Path + "#1, resolves: " + strings.TrimSuffix(h.Repo, ".git") + "/issues/1\n```\nfixes #1"
	body := strings.Join([]string{escape.Prose(text), escape.Block(text), escape.Line(text), escape.Code(text), "Closes #2"}, "\n\n")
	request, err := h.connect().OpenMergeRequest(t.Context(), forge.NewMergeRequest{Title: escape.Title("WIP: " + text), Body: body, Branch: "autofix/A", Base: "main"})
	expect.NoError(t, err)
	h.merge(request.Number)
	mentioned := string(h.do(h.Colleague, http.MethodGet, "/issues?state=all&mentioned_by=colleague", ""))
	if got := fmt.Sprint(h.see("issues", 1).State, references(1), h.see("issues", 2).State, references(2), strings.TrimSpace(mentioned)); got != "open0closed1[]" {
		t.Error(got)
	}
}

func TestGiteaKeepsOneLabelThoughAnotherProjectMakesItAtTheSameTime(t *testing.T) {
	h := onGitea(t)
	h.intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/labels") {
			h.do(h.Owner, http.MethodPost, "/labels", `{"name":"autofix","color":"#ff0000"}`)
		}
		next.ServeHTTP(w, r)
	})
	issue, err := h.connect().OpenIssue(t.Context(), forge.NewIssue{Token: "a", Title: "Wrong", Body: "It is."})
	expect.NoError(t, err)
	if all := string(h.do(h.Owner, http.MethodGet, "/labels", "")); strings.Count(all, `"autofix"`) != 1 || !sameItems(h.labels(issue.Number), forge.Label) {
		t.Errorf("the issue has %q, and the repository %s", h.labels(issue.Number), all)
	}
}
