package gitlab

import (
	"context"
	"errors"
	"fmt"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"
)

// newTrust returns a test of whether an author's marker counts. It asks GitLab
// about each author once.
func (f *Forge) newTrust() func(ctx context.Context, id int64, username string) (bool, error) {
	known := map[int64]bool{}
	for _, id := range f.accounts() {
		known[id] = true
	}
	return func(ctx context.Context, id int64, username string) (bool, error) {
		trusted, asked := known[id]
		if asked {
			return trusted, nil
		}
		trusted, err := f.mayWrite(ctx, id, username)
		known[id] = trusted
		return trusted, err
	}
}

// mayWrite holds for a Developer, and for the bot of a token of this project or
// its group, whose membership ends with the token.
func (f *Forge) mayWrite(ctx context.Context, id int64, username string) (bool, error) {
	role, err := f.role(ctx, id)
	if err != nil || role != api.NoPermissions || !f.namedAsOurBot(username) {
		return role >= api.DeveloperPermissions, err
	}
	// A person can choose such a name, but cannot be a bot.
	bot, err := f.isBot(ctx, id)
	if errors.Is(err, api.ErrNotFound) {
		return false, nil
	}
	return bot, err
}

func (f *Forge) namedAsOurBot(username string) bool {
	owns := func(kind string, id int64) bool {
		return strings.HasPrefix(username, fmt.Sprintf("%s_%d_bot", kind, id))
	}
	group := f.project.Namespace
	return owns("project", f.project.ID) || group != nil && (owns("group", group.ID) || owns("group", group.ParentID))
}
