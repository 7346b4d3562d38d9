package hub

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"autofixd/internal/forge"
)

const (
	// workInProgress starts the title of a draft, which Gitea will not merge.
	workInProgress = "WIP: "
	labelColour    = "#6e7781"
)

type gitea struct{ *Forge }

// NewGitea checks the settings of a repository on Gitea or Forgejo. It sends nothing.
func NewGitea(settings forge.Settings) (*Forge, error) {
	f := new(Forge)
	return f.setUp(settings, gitea{f})
}

func (gitea) terms() terms {
	return terms{
		service: "Gitea", example: "https://codeberg.org/acme/shop.git", pageSize: "limit", creator: "created_by",
		writeToken: "an access token with the scopes write:repository, write:issue and read:user",
		readToken:  "an access token with the scopes read:repository, read:issue and read:user",
	}
}

func (gitea) apiRoot(server url.URL) string {
	return strings.TrimSuffix(server.String(), "/api/v1") + "/api/v1"
}

// checkRights need not try a push, which has the scope of a pull request.
func (g gitea) checkRights(ctx context.Context) error {
	if err := g.tryIssue(ctx); err != nil {
		return err
	}
	return g.tryEmpty(ctx, "open a pull request", "/pulls")
}

// mayWrite asks who can be assigned, since only an admin may ask for someone's rights.
func (g gitea) mayWrite(ctx context.Context, account user) (bool, error) {
	writers, err := list[user](ctx, g.Forge, g.get("read the collaborators", "/assignees", nil))
	return slices.ContainsFunc(writers, func(writer user) bool { return writer.ID == account.ID }), err
}

func (gitea) canMerge(base branch) bool { return base.UserCanMerge && base.Approvals == 0 }

// sourceOf goes by the label, which keeps the name once the branch is deleted.
func (gitea) sourceOf(request pull) string { return request.Head.Label }

func (g gitea) createPull(ctx context.Context, request forge.NewMergeRequest) (*pull, error) {
	form := pullForm{Title: request.Title, Body: request.Body, Head: request.Branch, Base: request.Base}
	if request.Draft {
		form.Title = workInProgress + form.Title
	}
	return create[pull](ctx, g.Forge, posting(g.Forge, "open a pull request from "+request.Branch, "/pulls", form))
}

// labels go by id, so any that the repository lacks is made first.
func (g gitea) labels(ctx context.Context, names ...string) (refs []labelRef, _ error) {
	for _, name := range names {
		found, err := g.ensureLabel(ctx, name)
		if err != nil {
			return nil, err
		}
		refs = append(refs, labelRef(*found))
	}
	return refs, nil
}

// ensureLabel looks again after making one. Gitea lets labels share a name, so two
// projects can each make it at once: the older stays, and the other's maker deletes it unused.
func (g gitea) ensureLabel(ctx context.Context, name string) (*label, error) {
	type labelForm struct {
		Name   string `json:"name"`
		Colour string `json:"color"`
	}
	var made *label
	find := func() (*label, error) { return g.oldestLabel(ctx, name) }
	found, err := forge.Once(ctx, g.settings.Retry, find, func() (_ *label, err error) {
		made, err = create[label](ctx, g.Forge,
			posting(g.Forge, "make the label "+name, "/labels", labelForm{name, labelColour}))
		return made, err
	})
	if err != nil || made == nil {
		return found, err
	}
	found, err = find()
	if err != nil || found == nil || found.ID == made.ID {
		return made, err
	}
	remove := g.get("delete a second label "+name, fmt.Sprint("/labels/", made.ID), nil)
	remove.method = http.MethodDelete
	_, err = g.insist(ctx, remove)
	return found, err
}

func (g gitea) oldestLabel(ctx context.Context, name string) (*label, error) {
	labels, err := list[label](ctx, g.Forge, g.get("list labels", "/labels", nil))
	labels = slices.DeleteFunc(labels, func(l label) bool { return !l.named(name) })
	if len(labels) == 0 {
		return nil, err
	}
	return new(slices.MinFunc(labels, func(a, b label) int { return cmp.Compare(a.ID, b.ID) })), nil
}
