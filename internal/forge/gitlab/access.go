package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

// account is the token's. The library's type lacks the address that its owner has chosen for commits.
type account struct {
	api.User
	CommitEmail string `json:"commit_email"`
}

// connect reads who the token is and which project the path names.
func (f *Forge) connect(ctx context.Context) error {
	user, err := read(ctx, f, "identify the token", func(o api.RequestOptionFunc) (*account, *api.Response, error) {
		request, err := f.client.NewRequest(http.MethodGet, "user", nil, []api.RequestOptionFunc{o})
		if err != nil {
			return nil, nil, err
		}
		var own *account
		reply, err := f.client.Do(request, &own)
		return own, reply, err
	})
	if errors.Is(err, api.ErrNotFound) || err == nil && user.ID == 0 {
		return f.notGitLab()
	}
	if err != nil {
		return err
	}
	project, err := read(ctx, f, "read the settings",
		func(o api.RequestOptionFunc) (*api.Project, *api.Response, error) {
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
	case f.project.MergeRequestsAccessLevel == api.DisabledAccessControl:
		return "", &job.Problem{Kind: job.Refused, Cause: "merge requests are turned off in " + f.path, Remedy: turnOn}
	case f.settings.ReadOnly:
		return "", nil
	case f.project.Archived:
		return "", &job.Problem{
			Kind: job.Refused, Cause: f.path + " is archived", Remedy: "Unarchive it, or take it out of the config.",
		}
	}
	if warning, err = f.checkToken(ctx); err != nil {
		return "", err
	}
	return warning, f.checkRole(ctx)
}

// Access implements forge.Inspector.
func (f *Forge) Access(ctx context.Context) (forge.Access, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if err := f.connect(ctx); err != nil {
		return forge.Access{}, err
	}
	access, _, err := f.describeToken(ctx)
	if err != nil {
		return forge.Access{}, err
	}
	role, err := f.role(ctx, f.user.ID)
	access.Account, access.Role, access.CanMerge, access.Public = f.user.Username, roleName(role), f.canMerge(
		role), f.public()
	return access, err
}

// public holds for an internal project too, which anyone with an account can read.
func (f *Forge) public() bool { return f.project.Visibility != api.PrivateVisibility }

func (f *Forge) issuesOff() bool { return f.project.IssuesAccessLevel == api.DisabledAccessControl }

func (f *Forge) canMerge(role api.AccessLevelValue) bool {
	return role >= api.MaintainerPermissions || f.user.IsAdmin
}

func roleName(role api.AccessLevelValue) string {
	switch {
	case role >= api.OwnerPermissions:
		return "Owner"
	case role >= api.MaintainerPermissions:
		return "Maintainer"
	case role >= api.DeveloperPermissions:
		return "Developer"
	case role >= api.ReporterPermissions:
		return "Reporter"
	case role > api.NoPermissions:
		return "Guest"
	}
	return "none"
}

// describeToken returns the token's scopes and expiry, and the server's time.
func (f *Forge) describeToken(ctx context.Context) (access forge.Access, now time.Time, err error) {
	var reply *api.Response
	token, err := read(ctx, f, "describe the token",
		func(o api.RequestOptionFunc) (*api.PersonalAccessToken, *api.Response, error) {
			token, response, err := f.client.PersonalAccessTokens.GetSinglePersonalAccessToken(o)
			reply = response
			return token, response, err
		})
	// An old server does not tell, nor a new one to a fine-grained token without that right. The write will.
	if err != nil {
		return access, now, context.Cause(ctx)
	}
	access.Scopes = token.Scopes
	if token.ExpiresAt != nil {
		access.Expires = time.Time(*token.ExpiresAt)
	}
	return access, forge.ServerTime(reply.Header), nil
}

func (f *Forge) checkToken(ctx context.Context) (warning string, err error) {
	token, now, err := f.describeToken(ctx)
	if slices.Contains(token.Scopes, "read_api") && !slices.Contains(token.Scopes, "api") {
		return "", &job.Problem{
			Kind: job.Refused, Cause: f.tokenName() + " is read-only: it lacks the scope api", Remedy: f.tokenRemedy(),
		}
	}
	return token.ExpiryWarning(f.tokenName(), now), err
}

func (f *Forge) checkRole(ctx context.Context) error {
	role, err := f.role(ctx, f.user.ID)
	switch {
	case err != nil:
		return err
	case f.canMerge(role):
		progress.Recordf(ctx, progress.Warning,
			"%s can probably merge in %s; the Developer role is all that autofixd needs", f.tokenName(), f.path)
	case role < api.DeveloperPermissions:
		return &job.Problem{Kind: job.Refused,
			Cause: fmt.Sprintf("%s belongs to %s, whose role in %s is too low to push a branch", f.tokenName(),
				f.user.Username, f.path),
			Remedy: "Give that account the Developer role, or make a token that has it."}
	}
	return nil
}

// role counts membership through groups too.
func (f *Forge) role(ctx context.Context, user int64) (api.AccessLevelValue, error) {
	member, err := read(ctx, f, "read the members",
		func(o api.RequestOptionFunc) (*api.ProjectMember, *api.Response, error) {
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
