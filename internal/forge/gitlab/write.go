package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

// OpenIssue implements forge.Forge.
func (f *Forge) OpenIssue(ctx context.Context, issue forge.NewIssue) (forge.Issue, error) {
	body, err := marker.Add(issue.Body, issue.Token)
	if err != nil {
		return forge.Issue{}, err
	}
	find := func() (*api.Issue, error) {
		issues, err := f.ourIssues(ctx)
		return first(issues, func(old *api.Issue) bool { return marker.Carries(old.Description, issue.Token) }), err
	}
	opened, err := once(ctx, f, "open an issue", find,
		func(o api.RequestOptionFunc) (*api.Issue, *api.Response, error) {
			return f.client.Issues.CreateIssue(f.project.ID, &api.CreateIssueOptions{
				Title: &issue.Title, Description: &body, Labels: f.labels(), Confidential: new(f.public()),
			}, o)
		})
	if err != nil {
		return forge.Issue{}, err
	}
	return toIssue(opened), nil
}

// Comment implements forge.Forge.
func (f *Forge) Comment(ctx context.Context, issue int, token marker.Key, body string) error {
	body, err := marker.Add(body, token)
	if err != nil {
		return err
	}
	find := func() (*api.Note, error) {
		return f.ourNote(ctx, fmt.Sprintf("read issue %d", issue), fmt.Sprintf("issues/%d/notes", issue), token)
	}
	_, err = once(ctx, f, fmt.Sprintf("comment on issue %d", issue), find,
		func(o api.RequestOptionFunc) (*api.Note, *api.Response, error) {
			return f.client.Notes.CreateIssueNote(f.project.ID, int64(issue), &api.CreateIssueNoteOptions{
				Body: &body,
			}, o)
		})
	return err
}

// CommentWithLabel implements forge.Forge. The label is set first, so that a note which is
// found proves that all is done.
func (f *Forge) CommentWithLabel(ctx context.Context, note forge.LabelledComment) error {
	number := int64(note.MergeRequest)
	var body string
	find := func() (_ *api.Note, err error) {
		if body, err = note.Marked(f.public()); err != nil {
			return nil, err
		}
		found, err := f.ourNote(ctx, fmt.Sprintf("read merge request %d", number),
			fmt.Sprintf("merge_requests/%d/notes", number), note.Token)
		if found != nil || err != nil {
			return found, err
		}
		return nil, f.relabel(ctx, note)
	}
	_, err := once(ctx, f, fmt.Sprintf("comment on merge request %d", number), find,
		func(o api.RequestOptionFunc) (*api.Note, *api.Response, error) {
			return f.client.Notes.CreateMergeRequestNote(f.project.ID, number, &api.CreateMergeRequestNoteOptions{
				Body: &body,
			}, o)
		})
	return err
}

// relabel names only our two labels, since a whole list would replace people's.
func (f *Forge) relabel(ctx context.Context, note forge.LabelledComment) error {
	if note.Label == "" && note.Replaces == "" {
		return nil
	}
	var change api.UpdateMergeRequestOptions
	if note.Label != "" {
		change.AddLabels = &api.LabelOptions{note.Label}
	}
	if note.Replaces != "" {
		change.RemoveLabels = &api.LabelOptions{note.Replaces}
	}
	_, err := read(ctx, f, fmt.Sprintf("label merge request %d", note.MergeRequest),
		func(o api.RequestOptionFunc) (*api.MergeRequest, *api.Response, error) {
			return f.client.MergeRequests.UpdateMergeRequest(f.project.ID, int64(note.MergeRequest), &change, o)
		})
	return err
}

