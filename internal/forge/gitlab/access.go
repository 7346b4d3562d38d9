package gitlab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/job"
)

// expiryNotice is how long before a token expires each run warns of it.
const expiryNotice = 14 * 24 * time.Hour

// connect reads who the token is and which project the path names.
func (f *Forge) connect(ctx context.Context) error {
	user, err := read(ctx, f, "identify the token", func(o api.RequestOptionFunc) (*api.User, *api.Response, error) {
		return f.client.Users.CurrentUser(o)
	})
	if errors.Is(err, api.ErrNotFound) || err == nil && user.ID == 0 {
		return f.notGitLab()
	}
	if err != nil {
		return err
	}
	project, err := read(ctx, f, "read the settings", func(o api.RequestOptionFunc) (*api.Project, *api.Response, error) {
		return f.client.Projects.GetProject(f.path, nil, o)
	})
	if errors.Is(err, api.ErrNotFound) {
		return &job.Problem{Kind: job.Refused, Err: err,
			Cause:  fmt.Sprintf("GitLab at %s has no project %s that %s can see", f.server, f.path, f.tokenName()),
			Remedy: "Check repo in the config, and that the token's account is a member of the project."}
	}
	if err != nil {
		return err
	}
	f.user, f.project = user, project
	return nil
}

// checkAccess finds what would stop a fix from being published, before it is paid for.
func (f *Forge) checkAccess(ctx context.Context) (warning string, err error) {
	const turnOn = "Turn them on under Settings > General > Visibility, project features, permissions."
	switch {
	case f.project.IssuesAccessLevel == api.DisabledAccessControl:
		return "", &job.Problem{Kind: job.Refused, Cause: "issues are turned off in " + f.path, Remedy: turnOn}
	case f.project.MergeRequestsAccessLevel == api.DisabledAccessControl:
		return "", &job.Problem{Kind: job.Refused, Cause: "merge requests are turned off in " + f.path, Remedy: turnOn}
	case f.settings.ReadOnly:
		return "", nil
	case f.project.Archived:
		return "", &job.Problem{Kind: job.Refused, Cause: f.path + " is archived", Remedy: "Unarchive it, or take it out of the config."}
	}
	if warning, err = f.checkToken(ctx); err != nil {
		return "", err
	}
	return warning, f.checkRole(ctx)
}

func (f *Forge) checkToken(ctx context.Context) (warning string, err error) {
	var reply *api.Response
	token, err := read(ctx, f, "describe the token", func(o api.RequestOptionFunc) (*api.PersonalAccessToken, *api.Response, error) {
		token, response, err := f.client.PersonalAccessTokens.GetSinglePersonalAccessToken(o)
		reply = response
		return token, response, err
	})
	if errors.Is(err, api.ErrNotFound) {
		return "", nil // an old server, which tells only by refusing the write
	}
	if err != nil {
		return "", err
	}
	if slices.Contains(token.Scopes, "read_api") && !slices.Contains(token.Scopes, "api") {
		return "", &job.Problem{Kind: job.Refused, Cause: f.tokenName() + " is read-only: it lacks the scope api", Remedy: f.tokenRemedy()}
	}
	if token.ExpiresAt != nil && time.Time(*token.ExpiresAt).Sub(serverTime(reply.Response)) < expiryNotice {
		warning = fmt.Sprintf("%s expires on %s. Rotate it before then.", f.tokenName(), token.ExpiresAt)
	}
	return warning, nil
}

func (f *Forge) checkRole(ctx context.Context) error {
	role, err := f.role(ctx, f.user.ID)
	switch {
	case err != nil:
		return err
	case role >= api.MaintainerPermissions || f.user.IsAdmin:
		job.Recordf(ctx, job.EventWarning, "%s can probably merge in %s; the Developer role is all that autofixd needs", f.tokenName(), f.path)
	case role < api.DeveloperPermissions:
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("%s belongs to %s, whose role in %s is too low to push a branch", f.tokenName(), f.user.Username, f.path),
			Remedy: "Give that account the Developer role, or make a token that has it."}
	}
	return nil
}

// role counts membership through groups too.
func (f *Forge) role(ctx context.Context, user int64) (api.AccessLevelValue, error) {
	member, err := read(ctx, f, "read the members", func(o api.RequestOptionFunc) (*api.ProjectMember, *api.Response, error) {
		return f.client.ProjectMembers.GetInheritedProjectMember(f.project.ID, user, o)
	})
	if errors.Is(err, api.ErrNotFound) {
		return api.NoPermissions, nil
	}
	if err != nil {
		return api.NoPermissions, err
	}
	return member.AccessLevel, nil
}
