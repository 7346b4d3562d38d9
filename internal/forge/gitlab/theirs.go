package gitlab

import (
	"context"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
)

// ListTheirs implements forge.Forge.
func (f *Forge) ListTheirs(ctx context.Context, wanted func(text string) bool) (theirs []forge.Theirs, _ error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	requests, err := list[api.BasicMergeRequest](ctx, f, "list merge requests", "merge_requests",
		&api.ListProjectMergeRequestsOptions{ListOptions: api.ListOptions{PerPage: pageSize}, State: new("opened")})
	trust := f.newTrust()
	for _, request := range requests {
		text := request.Title + "\n" + request.Description + "\n" + request.SourceBranch
		if request.Author == nil || marked(request) || !wanted(text) {
			continue
		}
		trusted, err := trust(ctx, request.Author.ID, request.Author.Username)
		if err != nil {
			return nil, err
		}
		if trusted {
			theirs = append(theirs, forge.Theirs{URL: request.WebURL, Author: request.Author.Username, Text: text})
		}
	}
	return theirs, err
}
