package hub

import (
	"strings"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/text/redact"
)

func TestTheAPIFollowsFromTheAddresses(t *testing.T) {
	for _, test := range []struct {
		open               func(forge.Settings) (*Forge, error)
		repo, apiURL, want string
	}{
		{NewGitHub, "https://www.github.com/acme/shop.js.git", "", "https://api.github.com acme/shop.js"},
		{NewGitHub, "https://github.com/acme/shop", "https://api.github.com/", "https://api.github.com acme/shop"},
		{NewGitHub, "https://acme.ghe.com/acme/shop/", "", "https://api.acme.ghe.com acme/shop"},
		{NewGitHub, "https://git.example.com/acme/shop", "", "https://git.example.com/api/v3 acme/shop"},
		{NewGitHub, "https://git.example.com/acme/shop", "https://api.example.com/api/v3", "https://api.example.com/api/v3 acme/shop"},
		{NewGitHub, "https://github.com/acme/shop/tree/main", "", "repo is not"},
		{NewGitea, "https://me:hunter2@example.com/git/acme/shop.git", "", "https://example.com/git/api/v1 acme/shop"},
		{NewGitea, "https://me:hunter2@codeberg.org/acme", "", "repo is not"},
		{NewGitea, "https://codeberg.org/acme/shop", "codeberg.org", "forge_url is not"},
	} {
		f, err := test.open(forge.Settings{Repo: test.repo, APIURL: test.apiURL, Token: redact.NewSecret("TOKEN", "token")})
		if err == nil && f.root+" "+f.path != test.want {
			t.Errorf("%s gives %s %s", test.repo, f.root, f.path)
		}
		if err != nil && (job.KindOf(err) != job.Misconfigured || !strings.HasPrefix(err.Error(), test.want) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s: %v", test.repo, err)
		}
	}
}