// ourNote looks among the notes at path, an issue's or a merge request's.
func (f *Forge) ourNote(ctx context.Context, action, path string, token marker.Key) (*api.Note, error) {
	notes, err := list[api.Note](ctx, f, action, path,
		&api.ListIssueNotesOptions{ListOptions: api.ListOptions{PerPage: pageSize}, Sort: new("asc")})
	if err != nil {
		return nil, err
	}
	trust := f.newTrust()
	for _, note := range notes {
		if note.System || !marker.Carries(note.Body, token) {
			continue
		}
		if trusted, err := trust(ctx, note.Author.ID, note.Author.Username); trusted || err != nil {
			return note, err
		}
	}
	return nil, nil
}

// OpenMergeRequest implements forge.Forge.
func (f *Forge) OpenMergeRequest(ctx context.Context, request forge.NewMergeRequest) (forge.MergeRequest, error) {
	if request.Branch == "" {
		// GitLab takes an empty filter for none, and any merge request would be adopted.
		return forge.MergeRequest{}, errors.New("a merge request needs a branch")
	}
	find := func() (*api.BasicMergeRequest, error) {
		requests, err := f.mergeRequests(ctx, filter{branch: &request.Branch})
		slices.Reverse(requests)
		current := func(theirs *api.BasicMergeRequest) bool { return !request.Former(toMergeRequest(theirs)) }
		return cmp.Or(first(requests, marked), first(requests, current)), err
	}
	opened, err := once(ctx, f, "open a merge request from "+request.Branch, find,
		func(o api.RequestOptionFunc) (*api.BasicMergeRequest, *api.Response, error) {
			reviewers := f.reviewers(ctx)
			var ids *[]int64
			if len(reviewers) > 0 {
				ids = new(slices.Sorted(maps.Keys(reviewers)))
			}
			created, response, err := f.client.MergeRequests.CreateMergeRequest(f.project.ID,
				&api.CreateMergeRequestOptions{
					Title: new(request.FullTitle()), Description: &request.Body, Labels: f.labels(), ReviewerIDs: ids,
					SourceBranch: &request.Branch, TargetBranch: &request.Base, RemoveSourceBranch: new(true),
				}, o)
			if created == nil {
				return nil, response, err
			}
			for id, name := range reviewers {
				if !slices.ContainsFunc(created.Reviewers, func(asked *api.BasicUser) bool {
					return asked != nil && asked.ID == id
				}) {
					forge.WarnOfReviewer(ctx, name, errors.New("GitLab dropped the name. "+
						"Check that they can read the project, and that its plan allows several reviewers"))
				}
			}
			return &created.BasicMergeRequest, response, err
		})
	if err != nil {
		return forge.MergeRequest{}, err
	}
	return toMergeRequest(opened), nil
}

func (f *Forge) labels() *api.LabelOptions {
	return new(append(api.LabelOptions{forge.Label}, f.settings.Labels...))
}

// reviewers returns their names by id. It leaves out, with a warning, anyone who cannot be found.
func (f *Forge) reviewers(ctx context.Context) map[int64]string {
	names := map[int64]string{}
	for _, name := range f.settings.Reviewers {
		users, err := read(ctx, f, "look up "+name,
			func(o api.RequestOptionFunc) (*[]api.BasicUser, *api.Response, error) {
				request, err := f.client.NewRequest(http.MethodGet, "users", &api.ListUsersOptions{Username: &name},
					[]api.RequestOptionFunc{o})
				if err != nil {
					return nil, nil, err
				}
				var users []api.BasicUser
				response, err := f.client.Do(request, &users)
				return &users, response, err
			})
		if err == nil && len(*users) == 0 {
			err = errors.New("GitLab has no such user. Correct reviewers in the config")
		}
		if err != nil {
			forge.WarnOfReviewer(ctx, name, err)
			continue
		}
		names[(*users)[0].ID] = name
	}
	return names
}

func once[T any](ctx context.Context, f *Forge, action string, find func() (*T, error), create request[T]) (*T, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if f.project == nil {
		if err := f.connect(ctx); err != nil {
			return nil, err
		}
	}
	return forge.Once(ctx, f.settings.Retry, find, func() (*T, error) { return send(ctx, f, action, create) })
}

func first[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}
