package hub

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

// said is what the three kinds of comment share.
type said struct {
	ID     int64  `json:"id"`
	URL    string `json:"html_url"`
	Body   string `json:"body"`
	Author struct {
		user
		// Type is "Bot" for a GitHub App. Gitea does not tell.
		Type string `json:"type"`
	} `json:"user"`
}

func (s said) whole() bool { return s.ID != 0 }

type review struct {
	said
	State string `json:"state"`
	// Only Gitea has these two.
	Dismissed bool `json:"dismissed"`
	Comments  int  `json:"comments_count"`
}

// remark is anyone's comment of any kind.
type remark struct {
	forge.Comment
	by  user
	bot bool
	// node is GitHub's name for it in GraphQL.
	node string
}

// remark puts the kind in the id, since each kind is numbered by itself.
func (s said) remark(kind string) remark {
	return remark{
		Comment: forge.Comment{ID: fmt.Sprint(kind, "-", s.ID), URL: s.URL, Body: s.Body}, by: s.Author.user,
		bot: s.Author.Type == "Bot",
	}
}

// remarks reads the conversation, the reviews that have been submitted, and the comments on lines.
func (f *Forge) remarks(ctx context.Context, number int) (remarks []remark, _ error) {
	action := fmt.Sprintf("read the comments on #%d", number)
	plain, err := list[said](ctx, f, f.get(action, fmt.Sprintf("/issues/%d/comments", number), nil))
	if err != nil {
		return nil, err
	}
	for _, comment := range plain {
		remarks = append(remarks, comment.remark("comment"))
	}
	reviews, err := list[review](ctx, f, f.get(action, fmt.Sprintf("/pulls/%d/reviews", number), nil))
	if err != nil {
		return nil, err
	}
	reviews = slices.DeleteFunc(reviews, func(r review) bool {
		return r.State == "PENDING" || r.State == "REQUEST_REVIEW"
	})
	for _, review := range reviews {
		if summary := review.remark("review"); summary.Body != "" {
			summary.Resolved = review.Dismissed || review.State == "DISMISSED"
			remarks = append(remarks, summary)
		}
	}
	onLines, err := f.dialect.onLines(ctx, number, reviews)
	return append(remarks, onLines...), err
}

// counted keeps the remarks of people who may write. Each counts for itself,
// since a stranger can reply in a maintainer's thread.
func (f *Forge) counted(ctx context.Context, remarks []remark) (kept []remark, _ error) {
	trust := f.newTrust()
	for _, remark := range remarks {
		if remark.bot {
			continue
		}
		trusted, err := trust(ctx, remark.by)
		if err != nil {
			return nil, err
		}
		if trusted {
			kept = append(kept, remark)
		}
	}
	return kept, nil
}

func (f *Forge) comments(ctx context.Context, request pullInFull) (comments []forge.Comment, _ error) {
	all, err := f.remarks(ctx, request.Number)
	if err != nil {
		return nil, err
	}
	remarks, err := f.counted(ctx, all)
	if err != nil || len(remarks) == 0 {
		return nil, err
	}
	resolved, err := f.dialect.resolvedThreads(ctx, request, all)
	for _, remark := range remarks {
		remark.Ours = len(marker.Keys(remark.Body)) > 0 ||
			slices.ContainsFunc(f.accounts(), func(ours user) bool { return ours.ID == remark.by.ID })
		remark.Resolved = remark.Resolved || slices.Contains(resolved, remark.Thread)
		comments = append(comments, remark.Comment)
	}
	return comments, err
}

// Reply implements forge.Follower.
func (f *Forge) Reply(ctx context.Context, reply forge.NewReply) error {
	body, err := marker.Add(reply.Body, reply.Token)
	if err != nil {
		return err
	}
	number := reply.MergeRequest
	write := posting(f, fmt.Sprintf("comment on #%d", number), fmt.Sprintf("/issues/%d/comments", number),
		commentForm{body})
	if reply.Thread != "" {
		if write, err = f.dialect.inThread(number, reply.Thread, body); err != nil {
			return err
		}
	}
	find := func() (*said, error) {
		remarks, err := f.remarks(ctx, number)
		if err != nil {
			return nil, err
		}
		remarks, err = f.counted(ctx,
			slices.DeleteFunc(remarks, func(old remark) bool { return !marker.Carries(old.Body, reply.Token) }))
		if len(remarks) == 0 {
			return nil, err
		}
		return &said{}, nil
	}
	return f.connected(ctx, func() error {
		_, err := forge.Once(ctx, f.settings.Retry, find, func() (*said, error) {
			made, err := create[said](ctx, f, write)
			if gone := reply.Thread != "" && refusedWith(err, http.StatusNotFound); gone {
				return nil, nil
			}
			return made, err
		})
		return err
	})
}
