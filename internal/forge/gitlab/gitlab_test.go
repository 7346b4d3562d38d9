package gitlab

import (
	"net/http"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/text/redact"
)

func TestAddresses(t *testing.T) {
	for _, test := range []struct{ repo, apiURL, server, path string }{
		{"https://gitlab.com/acme/shop.git", "", "https://gitlab.com", "acme/shop"},
		{"https://gitlab.com/acme/web/shop/", "", "https://gitlab.com", "acme/web/shop"},
		{"http://me:pw@git.example:8080/acme/shop.git/", "", "http://git.example:8080", "acme/shop"},
		{"https://h/gitlab/acme/shop", "https://h/gitlab/", "https://h/gitlab", "acme/shop"},
		{"https://h/gitlab/acme/shop", "https://h/gitlab/api/v4/", "https://h/gitlab", "acme/shop"},
		{"https://h/gitlab-org/web/shop", "https://api.h/gitlab", "https://api.h/gitlab", "gitlab-org/web/shop"},
		{"https://h/acme/shop", "https://api.h/api/v4", "https://api.h", "acme/shop"},
	} {
		if server, path, err := locate(test.repo, test.apiURL); server != test.server || path != test.path {
			t.Errorf("%+v: got %q, %q, %v", test, server, path, err)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for _, test := range []struct{ repo, apiURL, token, want string }{
		{"git@gitlab.com:acme/shop.git", "", secret, "repo is not"},
		{"https://oauth2:" + secret + "@gitlab.com/shop", "", secret, "repo is not"},
		{"https://gitlab.com/acme/shop/-/tree/main", "", secret, "repo is not"},
		{"https://gitlab.com/acme/shop", "gitlab.com", secret, "forge_url"},
		{"https://gitlab.com/acme/shop", "", "", "SHOP_TOKEN is not set"},
		{"https://gitlab.com/acme/shop", "", secret + "\nsecond line", "SHOP_TOKEN"},
	} {
		_, err := New(forge.Settings{Repo: test.repo, APIURL: test.apiURL, Token: redact.NewSecret("SHOP_TOKEN", test.token)})
		wantProblem(t, err, job.Misconfigured, test.want)
	}
}

func TestAServerUnderAPath(t *testing.T) {
	b := newBench(t)
	b.serve(http.StripPrefix("/gitlab", b.Server).ServeHTTP)
	b.settings.Repo = b.web.URL + "/gitlab/" + shop
	_, err := b.forge().ListOwn(t.Context(), nil)
	wantProblem(t, err, job.Refused, "set forge_url")

	b.settings.APIURL = b.web.URL + "/gitlab"
	b.must(b.openIssue())
	if issues := b.listOwn().Issues; len(issues) != 1 {
		t.Errorf("issues: %+v", issues)
	}
}
