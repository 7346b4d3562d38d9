package github

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// forPeople is the right to do what autofixd never may.
const forPeople = "people"

// largestPage is far below GitHub's hundred, so that every test turns pages.
const largestPage = 2

func (s *Server) routeAPI() {
	const repo = apiRoot + "/repos/" + repoPath
	for pattern, handle := range map[string]func(request) reply{
		apiRoot + "/":     func(request) reply { return notFound() },
		apiRoot + "/user": func(r request) reply { return answer(http.StatusOK, account(r.by)) },
		repo:              s.getRepository,
		repo + "/branches/main": func(request) reply {
			return answer(http.StatusOK, branchJSON{"main", s.options.Protected})
		},
		repo + "/collaborators/{name}/permission": getPermission,
		repo + "/issues":                     s.listIssues,
		repo + "/issues/{number}":            func(r request) reply { return answer(http.StatusOK, r.post.listed()) },
		repo + "/issues/{number}/comments":   func(r request) reply { return paged(r, s.comments[r.post.Number]) },
		repo + "/rules/branches/{branch...}": func(r request) reply { return paged(r, s.rules) },
		repo + "/pulls":                      s.listPulls,
	} {
		s.route("GET "+pattern, "", handle)
	}
	s.route("POST "+repo+"/git/refs", "contents", func(request) reply {
		return refuse(http.StatusUnprocessableEntity, "Invalid request.")
	})
	s.route("POST "+repo+"/issues", "issues", withForm(s.createIssue))
	s.route("POST "+repo+"/issues/{number}/comments", "issues", withForm(s.createComment))
	s.route("POST "+repo+"/issues/{number}/labels", "issues", withForm(s.addLabels))
	s.route("DELETE "+repo+"/issues/{number}/labels/{name}", "issues", removeLabel)
	s.route("POST "+repo+"/pulls", "pulls", withForm(s.createPull))
	s.route("POST "+repo+"/pulls/{number}/requested_reviewers", "pulls", withForm(requestReviewers))
	s.route("PATCH "+repo, forPeople, withForm(s.editRepository))
	s.route("PATCH "+repo+"/issues/{number}", "issues", withForm(setState))
	s.route("PUT "+repo+"/issues/{number}/labels", forPeople, withForm(s.replaceLabels))
	s.route("PUT "+repo+"/pulls/{number}/merge", forPeople, merge)
}

func (s *Server) numbered(text string) *postJSON {
	if number, err := strconv.Atoi(text); err == nil && number > 0 && number <= len(s.posts) {
		return s.posts[number-1]
	}
	return nil
}

func (s *Server) getRepository(r request) reply {
	shown := s.repo
	shown.Permissions.Admin, shown.Permissions.Push = r.by == Owner, mayWrite(r.by)
	return answer(http.StatusOK, shown)
}

func getPermission(r request) reply {
	switch name := r.PathValue("name"); {
	case !mayWrite(r.by):
		return refuse(http.StatusForbidden, "Must have push access to view collaborator permission.")
	case name == Owner:
		return answer(http.StatusOK, permissionJSON{"admin"})
	case mayWrite(name):
		return answer(http.StatusOK, permissionJSON{"write"})
	case name == Stranger:
		return answer(http.StatusOK, permissionJSON{"read"})
	}
	return notFound()
}

// newest returns the posts in the state that a request asks for, the newest first.
func (s *Server) newest(r request) (posts []*postJSON) {
	state := cmp.Or(r.FormValue("state"), "open")
	for _, post := range slices.Backward(s.posts) {
		if state == "all" || state == post.State {
			posts = append(posts, post)
		}
	}
	return posts
}

func (s *Server) listIssues(r request) reply {
	creator, label := r.FormValue("creator"), r.FormValue("labels")
	if creator != "" && !slices.Contains(people(), creator) {
		return invalid(detailJSON{Field: "creator", Code: "invalid"})
	}
	var shown []listedJSON
	for _, post := range s.newest(r) {
		if (creator == "" || creator == post.User.Login) && (label == "" || post.has(label)) {
			shown = append(shown, post.listed())
		}
	}
	return paged(r, shown, "state", "creator", "labels")
}

func (s *Server) listPulls(r request) reply {
	return paged(r, slices.DeleteFunc(s.newest(r), func(post *postJSON) bool {
		return post.Head == nil || cmp.Or(r.FormValue("head"), post.Head.Label) != post.Head.Label
	}), "state", "head")
}

func paged[T any](r request, items []T, filters ...string) reply {
	query := r.URL.Query()
	for name := range query {
		if !slices.Contains(filters, name) && name != "page" && name != "per_page" {
			return refuse(http.StatusBadRequest, name+" is not implemented by this stand-in")
		}
	}
	page, _ := strconv.Atoi(query.Get("page"))
	page = max(page, 1)
	result := answer(http.StatusOK,
		append([]T{}, items[min((page-1)*largestPage, len(items)):min(page*largestPage, len(items))]...))
	if page*largestPage < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		result.header.Set("Link",
			fmt.Sprintf(`<http://%s%s?page=1>; rel="first", <http://%[1]s%[2]s?%[3]s>; rel="next"`, r.Host, r.URL.Path,
				query.Encode()))
	}
	return result
}
