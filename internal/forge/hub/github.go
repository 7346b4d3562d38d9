package hub

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"autofixd/internal/forge"
	"autofixd/internal/job"
)

type gitHub struct{ *Forge }

// NewGitHub checks the settings of a repository on github.com or GitHub
// Enterprise. It sends nothing.
func NewGitHub(settings forge.Settings) (*Forge, error) {
	f := new(Forge)
	if _, err := f.setUp(settings, gitHub{f}); err != nil {
		return nil, err
	}
	// GitHub is never under a path, so a longer one is a page of the repository.
	if address, _ := webAddress(settings.Repo); strings.Count(address.Path, "/") != 2 {
		return nil, f.notARepo()
	}
	return f, nil
}

func (gitHub) terms() terms {
	return terms{
		service: "GitHub", example: "https://github.com/acme/shop.git", pageSize: "per_page", creator: "creator",
		writeToken: "a fine-grained personal access token that may write Contents, " +
			"Issues and Pull requests and read Actions and Commit statuses, or a classic one with the scope repo. " +
			"An account that is only a collaborator needs the classic one",
		readToken: "a personal access token that may read Contents, Issues and Pull requests",
	}
}

func (gitHub) apiRoot(server url.URL) string {
	host := strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(server.Host), "www."), "api.")
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return "https://api." + host
	}
	return strings.TrimSuffix(server.String(), "/api/v3") + "/api/v3"
}

func (g gitHub) checkRights(ctx context.Context) error {
	if scopes := g.scopes(); scopes != nil {
		if slices.Contains(scopes, "repo") || !g.repo.Private && slices.Contains(scopes, "public_repo") {
			return nil
		}
		return &job.Problem{Kind: job.Refused, Cause: g.tokenName() + " lacks the scope repo", Remedy: g.tokenRemedy()}
	}
	if err := g.tryEmpty(ctx, "push a branch", "/git/refs"); err != nil {
		return err
	}
	if err := g.tryIssue(ctx); err != nil {
		return err
	}
	return g.tryEmpty(ctx, "open a pull request", "/pulls")
}

type permission struct {
	Level string `json:"permission"`
}

func (p permission) whole() bool { return p.Level != "" }

func (g gitHub) mayWrite(ctx context.Context, account user) (bool, error) {
	found, err := read[permission](ctx, g.Forge,
		g.get("read the collaborators", "/collaborators/"+url.PathEscape(account.Login)+"/permission", nil))
	// Only those who may push are told, which a dry run's token need not.
	if refusedWith(err, http.StatusNotFound) || g.settings.ReadOnly && job.KindOf(err) == job.Refused {
		return false, nil
	}
	return err == nil && (found.Level == "admin" || found.Level == "write"), err
}

// canMerge takes any protection for enough: only an admin may read the rules.
func (gitHub) canMerge(base branch) bool { return !base.Protected }

func (gitHub) sourceOf(request pull) string { return request.Head.Ref }

func (g gitHub) createPull(ctx context.Context, request forge.NewMergeRequest) (*pull, error) {
	action := "open a pull request from " + request.Branch
	form := pullForm{request.Title, request.Body, request.Branch, request.Base, request.Draft}
	opened, err := create[pull](ctx, g.Forge, posting(g.Forge, action, "/pulls", form))
	if refusedSaying(err, "draft pull requests are not supported") {
		form.Title, form.Draft = request.FullTitle(), false
		return create[pull](ctx, g.Forge, posting(g.Forge, action, "/pulls", form))
	}
	return opened, err
}

// labels go by name, and GitHub makes any that is new.
func (gitHub) labels(_ context.Context, names ...string) (refs []labelRef, _ error) {
	for _, name := range names {
		refs = append(refs, labelRef{Name: name})
	}
	return refs, nil
}
