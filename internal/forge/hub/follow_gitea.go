package hub

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/forge"
)

// conflict has only "mergeable" to go by, which Gitea also denies to every draft,
// and while it checks.
func (gitea) conflict(request pullInFull) (conflict, sure bool) {
	if request.Mergeable == nil || *request.Mergeable || request.Draft || request.MergeBase == request.Base.SHA {
		return false, true
	}
	return true, false
}

type giteaLineComment struct {
	said
	Path     string `json:"path"`
	NewLine  int    `json:"position"`
	OldLine  int    `json:"original_position"`
	Resolver *user  `json:"resolver"`
}

// thread is the place in the diff, by which Gitea gathers comments into a conversation.
func (c giteaLineComment) thread() string { return fmt.Sprint(c.NewLine-c.OldLine, ":", c.Path) }

// onLines reads strangers' reviews too, since a reply belongs to the review that it answers.
func (g gitea) onLines(ctx context.Context, number int, reviews []review) (remarks []remark, _ error) {
	var all []giteaLineComment
	for _, review := range reviews {
		if review.Comments == 0 {
			continue
		}
		comments, err := list[giteaLineComment](ctx, g.Forge,
			g.get(fmt.Sprintf("read a review of #%d", number),
				fmt.Sprintf("/pulls/%d/reviews/%d/comments", number, review.ID), nil))
		if err != nil {
			return nil, err
		}
		// Only a conversation's first comment names who resolved it.
		for _, comment := range comments {
			i := slices.IndexFunc(comments, func(c giteaLineComment) bool {
				return c.Resolver != nil && c.thread() == comment.thread()
			})
			if i >= 0 {
				comment.Resolver = comments[i].Resolver
			}
			all = append(all, comment)
		}
	}
	slices.SortFunc(all, func(a, b giteaLineComment) int { return cmp.Compare(a.ID, b.ID) })
	for _, comment := range all {
		remark := comment.remark("line")
		remark.Thread, remark.File, remark.Line, remark.Resolved = comment.thread(), comment.Path, cmp.Or(
			comment.NewLine, comment.OldLine), comment.Resolver != nil
		remarks = append(remarks, remark)
	}
	return remarks, nil
}

func (gitea) resolvedThreads(context.Context, pullInFull, []remark) ([]string, error) {
	return nil, nil
}

// inThread is a review with one comment on the same line: the API has no replies.
func (g gitea) inThread(number int, thread, body string) (call, error) {
	type lineForm struct {
		Path    string `json:"path"`
		Body    string `json:"body"`
		NewLine int    `json:"new_position"`
		OldLine int    `json:"old_position"`
	}
	type reviewForm struct {
		Event    string     `json:"event"`
		Comments []lineForm `json:"comments"`
	}
	place, path, _ := strings.Cut(thread, ":")
	line, err := strconv.Atoi(place)
	form := reviewForm{"COMMENT", []lineForm{{path, body, max(line, 0), max(-line, 0)}}}
	return posting(g.Forge, fmt.Sprintf("reply on #%d", number), fmt.Sprintf("/pulls/%d/reviews", number), form), err
}

func (gitea) setDraft(_ context.Context, _ pullInFull, draft bool) (string, error) {
	if draft {
		return workInProgress, nil
	}
	return "", nil
}

// addChecks has none to add, since Gitea's Actions report statuses too.
func (gitea) addChecks(context.Context, string, *forge.Pipeline) error { return nil }
