package gitlab

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const defaultPageSize, largestPageSize = 20, 100

func (s *Server) listIssues(r *http.Request, p *project) reply {
	query := r.URL.Query()
	return paged(r, p.issues, []string{"state", "author_id", "not[author_id]", "labels"},
		func(issue *Issue) bool { return s.matches(query, issue.Post) },
		func(issue *Issue) postJSON { return s.showPost(r, p, "issues", issue.Post) })
}

func (s *Server) listMergeRequests(r *http.Request, p *project) reply {
	query := r.URL.Query()
	return paged(r, p.mergeRequests, []string{"state", "author_id", "not[author_id]", "labels", "source_branch"},
		func(m *MergeRequest) bool {
			return s.matches(query, m.Post) && cmp.Or(query.Get("source_branch"), m.Branch) == m.Branch
		},
		func(m *MergeRequest) mergeRequestJSON { return s.showMergeRequest(r, p, m) })
}

func (s *Server) listNotes(r *http.Request, _ *project, post *Post) reply {
	return paged(r, post.Notes, nil, func(Note) bool { return true }, s.showNote)
}

func (s *Server) matches(query url.Values, post Post) bool {
	author := strconv.FormatInt(s.userNamed(post.Author).id, 10)
	state := cmp.Or(query.Get("state"), "all")
	return (state == "all" || state == post.State) &&
		cmp.Or(query.Get("author_id"), author) == author && query.Get("not[author_id]") != author &&
		!slices.ContainsFunc(splitLabels(query.Get("labels")), func(label string) bool {
			return !slices.Contains(post.Labels, label)
		})
}

func splitLabels(joined string) []string {
	return strings.FieldsFunc(joined, func(r rune) bool { return r == ',' })
}

// paged answers with one page of the items that keep accepts, the newest first
// unless asked otherwise. It sends no totals, which GitLab omits for long lists.
func paged[T, Shown any](r *http.Request, items []T, filters []string, keep func(T) bool, show func(T) Shown) reply {
	query := r.URL.Query()
	for name, values := range query {
		if !slices.Contains(filters, name) && !slices.Contains([]string{"page", "per_page", "sort"}, name) {
			return fault(http.StatusBadRequest, name+" is not implemented by this stand-in")
		}
		if !validParameter(name, values[0]) {
			return fault(http.StatusBadRequest, name+" does not have a valid value")
		}
	}
	items = slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
	if query.Get("sort") != "asc" {
		slices.Reverse(items)
	}
	page, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, size = max(page, 1), min(cmp.Or(size, defaultPageSize), largestPageSize)
	shown := []Shown{}
	for _, item := range items[min((page-1)*size, len(items)):min(page*size, len(items))] {
		shown = append(shown, show(item))
	}
	answer := jsonReply(http.StatusOK, shown)
	answer.header.Set("X-Page", strconv.Itoa(page))
	answer.header.Set("X-Next-Page", "")
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		answer.header.Set("X-Next-Page", query.Get("page"))
		if labels := query["labels"]; labels != nil {
			query["labels[]"] = labels
		}
		answer.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, origin(r), r.URL.EscapedPath(), query.Encode()))
	}
	return answer
}

func validParameter(name, value string) bool {
	switch name {
	case "state":
		return slices.Contains([]string{"all", Opened, Closed, Merged}, value)
	case "sort":
		return value == "asc" || value == "desc"
	case "page", "per_page", "author_id", "not[author_id]":
		_, err := strconv.ParseUint(value, 10, 31)
		return err == nil
	}
	return true
}
