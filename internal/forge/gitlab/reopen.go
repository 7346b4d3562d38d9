package gitlab

import (
	"context"
	"fmt"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge/marker"
)

// CommentKeys implements forge.Forge.
func (f *Forge) CommentKeys(ctx context.Context, issue int) ([]marker.Key, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	notes, err := list[api.Note](ctx, f, fmt.Sprintf("read issue %d", issue), fmt.Sprintf("issues/%d/notes", issue),
		&api.ListIssueNotesOptions{ListOptions: api.ListOptions{PerPage: pageSize}, Sort: new("asc")})
	if err != nil {
		return nil, err
	}
	var keys []marker.Key
	trust := f.newTrust()
	for _, note := range notes {
		found := marker.Keys(note.Body)
		if note.System || len(found) == 0 {
			continue
		}
		trusted, err := trust(ctx, note.Author.ID, note.Author.Username)
		if err != nil {
			return nil, err
		}
		if trusted {
			keys = append(keys, found...)
		}
	}
	return keys, nil
}

// Reopen implements forge.Forge.
func (f *Forge) Reopen(ctx context.Context, issue int) error {
	f.busy.Lock()
	defer f.busy.Unlock()
	_, err := read(ctx, f, fmt.Sprintf("reopen issue %d", issue),
		func(o api.RequestOptionFunc) (*api.Issue, *api.Response, error) {
			return f.client.Issues.UpdateIssue(f.project.ID, int64(issue), &api.UpdateIssueOptions{
				StateEvent: new("reopen"),
			}, o)
		})
	return err
}
