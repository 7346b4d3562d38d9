package gitlab

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

func (s *Server) routeAPI() {
	const project = "/api/v4/projects/{project}"
	for pattern, handle := range map[string]func(*http.Request) reply{
		"/api/":                    func(*http.Request) reply { return fault(http.StatusNotFound, "404 Not Found") },
		"GET /api/v4/user":         func(*http.Request) reply { return jsonReply(http.StatusOK, s.bot.own()) },
		"GET /api/v4/users":        s.findUsers,
		"GET /api/v4/users/{user}": s.getUser,
		"GET /api/v4/personal_access_tokens/self": s.getToken,

		"GET " + project:                            s.withProject(s.getProject),
		"GET " + project + "/members/all/{user}":    s.withProject(s.getMember),
		"GET " + project + "/push_rule":             s.withProject(s.getPushRules),
		"GET " + project + "/protected_branches":    s.withProject(s.listProtected),
		"GET " + project + "/issues":                s.withProject(s.listIssues),
		"POST " + project + "/issues":               s.withProject(s.createIssue),
		"PUT " + project + "/issues/{issue}":        s.withProject(withIssue(s.reopenIssue)),
		"GET " + project + "/issues/{issue}/notes":  s.withProject(withIssue(s.listNotes)),
		"POST " + project + "/issues/{issue}/notes": s.withProject(withIssue(s.createNote)),
		"GET " + project + "/merge_requests":        s.withProject(s.listMergeRequests),
		"POST " + project + "/merge_requests":       s.withProject(s.createMergeRequest),

		"PUT " + project + "/merge_requests/{request}":        s.withProject(withMergeRequest(s.updateMergeRequest)),
		"GET " + project + "/merge_requests/{request}/notes":  s.withProject(withMergeRequest(s.listNotes)),
		"POST " + project + "/merge_requests/{request}/notes": s.withProject(withMergeRequest(s.createNote)),
	} {
		s.route(pattern, s.withToken(handle))
	}
}

// message is how GitLab's own code refuses.
func message[T any](status int, said T) reply {
	return jsonReply(status, map[string]T{"message": said})
}

// fault is how its framework refuses: an unknown route, a bad parameter.
func fault(status int, said string) reply { return jsonReply(status, map[string]string{"error": said}) }

func tokenFault(status int, code, description string) reply {
	return jsonReply(status, map[string]string{"error": code, "error_description": description})
}

func forbidden() reply { return message(http.StatusForbidden, "403 Forbidden") }

func (s *Server) withToken(handle func(*http.Request) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		switch {
		case r.Header.Get("Private-Token") != s.token && r.Header.Get("Authorization") != "Bearer "+s.token:
			return message(http.StatusUnauthorized, "401 Unauthorized")
		case s.expired():
			return tokenFault(http.StatusUnauthorized, "invalid_token", "Token is expired.")
		case !s.hasScope("api") && (r.Method != http.MethodGet || !s.hasScope("read_api")):
			return tokenFault(http.StatusForbidden, "insufficient_scope",
				"The request requires higher privileges than provided by the access token.")
		}
		return handle(r)
	}
}

func (s *Server) withProject(handle func(*http.Request, *project) reply) func(*http.Request) reply {
	return func(r *http.Request) reply {
		p := s.findProject(r.PathValue("project"))
		if p == nil || s.bot.role == Stranger {
			return message(http.StatusNotFound, "404 Project Not Found")
		}
		if p.Archived && r.Method != http.MethodGet ||
			p.IssuesOff && strings.Contains(r.Pattern, "/issues") ||
			p.MergeRequestsOff && strings.Contains(r.Pattern, "/merge_requests") {
			return forbidden()
		}
		return handle(r, p)
	}
}

func withIssue(handle func(*http.Request, *project, *Post) reply) func(*http.Request, *project) reply {
	return func(r *http.Request, p *project) reply {
		for _, issue := range p.issues {
			if fmt.Sprint(issue.Number) == r.PathValue("issue") {
				return handle(r, p, &issue.Post)
			}
		}
		return message(http.StatusNotFound, "404 Not found")
	}
}

func withMergeRequest(handle func(*http.Request, *project, *Post) reply) func(*http.Request, *project) reply {
	return func(r *http.Request, p *project) reply {
		for _, request := range p.mergeRequests {
			if fmt.Sprint(request.Number) == r.PathValue("request") {
				return handle(r, p, &request.Post)
			}
		}
		return message(http.StatusNotFound, "404 Not found")
	}
}

func (s *Server) userWithID(id string) *user {
	for _, known := range s.users {
		if fmt.Sprint(known.id) == id {
			return known
		}
	}
	return nil
}

func (s *Server) getUser(r *http.Request) reply {
	found := s.userWithID(r.PathValue("user"))
	if found == nil {
		return message(http.StatusNotFound, "404 User Not Found")
	}
	return jsonReply(http.StatusOK, found.account())
}

func (s *Server) findUsers(r *http.Request) reply {
	return paged(r, s.users, []string{"username"},
		func(known *user) bool {
			return strings.EqualFold(known.username, r.URL.Query().Get("username"))
		}, (*user).basic)
}

func (s *Server) getMember(r *http.Request, _ *project) reply {
	found := s.userWithID(r.PathValue("user"))
	if found == nil || found.role == Stranger {
		return message(http.StatusNotFound, "404 Not found")
	}
	return jsonReply(http.StatusOK, memberJSON{found.basic(), found.role})
}

func (s *Server) getToken(*http.Request) reply {
	if s.access.FineGrained {
		return jsonReply(http.StatusForbidden, struct {
			Error string `json:"error"`
		}{"insufficient_granular_scope"})
	}
	token := tokenJSON{ID: 1, UserID: s.bot.id, Active: true, Scopes: s.access.Scopes}
	if !s.access.Expires.IsZero() {
		token.ExpiresAt = new(s.access.Expires.UTC().Format(time.DateOnly))
	}
	return jsonReply(http.StatusOK, token)
}

func (s *Server) getProject(r *http.Request, p *project) reply {
	visibility := map[bool]string{false: "private", true: "public"}
	level := map[bool]string{false: "enabled", true: "disabled"}
	return jsonReply(http.StatusOK, projectJSON{
		ID: p.id, Path: p.path, DefaultBranch: defaultBranch, Visibility: visibility[p.Public], Archived: p.Archived,
		WebURL: p.webURL(r), RepoURL: p.webURL(r) + ".git", Namespace: namespaceJSON{ID: groupID, Kind: "group"},
		Issues: level[p.IssuesOff], MergeRequests: level[p.MergeRequestsOff],
	})
}
