package confirm

import (
	"context"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

// Follower has the merge requests' comments.
type Follower interface {
	Details(ctx context.Context, number int) (forge.Details, error)
	Reply(ctx context.Context, reply forge.NewReply) error
}

// filed is false for a fix that has no issue. Its comments go on its merge request.
func (f *mergedFix) filed() bool { return f.issue.Number != 0 }

// said returns the markers of our comments on a fix.
func (c *Confirmer) said(ctx context.Context, fix *mergedFix) ([]marker.Key, error) {
	if fix.filed() {
		return c.Forge.CommentKeys(ctx, fix.issue.Number)
	}
	details, err := c.Follower.Details(ctx, fix.request.Number)
	return details.Said(), err
}

func (c *Confirmer) say(ctx context.Context, fix *mergedFix, token marker.Key, body string) error {
	if fix.filed() {
		return c.Forge.Comment(ctx, fix.issue.Number, token, body)
	}
	return c.Follower.Reply(ctx, forge.NewReply{MergeRequest: fix.request.Number, Token: token, Body: body})
}
