package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

type graphForm struct {
	Query     string
	Variables struct{ ID, After string }
}

// graphQL knows three requests by their main field, and parses none.
func (s *Server) graphQL(r request, form graphForm) reply {
	post := s.numbered(strings.TrimPrefix(form.Variables.ID, "PR_"))
	toDraft := strings.Contains(form.Query, "convertPullRequestToDraft(input: {pullRequestId: $id})")
	switch {
	case strings.Count(form.Query, "{") != strings.Count(form.Query, "}"):
		return graphError("Parse error")
	case post == nil || post.Head == nil || !strings.HasPrefix(form.Variables.ID, "PR_"):
		return graphError("Could not resolve to a node with the global id of '" + form.Variables.ID + "'")
	case strings.Contains(form.Query, "reviewThreads("):
		return s.threadAfter(post.Number, form.Variables.After)
	case !toDraft && !strings.Contains(form.Query, "markPullRequestReadyForReview(input: {pullRequestId: $id})"):
		return graphError("this stand-in does not implement the request")
	case !mayWrite(r.by) || r.by == Bot && s.options.Lacks == "pulls":
		return graphError("Resource not accessible by personal access token")
	case toDraft && s.options.NoDrafts:
		return graphError("Draft pull requests are not supported in this repository.")
	}
	post.Draft = toDraft
	return answer(http.StatusOK, json.RawMessage(`{"data":{}}`))
}

func graphError(message string) reply {
	return answer(http.StatusOK, json.RawMessage(fmt.Sprintf(`{"data":null,"errors":[{"message":%q}]}`, message)))
}

// threadAfter is a page of one thread.
func (s *Server) threadAfter(number int, cursor string) reply {
	firsts := slices.DeleteFunc(slices.Clone(s.onLines[number]), func(comment lineCommentJSON) bool {
		return comment.First != 0
	})
	at, _ := strconv.Atoi(cursor)
	node := ""
	if at < len(firsts) {
		node = fmt.Sprintf(`{"isResolved":%t,"comments":{"nodes":[{"id":%q}]}}`,
			slices.Contains(s.resolved, firsts[at].ID), firsts[at].Node)
	}
	return answer(http.StatusOK, json.RawMessage(fmt.Sprintf(
		`{"data":{"node":{"reviewThreads":{"pageInfo":{"hasNextPage":%t,"endCursor":"%d"},"nodes":[%s]}}}}`,
		at+1 < len(firsts), at+1, node)))
}
