package hub

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// connect reads who the token is and which repository the path names.
func (f *Forge) connect(ctx context.Context) error {
	answer, err := f.insist(ctx, call{action: "identify its account", method: http.MethodGet, path: "/user"})
	own, err := decode[account](f, answer, err)
	switch {
	case refusedWith(err, http.StatusNotFound):
		return f.notTheAPI()
	case refusedSaying(err, "by integration"):
		return &job.Problem{Kind: job.Refused, Err: err, Remedy: f.tokenRemedy(),
			Cause: f.tokenName() +
				" is an app's or a workflow's, and has no account by which autofixd could know its own work"}
	case err != nil:
		return err
	}
	repo, err := read[repository](ctx, f, f.get("read the settings", "", nil))
	if refusedWith(err, http.StatusNotFound) {
		return &job.Problem{Kind: job.Refused, Err: err,
			Cause: fmt.Sprintf("%s at %s has no repository %s that %s can see", f.service, f.root, f.path,
				f.tokenName()),
			Remedy: "Check repo in the config, that the token's account may write there, and that the token covers " +
				"the repository. A fine-grained token of GitHub's cannot reach one where its account is only a " +
				"collaborator: use a classic one."}
	}
	if err != nil {
		return err
	}
	f.user, f.email, f.repo, f.identity = own.user, own.Email, repo, answer.header
	return nil
}

// Access implements forge.Inspector.
func (f *Forge) Access(ctx context.Context) (forge.Access, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if err := f.connect(ctx); err != nil {
		return forge.Access{}, err
	}
	return f.access(ctx)
}

func (f *Forge) access(ctx context.Context) (forge.Access, error) {
	access := forge.Access{
		Account: f.user.Login, Role: f.repo.role(), Scopes: f.scopes(), Public: !f.repo.Private,
		Archived: f.repo.Archived,
	}
	for _, layout := range []string{"2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05 UTC"} {
		if expires, err := time.Parse(layout, f.identity.Get("GitHub-Authentication-Token-Expiration")); err == nil {
			access.Expires = expires.UTC()
		}
	}
	if !f.repo.Permissions.Push {
		return access, nil
	}
	path := &url.URL{Path: "/branches/" + f.repo.DefaultBranch}
	base, err := read[branch](ctx, f, f.get("read the default branch", path.EscapedPath(), nil))
	if refusedWith(err, http.StatusNotFound) {
		return access, nil // an empty repository, which the fetch reports
	}
	access.CanMerge = err == nil && (f.repo.Permissions.Admin || f.dialect.canMerge(*base))
	return access, err
}

// scopes is nil for all but GitHub's classic tokens.
func (f *Forge) scopes() []string {
	told := f.identity.Values("X-OAuth-Scopes")
	if told == nil || strings.HasPrefix(f.settings.Token.Reveal(), "github_pat_") {
		return nil
	}
	return append([]string{}, strings.Fields(strings.ReplaceAll(told[0], ",", " "))...)
}

// checkAccess finds what would stop a fix from being published, before it is paid for.
func (f *Forge) checkAccess(ctx context.Context) (warning string, err error) {
	refuse := func(cause, remedy string) (string, error) {
		return "", &job.Problem{Kind: job.Refused, Cause: cause, Remedy: remedy}
	}
	const turnOn = "Turn them on in the repository's settings."
	switch repo := f.repo; {
	case repo.Empty:
		return refuse(f.path+" is empty", "Push the project's code to it, or correct repo in the config.")
	case repo.Mirror:
		return refuse(f.path+" is a mirror", "Set repo to the repository that it copies.")
	case repo.HasPulls != nil && !*repo.HasPulls:
		return refuse("pull requests are turned off in "+f.path, turnOn)
	case f.settings.ReadOnly:
		return "", nil
	case repo.Archived:
		return refuse(f.path+" is archived", "Unarchive it, or take it out of the config.")
	case !repo.Permissions.Push:
		return refuse(fmt.Sprintf("%s belongs to %s, who may not push a branch to %s", f.tokenName(), f.user.Login,
			f.path), "Give that account write access.")
	}
	if err := f.dialect.checkRights(ctx); err != nil {
		return "", err
	}
	access, err := f.access(ctx)
	if access.CanMerge {
		progress.Recordf(ctx, progress.Warning,
			"%s can probably merge in %s; give its account no more than write access, and have %s require a review",
			f.tokenName(), f.path, f.repo.DefaultBranch)
	}
	return access.ExpiryWarning(f.tokenName(), forge.ServerTime(f.identity)), err
}

// issuesOff holds too where Gitea leaves them to another tracker.
func (f *Forge) issuesOff() bool { return !f.repo.HasIssues || f.repo.ExternalTracker != nil }

// tryIssue is tryEmpty for a project that opens issues.
func (f *Forge) tryIssue(ctx context.Context) error {
	if f.issuesOff() || f.settings.NoIssues {
		return nil
	}
	return f.tryEmpty(ctx, "open an issue", "/issues")
}

// tryEmpty learns whether a token that does not tell its rights may post to path.
// The form is empty, so nothing is made: the answer is "invalid" or "forbidden".
func (f *Forge) tryEmpty(ctx context.Context, action, path string) error {
	_, err := f.insist(ctx, posting(f, action, path, struct{}{}))
	if refusedWith(err, http.StatusBadRequest, http.StatusUnprocessableEntity) {
		return nil
	}
	return err
}
