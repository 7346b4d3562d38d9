// Package gitlab is the forge on gitlab.com or a self-managed GitLab.
package gitlab

import (
	"fmt"
	"net/url"
	"strings"
	"sync"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

// Forge is one GitLab project. It is safe for concurrent use.
type Forge struct {
	settings forge.Settings
	client   *api.Client
	// server is the address that /api/v4 is under, and path the project's on it.
	server, path string

	// busy makes looking and writing one step, and guards the fields below.
	busy sync.Mutex
	// user and project are as last read; nil before that.
	user          *account
	project       *api.Project
	formerAuthors []int64
}

// New checks the settings. It sends nothing.
func New(settings forge.Settings) (*Forge, error) {
	server, path, err := locate(settings.Repo, settings.APIURL)
	if err != nil {
		return nil, err
	}
	f := &Forge{settings: settings, server: server, path: path}
	if err := settings.CheckToken(service, f.tokenRemedy()); err != nil {
		return nil, err
	}
	if f.client, err = newClient(server, settings.Token.Reveal()); err != nil {
		return nil, fmt.Errorf("setting up the GitLab client: %w", err)
	}
	return f, nil
}

// locate finds the server's address and the project's path. Its messages do not
// repeat an address, which may hold a password.
func locate(repo, apiURL string) (server, path string, err error) {
	address, ok := remote.WebAddress(repo)
	if ok {
		path = strings.TrimSuffix(strings.Trim(address.Path, "/"), ".git")
	}
	if !strings.Contains(path, "/") || strings.Contains(path, "/-/") {
		return "", "", &job.Problem{Kind: job.Misconfigured,
			Cause:  "repo is not the HTTP address of a GitLab project",
			Remedy: "Write it like https://gitlab.com/group/project.git."}
	}
	prefix := ""
	if apiURL != "" {
		address, ok = remote.WebAddress(apiURL)
		if !ok {
			return "", "", &job.Problem{Kind: job.Misconfigured,
				Cause:  "forge_url is not an HTTP address",
				Remedy: "Write it like https://example.com/gitlab, or leave it out."}
		}
		prefix = strings.TrimSuffix(strings.TrimRight(address.Path, "/"), "/api/v4")
		if rest, found := strings.CutPrefix("/"+path, prefix+"/"); found && strings.Contains(rest, "/") {
			path = rest
		}
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: prefix}).String(), path, nil
}
