package gitlab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

var draftPrefixes = regexp.MustCompile(`(?i)^(?:(?:draft:|\[draft\]|\(draft\))\s*)+`)

// Details implements forge.Follower.
func (f *Forge) Details(ctx context.Context, number int) (forge.Details, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	request, err := f.mergeRequest(ctx, number)
	if err != nil {
		return forge.Details{}, err
	}
	details := forge.Details{
		MergeRequest: toMergeRequest(&request.BasicMergeRequest),
		Base:         request.TargetBranch, Body: request.Description, Head: request.SHA,
		Conflict:  request.HasConflicts,
		AutoMerge: request.MergeWhenPipelineSucceeds,
	}
	if details.Comments, err = f.comments(ctx, number); err != nil {
		return forge.Details{}, err
	}
	details.Pipeline, err = f.headPipeline(ctx, request)
	return details, err
}

func (f *Forge) mergeRequest(ctx context.Context, number int) (*api.MergeRequest, error) {
	return read(ctx, f, fmt.Sprintf("read merge request %d", number),
		func(o api.RequestOptionFunc) (*api.MergeRequest, *api.Response, error) {
			return f.client.MergeRequests.GetMergeRequest(f.project.ID, int64(number), nil, o)
		})
}

func (f *Forge) comments(ctx context.Context, number int) ([]forge.Comment, error) {
	threads, err := list[api.Discussion](ctx, f, fmt.Sprintf("read the comments on merge request %d", number),
		fmt.Sprintf("merge_requests/%d/discussions", number), &api.ListOptions{PerPage: pageSize})
	if err != nil {
		return nil, err
	}
	var comments []forge.Comment
	trust, bots := f.newTrust(), map[int64]bool{}
	for _, thread := range threads {
		for _, note := range thread.Notes {
			if note == nil || note.System {
				continue
			}
			// Each note counts for itself, since a stranger can reply in a maintainer's thread.
			author := note.Author
			trusted, err := trust(ctx, author.ID, author.Username)
			if err != nil {
				return nil, err
			}
			if !trusted {
				continue
			}
			ours := slices.Contains(f.accounts(), author.ID) || len(marker.Keys(note.Body)) > 0
			if _, asked := bots[author.ID]; !asked && !ours {
				if bots[author.ID], err = f.isBot(ctx, author.ID); err != nil {
					return nil, err
				}
			}
			if ours || !bots[author.ID] {
				comments = append(comments, toComment(thread.ID, note, ours))
			}
		}
	}
	return comments, nil
}

func (f *Forge) isBot(ctx context.Context, id int64) (bool, error) {
	user, err := read(ctx, f, "read an author's account",
		func(o api.RequestOptionFunc) (*api.User, *api.Response, error) {
			return f.client.Users.GetUser(id, nil, o)
		})
	return err == nil && user.Bot, err
}

func toComment(thread string, note *api.Note, ours bool) forge.Comment {
	comment := forge.Comment{
		ID: strconv.FormatInt(note.ID, 10), Thread: thread, Body: note.Body, Ours: ours, Internal: note.Internal,
		Resolved: note.Resolved,
	}
	if at := note.Position; at != nil {
		comment.File, comment.Line = cmp.Or(at.NewPath, at.OldPath), int(cmp.Or(at.NewLine, at.OldLine))
	}
	return comment
}

// Reply implements forge.Follower.
func (f *Forge) Reply(ctx context.Context, reply forge.NewReply) error {
	body, err := marker.Add(reply.Body, reply.Token)
	if err != nil {
		return err
	}
	number := int64(reply.MergeRequest)
	find := func() (*api.Note, error) {
		return f.ourNote(ctx, fmt.Sprintf("read merge request %d", number),
			fmt.Sprintf("merge_requests/%d/notes", number), reply.Token)
	}
	_, err = once(ctx, f, fmt.Sprintf("reply on merge request %d", number), find,
		func(o api.RequestOptionFunc) (*api.Note, *api.Response, error) {
			if reply.Thread == "" {
				return f.client.Notes.CreateMergeRequestNote(f.project.ID, number, &api.CreateMergeRequestNoteOptions{
					Body: &body,
				}, o)
			}
			return f.client.Discussions.AddMergeRequestDiscussionNote(f.project.ID, number, reply.Thread,
				&api.AddMergeRequestDiscussionNoteOptions{Body: &body}, o)
		})
	if reply.Thread != "" && errors.Is(err, api.ErrNotFound) {
		return nil
	}
	return err
}

// Amend implements forge.Follower. Draft is a prefix of the title, so the title
// is sent only when that changes.
func (f *Forge) Amend(ctx context.Context, number int, body string, draft bool) error {
	f.busy.Lock()
	defer f.busy.Unlock()
	request, err := f.mergeRequest(ctx, number)
	if err != nil {
		return err
	}
	change := api.UpdateMergeRequestOptions{Description: &body}
	if request.Draft != draft {
		change.Title = new(forge.NewMergeRequest{Title: draftPrefixes.ReplaceAllString(request.Title, ""),
			Draft: draft}.FullTitle())
	}
	return f.update(ctx, "edit", number, change)
}

// Close implements forge.Follower.
func (f *Forge) Close(ctx context.Context, number int, body string) error {
	f.busy.Lock()
	defer f.busy.Unlock()
	return f.update(ctx, "close", number, api.UpdateMergeRequestOptions{Description: &body, StateEvent: new("close")})
}

func (f *Forge) update(ctx context.Context, verb string, number int, change api.UpdateMergeRequestOptions) error {
	_, err := read(ctx, f, fmt.Sprintf("%s merge request %d", verb, number),
		func(o api.RequestOptionFunc) (*api.MergeRequest, *api.Response, error) {
			return f.client.MergeRequests.UpdateMergeRequest(f.project.ID, int64(number), &change, o)
		})
	return err
}
