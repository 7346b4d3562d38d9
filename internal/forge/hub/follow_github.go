package hub

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"autofixd/internal/forge"
	"autofixd/internal/job"
	"autofixd/internal/system/remote"
)

// What only GraphQL offers.
const (
	toDraft      = `mutation($id: ID!) { convertPullRequestToDraft(input: {pullRequestId: $id}) { clientMutationId } }`
	toReady      = `mutation($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`
	threadsQuery = `query($id: ID!, $after: String) { node(id: $id) { ... on PullRequest { reviewThreads(first: 100, after: $after) {
		pageInfo { hasNextPage endCursor } nodes { isResolved comments(first: 1) { nodes { id } } } } } } }`
)

func (gitHub) conflict(request pullInFull) (conflict, sure bool) {
	return request.Mergeable != nil && !*request.Mergeable, request.Mergeable != nil
}

type gitHubLineComment struct {
	said
	Node  string `json:"node_id"`
	First int64  `json:"in_reply_to_id"`
	Path  string `json:"path"`
	// Line is null once a push has changed it.
	Line         int `json:"line"`
	OriginalLine int `json:"original_line"`
}

func (g gitHub) onLines(ctx context.Context, number int, reviews []review) (remarks []remark, _ error) {
	// Each such comment belongs to a review.
	if len(reviews) == 0 {
		return nil, nil
	}
	comments, err := list[gitHubLineComment](ctx, g.Forge,
		g.get(fmt.Sprintf("read the reviews of #%d", number), fmt.Sprintf("/pulls/%d/comments", number), nil))
	for _, comment := range comments {
		remark := comment.remark("line")
		remark.Thread, remark.node = strconv.FormatInt(cmp.Or(comment.First, comment.ID), 10), comment.Node
		remark.File, remark.Line = comment.Path, cmp.Or(comment.Line, comment.OriginalLine)
		remarks = append(remarks, remark)
	}
	return remarks, err
}

type threadsPage struct {
	Node struct {
		ReviewThreads struct {
			PageInfo struct {
				HasNextPage bool
				EndCursor   string
			}
			Nodes []struct {
				IsResolved bool
				Comments   struct{ Nodes []struct{ ID string } }
			}
		}
	}
}

func (g gitHub) resolvedThreads(
	ctx context.Context, request pullInFull, remarks []remark,
) (resolved []string, _ error) {
	variables := graphVariables{ID: request.Node}
	more := slices.ContainsFunc(remarks, func(r remark) bool { return r.Thread != "" })
	for pages := 0; more && pages < pageLimit; pages++ {
		page, err := graph[threadsPage](ctx, g, fmt.Sprintf("read the threads of #%d", request.Number),
			threadsQuery, variables)
		if err != nil {
			return nil, err
		}
		threads := page.Node.ReviewThreads
		for _, thread := range threads.Nodes {
			for _, first := range thread.Comments.Nodes {
				i := slices.IndexFunc(remarks, func(r remark) bool { return r.node == first.ID })
				if i >= 0 && thread.IsResolved {
					resolved = append(resolved, remarks[i].Thread)
				}
			}
		}
		more, variables.After = threads.PageInfo.HasNextPage, threads.PageInfo.EndCursor
	}
	return resolved, nil
}

func (g gitHub) inThread(number int, thread, body string) (call, error) {
	return posting(g.Forge, fmt.Sprintf("reply on #%d", number),
		fmt.Sprintf("/pulls/%d/comments/%s/replies", number, url.PathEscape(thread)), commentForm{body}), nil
}

// setDraft has the title say it where GitHub will not make a draft, as on a plan that has none.
func (g gitHub) setDraft(ctx context.Context, request pullInFull, draft bool) (prefix string, err error) {
	switch {
	case request.Draft == draft:
	case draft:
		_, err = graph[struct{}](ctx, g, fmt.Sprintf("make #%d a draft", request.Number), toDraft,
			graphVariables{ID: request.Node})
		if refusedWith(err, http.StatusOK) && job.KindOf(err) == job.Lasting {
			return forge.DraftPrefix, nil
		}
	default:
		_, err = graph[struct{}](ctx, g, fmt.Sprintf("mark #%d ready", request.Number), toReady,
			graphVariables{ID: request.Node})
	}
	return "", err
}

type graphVariables struct {
	ID    string `json:"id"`
	After string `json:"after,omitempty"`
}

type graphReply[Data any] struct {
	Data   *Data
	Errors []json.RawMessage
}

func (r graphReply[Data]) whole() bool { return r.Data != nil || len(r.Errors) > 0 }

// graph makes a GraphQL request that is safe to repeat. Its refusals come with the status 200.
func graph[Data any](ctx context.Context, g gitHub, action, query string, variables graphVariables) (*Data, error) {
	c := posting(g.Forge, action, "", struct {
		Query     string         `json:"query"`
		Variables graphVariables `json:"variables"`
	}{query, variables})
	c.address = strings.TrimSuffix(g.root, "/v3") + "/graphql"
	return remote.Retry(ctx, g.settings.Retry, func() (*Data, error) {
		answer, err := g.send(ctx, c)
		result, err := decode[graphReply[Data]](g.Forge, answer, err)
		if err != nil {
			return nil, err
		}
		if len(result.Errors) > 0 {
			return nil, g.refused(action, &http.Response{StatusCode: http.StatusOK, Header: answer.header},
				result.Errors[0])
		}
		return result.Data, nil
	})
}
