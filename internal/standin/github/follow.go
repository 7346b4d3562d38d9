package github

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

// App is the account of a GitHub App.
const App = "linter[bot]"

// following is what happens to pull requests once they are open. Maps are by their number.
type following struct {
	reviews map[int][]reviewJSON
	onLines map[int][]lineCommentJSON
	// resolved are threads, by their first comment.
	resolved []int64
	// conflicts and tried hold the tip that conflicts, and the one whose merge has been tried.
	conflicts, tried map[int]string
	autoMerging      []int
	ci
}

type pullJSON struct {
	postJSON
	Node      string         `json:"node_id"`
	Head      tipJSON        `json:"head"`
	Base      tipJSON        `json:"base"`
	Mergeable *bool          `json:"mergeable"`
	AutoMerge *autoMergeJSON `json:"auto_merge"`
}

type autoMergeJSON struct {
	Method string `json:"merge_method"`
}

type tipJSON struct {
	headJSON
	SHA string `json:"sha"`
}

type reviewJSON struct {
	commentJSON
	State string `json:"state"`
}

type lineCommentJSON struct {
	commentJSON
	Node  string `json:"node_id"`
	First int64  `json:"in_reply_to_id,omitempty"`
	Path  string `json:"path"`
	Line  int    `json:"line"`
}

func (s *Server) routeFollowing() {
	s.following = following{
		reviews: map[int][]reviewJSON{}, onLines: map[int][]lineCommentJSON{}, conflicts: map[int]string{},
		tried: map[int]string{},
	}
	const pull = apiRoot + "/repos/" + repoPath + "/pulls/{number}"
	s.route("GET "+pull, "", s.getPull)
	s.route("PATCH "+pull, "pulls", withForm(editPull))
	s.route("GET "+pull+"/reviews", "", s.listReviews)
	s.route("POST "+pull+"/reviews", "pulls", withForm(s.createReview))
	s.route("GET "+pull+"/comments", "", func(r request) reply { return paged(r, s.onLines[r.post.Number]) })
	s.route("POST "+pull+"/comments/{comment}/replies", "pulls", withForm(s.createReply))
	s.route("POST /api/graphql", "graphql", withForm(s.graphQL))
	s.routeCI()
}

// getPull does not know at first whether a tip can be merged: it is the request that starts the trial.
func (s *Server) getPull(r request) reply {
	branches, err := s.git.Branches(repoPath)
	if err != nil {
		return refuse(http.StatusInternalServerError, err.Error())
	}
	number, tip := r.post.Number, branches[r.post.Head.Ref]
	shown := pullJSON{
		postJSON: *r.post, Node: fmt.Sprint("PR_", number), Head: tipJSON{*r.post.Head, tip},
		Base: tipJSON{headJSON{Ref: "main"}, branches["main"]},
	}
	if s.tried[number] == tip {
		shown.Mergeable = new(s.conflicts[number] != tip)
	}
	if slices.Contains(s.autoMerging, number) {
		shown.AutoMerge = &autoMergeJSON{"squash"}
	}
	s.tried[number] = tip
	return answer(http.StatusOK, shown)
}

func editPull(r request, form struct{ Title, Body, State *string }) reply {
	edited := *r.post
	for field, value := range map[*string]*string{
		&edited.Title: form.Title, &edited.Body: form.Body, &edited.State: form.State,
	} {
		if value != nil {
			*field = *value
		}
	}
	if fault := (textForm{edited.Title, edited.Body}).fault(); fault != nil {
		return invalid(*fault)
	}
	if edited.State != "open" && edited.State != "closed" {
		return invalid(detailJSON{Field: "state", Code: "invalid"})
	}
	*r.post = edited
	return answer(http.StatusOK, r.post)
}

func (s *Server) listReviews(r request) reply {
	return paged(r, slices.DeleteFunc(slices.Clone(s.reviews[r.post.Number]), func(review reviewJSON) bool {
		return review.State == "PENDING" && review.User.Login != r.by
	}))
}

// addReview numbers from one, as addOnLine does, so that ids of different kinds collide as they can on GitHub.
func (s *Server) addReview(r request, state, body string) reviewJSON {
	number := r.post.Number
	review := reviewJSON{
		newComment(r.post, "pullrequestreview-", int64(len(s.reviews[number])+1), body, account(r.by)), state,
	}
	s.reviews[number] = append(s.reviews[number], review)
	return review
}

