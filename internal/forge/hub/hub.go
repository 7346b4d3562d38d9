// Package hub is the forge on GitHub, and on Gitea and Forgejo, whose API is
// modelled on GitHub's. All that differs is in their dialects.
package hub

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

const requestTimeout = 2 * time.Minute

// dialect is what one kind of server does in its own way.
type dialect interface {
	followDialect
	terms() terms
	// apiRoot is where the API of the server at that address is.
	apiRoot(server url.URL) string
	// checkRights finds a write that the token could not make, whatever its account's role.
	checkRights(ctx context.Context) error
	mayWrite(ctx context.Context, account user) (bool, error)
	canMerge(base branch) bool
	// sourceOf names the branch that a pull request comes from.
	sourceOf(request pull) string
	createPull(ctx context.Context, request forge.NewMergeRequest) (*pull, error)
	// labels returns what to call these labels in a request.
	labels(ctx context.Context, names ...string) ([]labelRef, error)
}

// terms are a server's own words.
type terms struct {
	service, example string
	// writeToken and readToken describe the token that a run and a dry run need.
	writeToken, readToken string
	// pageSize and creator are parameters of a listing.
	pageSize, creator string
}

// Forge is one repository. It is safe for concurrent use.
type Forge struct {
	settings forge.Settings
	dialect  dialect
	terms
	client *http.Client
	// root is the API's address, and path the repository's "owner/name".
	root, path string

	// busy makes looking and writing one step, and guards the fields below.
	busy sync.Mutex
	// user, repo and identity are as last read; repo is nil before that.
	user  user
	email string
	repo  *repository
	// identity is the header of the reply that named the user, which describes the token.
	identity      http.Header
	formerAuthors []user
}

// Messages about an address do not repeat it, since it may hold a password.
var repoPath = regexp.MustCompile(`^(.*)/([\w.-]+/[\w.-]+?)(?:\.git)?/*$`)

func (f *Forge) setUp(settings forge.Settings, speaks dialect) (*Forge, error) {
	f.settings, f.dialect, f.terms, f.client = settings, speaks, speaks.terms(), remote.NewClient(requestTimeout)
	server, ok := webAddress(settings.Repo)
	parts := repoPath.FindStringSubmatch(server.Path)
	if !ok || parts == nil {
		return nil, f.notARepo()
	}
	server.Path, f.path = parts[1], parts[2]
	if settings.APIURL != "" {
		server, ok = webAddress(settings.APIURL)
		if !ok {
			return nil, &job.Problem{Kind: job.Misconfigured,
				Cause:  "forge_url is not an HTTP address",
				Remedy: "Write it like https://git.example.com, or leave it out."}
		}
	}
	f.root = speaks.apiRoot(server)
	if err := settings.CheckToken(f.service, f.tokenRemedy()); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Forge) notARepo() error {
	return &job.Problem{Kind: job.Misconfigured,
		Cause:  "repo is not the HTTP address of a " + f.service + " repository",
		Remedy: "Write it like " + f.example + "."}
}

// webAddress keeps only the scheme, the host and the path.
func webAddress(text string) (url.URL, bool) {
	address, ok := remote.WebAddress(text)
	if !ok {
		return url.URL{}, false
	}
	return url.URL{Scheme: address.Scheme, Host: address.Host, Path: strings.TrimRight(address.Path, "/")}, true
}

func (f *Forge) tokenName() string {
	return f.settings.TokenName(f.service)
}

func (f *Forge) tokenRemedy() string {
	if f.settings.ReadOnly {
		return "Set " + f.tokenName() + " to " + f.readToken + "."
	}
	return "Set " + f.tokenName() + " to " + f.writeToken + "."
}
