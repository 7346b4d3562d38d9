package github

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits, in characters.
const (
	titleLimit = 256
	bodyLimit  = 65_536
	labelLimit = 50
)

func withForm[Form any](handle func(request, Form) reply) func(request) reply {
	return func(r request) reply {
		var form Form
		decoder := json.NewDecoder(r.Body)
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&form); err != nil {
			return refuse(http.StatusBadRequest, "Problems parsing JSON: "+err.Error())
		}
		return handle(r, form)
	}
}

type textForm struct{ Title, Body string }

func (f textForm) fault() *detailJSON {
	switch {
	case strings.TrimSpace(f.Title) == "":
		return &detailJSON{Field: "title", Code: "missing_field"}
	case utf8.RuneCountInString(f.Title) > titleLimit:
		return &detailJSON{Field: "title", Code: "custom", Message: "title is too long (maximum is 256 characters)"}
	case utf8.RuneCountInString(f.Body) > bodyLimit:
		return &detailJSON{Field: "body", Code: "custom", Message: "body is too long (maximum is 65536 characters)"}
	}
	return nil
}

type labelsForm struct{ Labels []string }

func (s *Server) addPost(r request, kind string, form textForm) *postJSON {
	number := len(s.posts) + 1
	post := &postJSON{issueJSON: issueJSON{
		Number: number, URL: fmt.Sprintf("http://%s/%s/%s/%d", r.Host, repoPath, kind, number), Title: form.Title,
		Body:  form.Body,
		State: "open", User: account(r.by), Labels: []labelJSON{}, Created: time.Now().UTC().Truncate(time.Second),
	}}
	s.posts = append(s.posts, post)
	return post
}

func (s *Server) createIssue(r request, form struct {
	textForm
	labelsForm
}) reply {
	if !s.repo.HasIssues {
		return refuse(http.StatusGone, "Issues has been disabled in this repository.")
	}
	if fault := form.fault(); fault != nil {
		return invalid(*fault)
	}
	// GitHub drops a stranger's labels without a word.
	r.post = s.addPost(r, "issues", form.textForm)
	if mayWrite(r.by) {
		s.addLabels(r, form.labelsForm)
	}
	return answer(http.StatusCreated, r.post.listed())
}

func (s *Server) createComment(r request, form struct{ Body string }) reply {
	if form.Body == "" || utf8.RuneCountInString(form.Body) > bodyLimit {
		return invalid(detailJSON{Field: "body", Code: "invalid"})
	}
	s.lastID++
	comment := newComment(r.post, "issuecomment-", s.lastID, form.Body, account(r.by))
	s.comments[r.post.Number] = append(s.comments[r.post.Number], comment)
	return answer(http.StatusCreated, comment)
}

func (s *Server) addLabels(r request, form labelsForm) reply {
	for _, name := range form.Labels {
		if name == "" || utf8.RuneCountInString(name) > labelLimit {
			return invalid(detailJSON{Field: "name", Code: "invalid"})
		}
		if !slices.Contains(s.labels, name) {
			s.labels = append(s.labels, name)
		}
		if !r.post.has(name) {
			r.post.Labels = append(r.post.Labels, labelJSON{int64(500 + slices.Index(s.labels, name)), name})
		}
	}
	return answer(http.StatusOK, r.post.Labels)
}

func (s *Server) replaceLabels(r request, form labelsForm) reply {
	r.post.Labels = []labelJSON{}
	return s.addLabels(r, form)
}

func removeLabel(r request) reply {
	name := r.PathValue("name")
	if !r.post.has(name) {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	r.post.Labels = slices.DeleteFunc(r.post.Labels, func(l labelJSON) bool { return l.Name == name })
	return answer(http.StatusOK, r.post.Labels)
}

// createPull takes a head such as "stranger:branch" for a fork's.
func (s *Server) createPull(r request, form struct {
	textForm
	Head, Base string
	Draft      bool
}) reply {
	if fault := form.fault(); fault != nil {
		return invalid(*fault)
	}
	head := &headJSON{Label: Owner + ":" + form.Head, Ref: form.Head}
	head.Repo.ID = repoID
	if _, branch, fork := strings.Cut(form.Head, ":"); fork {
		head.Label, head.Ref, head.Repo.ID = form.Head, branch, repoID+1
	}
	branches, err := s.git.Branches(repoPath)
	switch {
	case err != nil:
		return refuse(http.StatusInternalServerError, err.Error())
	case branches[head.Ref] == "":
		return invalid(detailJSON{Field: "head", Code: "invalid"})
	case branches[form.Base] == "":
		return invalid(detailJSON{Field: "base", Code: "invalid"})
	case branches[form.Base] == branches[head.Ref]:
		return invalid(detailJSON{Code: "custom", Message: "No commits between " + form.Base + " and " + form.Head})
	case slices.ContainsFunc(s.posts, func(old *postJSON) bool {
		return old.Head != nil && *old.Head == *head && old.State == "open"
	}):
		return invalid(detailJSON{Code: "custom", Message: "A pull request already exists for " + head.Label + "."})
	case form.Draft && s.options.NoDrafts:
		return refuse(http.StatusUnprocessableEntity, "Draft pull requests are not supported in this repository.")
	}
	post := s.addPost(r, "pull", form.textForm)
	post.Head, post.Draft = head, form.Draft
	return answer(http.StatusCreated, post)
}

func requestReviewers(r request, form struct{ Reviewers []string }) reply {
	if slices.ContainsFunc(form.Reviewers, func(name string) bool {
		return !mayWrite(name) || name == r.post.User.Login
	}) {
		return refuse(http.StatusUnprocessableEntity, "Reviews may only be requested from collaborators.")
	}
	for _, name := range form.Reviewers {
		if !slices.Contains(r.post.Reviewers, account(name)) {
			r.post.Reviewers = append(r.post.Reviewers, account(name))
		}
	}
	return answer(http.StatusCreated, r.post)
}

func (s *Server) editRepository(r request, form struct {
	Private, Archived *bool
	HasIssues         *bool `json:"has_issues"`
}) reply {
	for setting, value := range map[*bool]*bool{
		&s.repo.Private: form.Private, &s.repo.Archived: form.Archived, &s.repo.HasIssues: form.HasIssues,
	} {
		if value != nil {
			*setting = *value
		}
	}
	return s.getRepository(r)
}

func setState(r request, form struct{ State string }) reply {
	if r.by != Owner && (form.State != "open" || r.post.Head != nil) {
		return refuse(http.StatusForbidden, "this stand-in lets others than the owner only reopen an issue")
	}
	r.post.State = form.State
	return answer(http.StatusOK, r.post.listed())
}

// merge changes the pull request's state, and no branch.
func merge(r request) reply {
	if r.post.Draft || r.post.State != "open" {
		return refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	r.post.State, r.post.Merged = "closed", new(time.Now().UTC())
	r.post.MergeCommit = fmt.Sprintf("%040x", r.post.Number)
	return answer(http.StatusOK, struct{}{})
}
