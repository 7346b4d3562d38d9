package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"autofixd/internal/config"
	"autofixd/internal/forge"
	"autofixd/internal/job"
)

// WantsReadOnly is true of a forge whose own check of a token's rights posts an
// empty form. Forge then judges by what can be read.
func WantsReadOnly(kind config.Forge) bool {
	return kind == config.ForgeGitHub || kind == config.ForgeGitea
}

// Forge reads autofixd's own work there, as a night does first, and describes the token.
// It returns nil if the forge cannot be read.
func (s Sheet) Forge(ctx context.Context, where forge.Forge, project config.Project, now time.Time) *forge.Record {
	record, err := where.ListOwn(ctx, nil)
	if s.Failed("forge", err) {
		return nil
	}
	if record.IssuesOff && project.Issues {
		s.OK("forge", "issues are turned off there, so each merge request carries its own report")
	}
	s.token(ctx, where, project, now)
	return &record
}

func (s Sheet) token(ctx context.Context, where forge.Forge, project config.Project, now time.Time) {
	inspector, remote := where.(forge.Inspector)
	if !remote {
		s.OK("forge", "issues and merge requests are written as files in "+project.ForgeDir)
		return
	}
	access, err := inspector.Access(ctx)
	if s.Failed("forge", err) {
		return
	}
	if WantsReadOnly(project.Forge) && s.Failed("forge", tooFewRights(access, project.TokenEnv)) {
		return
	}
	scopes, expiry := "scopes unknown", "no known expiry"
	if len(access.Scopes) > 0 {
		scopes = "scopes " + list(access.Scopes)
	}
	if !access.Expires.IsZero() {
		expiry = "expires " + access.Expires.Format(time.DateOnly)
	}
	s.OK("forge", fmt.Sprintf("%s is %s on %s: role %s; %s; %s", project.TokenEnv, access.Account, project.Forge,
		cmp.Or(access.Role, "unknown"), scopes, expiry))
	if WantsReadOnly(project.Forge) && access.Scopes == nil {
		s.Warn("forge", "whether "+project.TokenEnv+" may write cannot be learnt by reading",
			"If you gave it write access to contents, issues and pull requests, there is nothing to do. "+
				"A run that is not dry finds out before it calls a model.")
	}
	if warning := access.ExpiryWarning(project.TokenEnv, now); warning != "" {
		s.WarnInSentences("forge", warning)
	}
	if access.CanMerge {
		s.Warn("forge", project.TokenEnv+" could merge, which autofixd never needs",
			"Protect the default branch so that a merge needs a person, "+
				"and give the account the lowest role that can push.")
	}
}

func tooFewRights(access forge.Access, token string) error {
	switch {
	case access.Archived:
		return &job.Problem{
			Kind: job.Refused, Cause: "the repository is archived",
			Remedy: "Unarchive it, or take it out of the config.",
		}
	case access.Role == "read":
		return &job.Problem{Kind: job.Refused,
			Cause:  fmt.Sprintf("%s belongs to %s, who may not push a branch", token, access.Account),
			Remedy: "Give that account write access."}
	case access.Scopes == nil, slices.Contains(access.Scopes, "repo"),
		access.Public && slices.Contains(access.Scopes, "public_repo"):
		return nil
	}
	return &job.Problem{
		Kind: job.Refused, Cause: token + " lacks the scope repo", Remedy: "Add that scope to the token.",
	}
}