func (s *Server) addOnLine(r request, comment lineCommentJSON, body string) lineCommentJSON {
	number := r.post.Number
	comment.commentJSON = newComment(r.post, "discussion_r", int64(len(s.onLines[number])+1), body, account(r.by))
	comment.Node = fmt.Sprint("PRRC_", comment.ID)
	s.onLines[number] = append(s.onLines[number], comment)
	return comment
}

func (s *Server) createReview(r request, form struct {
	Event, Body string
	Comments    []struct {
		Path, Body string
		Line       int
	}
}) reply {
	state, known := map[string]string{
		"": "PENDING", "COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED",
	}[form.Event]
	if !known {
		return invalid(detailJSON{Field: "event", Code: "invalid"})
	}
	for _, comment := range form.Comments {
		if state != "PENDING" {
			s.addOnLine(r, lineCommentJSON{Path: comment.Path, Line: comment.Line}, comment.Body)
		}
	}
	return answer(http.StatusOK, s.addReview(r, state, form.Body))
}

// createReply takes only a thread's first comment. Each reply makes an empty review.
func (s *Server) createReply(r request, form struct{ Body string }) reply {
	if form.Body == "" || utf8.RuneCountInString(form.Body) > bodyLimit {
		return invalid(detailJSON{Field: "body", Code: "invalid"})
	}
	for _, first := range s.onLines[r.post.Number] {
		if fmt.Sprint(first.ID) == r.PathValue("comment") && first.First == 0 {
			s.addReview(r, "COMMENTED", "")
			return answer(http.StatusCreated,
				s.addOnLine(r, lineCommentJSON{First: first.ID, Path: first.Path, Line: first.Line}, form.Body))
		}
	}
	return notFound()
}

// Resolve resolves the thread that starts with that comment.
func (s *Server) Resolve(first int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.resolved = append(s.resolved, first)
}

// CommentAsApp adds a comment of the App's.
func (s *Server) CommentAsApp(number int, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	s.comments[number] = append(s.comments[number],
		newComment(s.posts[number-1], "issuecomment-", s.lastID, body, userJSON{ID: 900, Login: App, Type: "Bot"}))
}

// SetConflict makes a pull request conflict with its base until its branch moves.
func (s *Server) SetConflict(number int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	branches, err := s.git.Branches(repoPath)
	s.conflicts[number], s.tried[number] = branches[s.posts[number-1].Head.Ref], ""
	return err
}

// EnableAutoMerge sets a pull request to merge by itself. The stand-in never does so.
func (s *Server) EnableAutoMerge(number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.autoMerging = append(s.autoMerging, number)
}

// ReviewLine submits a review that has only a comment on a line.
func (t Team) ReviewLine(by Person, number int, file string, line int, body string) error {
	field := "new_position"
	if strings.HasSuffix(by.Root, apiRoot) {
		field = "line"
	}
	form := fmt.Sprintf(`{"event":"COMMENT","comments":[{"path":%q,%q:%d,"body":%q}]}`, file, field, line, body)
	_, err := by.Do(http.MethodPost, t.In(fmt.Sprintf("/pulls/%d/reviews", number)), form)
	return err
}

// SetStatus reports on a commit as an outside CI does, with a state such as "pending" or "failure".
func (t Team) SetStatus(commit, name, state, description string) error {
	_, err := t.Owner.Do(http.MethodPost, t.In("/statuses/"+commit),
		fmt.Sprintf(`{"context":%q,"state":%q,"description":%q}`, name, state, description))
	return err
}

// LineComments reads a pull request's comments on lines. Gitea has them by review.
func (t Team) LineComments(number int) (all []Seen, _ error) {
	path := fmt.Sprintf("/pulls/%d", number)
	if strings.HasSuffix(t.Owner.Root, apiRoot) {
		return t.seeAll(path + "/comments")
	}
	reviews, err := see[[]struct{ ID int64 }](t, path+"/reviews")
	for _, review := range reviews {
		comments, err := see[[]Seen](t, fmt.Sprintf("%s/reviews/%d/comments", path, review.ID))
		if err != nil {
			return nil, err
		}
		all = append(all, comments...)
	}
	return all, err
}
