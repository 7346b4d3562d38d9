package gitlab

import (
	"fmt"
	"slices"
	"time"
)

// Role is GitLab's access level.
type Role int

// The roles. A Stranger is no member.
const (
	Stranger   Role = 0
	Reporter   Role = 20
	Developer  Role = 30
	Maintainer Role = 40
)

// The states of issues and merge requests.
const (
	Opened = "opened"
	Closed = "closed"
	Merged = "merged"
)

// Post is what issues and merge requests have in common.
type Post struct {
	Number             int
	Title, Description string
	State              string
	// Author is a user name.
	Author  string
	Labels  []string
	Created time.Time
	// Notes are its comments, the oldest first.
	Notes []Note

	id int64
}

// Issue is an issue.
type Issue struct {
	Post
	Confidential bool
}

// Note is a comment.
type Note struct {
	Author, Body string
	Created      time.Time
	Thread       string
	Internal     bool

	id     int64
	remark Remark
}

// MergeRequest is a merge request from Branch into Base.
type MergeRequest struct {
	Post
	Branch, Base         string
	Draft, FromFork      bool
	Reviewers, Assignees []string
	// Closes is what a merge would close, such as "#1" and "SHOP-3", going by the
	// title, the description and the commits pushed to the branch. It is sorted.
	Closes []string

	removeBranch bool
	// lastHead outlives its branch.
	lastHead string
	merging  merging
	// conflictAt is the head at which it conflicts with its base.
	conflictAt string
	autoMerge  bool
}

// Push is one accepted update of a branch. Commit is all zeros for a deletion.
type Push struct {
	Branch, Commit string
	// Options are those of `git push -o`.
	Options []string
}

type user struct {
	id       int64
	username string
	role     Role
	bot      bool
}

type project struct {
	Features
	rules         PushRules
	id            int64
	path, dir     string
	issues        []*Issue
	mergeRequests []*MergeRequest
	pushes        []Push
	pipelines     []pipeline
	history       history
	// protected are the branches beside main that only a Maintainer may push to.
	protected []string
	// closes holds, by branch, what its pushed commits would close.
	closes map[string][]string
	// lag holds, by branch, how many more times it will be said not to exist.
	lag map[string]int
	// lfs holds contents by their SHA-256.
	lfs map[string]string
}

// Issues returns a project's issues, the oldest first.
func (s *Server) Issues(path string) []Issue {
	return snapshot(s, path, func(p *project) []Issue { return copies(p.issues) })
}

// MergeRequests returns a project's merge requests, the oldest first.
func (s *Server) MergeRequests(path string) []MergeRequest {
	return snapshot(s, path, func(p *project) []MergeRequest { return copies(p.mergeRequests) })
}

// Pushes returns what was pushed to a project over HTTP, the oldest first.
func (s *Server) Pushes(path string) []Push {
	return snapshot(s, path, func(p *project) []Push { return slices.Clone(p.pushes) })
}

// Branches returns the commit of each branch.
func (s *Server) Branches(path string) (branches map[string]string, err error) {
	err = s.inProject(path, func(p *project) error {
		branches, err = p.open().branches()
		return err
	})
	return branches, err
}

// snapshot panics at a project that was never added, so that a misspelt path
// cannot pass a test as "nothing was opened".
func snapshot[T any](s *Server, path string, take func(*project) []T) (taken []T) {
	if err := s.inProject(path, func(p *project) error { taken = take(p); return nil }); err != nil {
		panic(err)
	}
	return taken
}

// copies is shallow: the server replaces or appends to slices, and never edits them.
func copies[T any](items []*T) []T {
	var out []T
	for _, item := range items {
		out = append(out, *item)
	}
	return out
}

func numbered[T any](items []*T, number int) (*T, error) {
	if number < 1 || number > len(items) {
		return nil, fmt.Errorf("no number %d among %d", number, len(items))
	}
	return items[number-1], nil
}

func (s *Server) newPost(number int, by *user, title, description string, labels []string) Post {
	if by.role < Reporter {
		labels = nil // GitLab drops them without a word
	}
	return Post{
		id: s.nextID(), Number: number, Title: title, Description: description, State: Opened,
		Author: by.username, Labels: slices.Clone(labels), Created: s.now(),
	}
}

func (s *Server) addIssue(p *project, by *user, title, description string, labels []string) *Issue {
	issue := &Issue{Post: s.newPost(len(p.issues)+1, by, title, description, labels)}
	p.issues = append(p.issues, issue)
	return issue
}

func (s *Server) addMergeRequest(
	p *project, by *user, branch, base, title, description string, labels []string,
) *MergeRequest {
	request := &MergeRequest{
		Post:   s.newPost(len(p.mergeRequests)+1, by, title, description, labels),
		Branch: branch, Base: base, Draft: draftTitle.MatchString(title), FromFork: by.role < Developer,
	}
	if base == defaultBranch {
		request.addCloses(ReadTitle(title).Closes, Read(description).Closes, p.closes[branch])
	}
	p.mergeRequests = append(p.mergeRequests, request)
	return request
}

func (m *MergeRequest) addCloses(references ...[]string) {
	m.Closes = slices.Concat(append(references, m.Closes)...)
	slices.Sort(m.Closes)
	m.Closes = slices.Compact(m.Closes)
}

func (s *Server) addNote(post *Post, by *user, body string) Note {
	return s.addRemark(post, by, Remark{Body: body})
}

func (p *project) openFrom(branch string) *MergeRequest {
	for _, request := range p.mergeRequests {
		if request.Branch == branch && request.State == Opened && !request.FromFork {
			return request
		}
	}
	return nil
}

// userNamed adds a user whom it does not know, as a stranger.
func (s *Server) userNamed(username string) *user {
	for _, known := range s.users {
		if known.username == username {
			return known
		}
	}
	added := &user{id: s.nextID(), username: username}
	s.users = append(s.users, added)
	return added
}
