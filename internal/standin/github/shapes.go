package github

import (
	"fmt"
	"slices"
	"time"
)

type userJSON struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
	Type  string `json:"type"`
}

func account(name string) userJSON {
	return userJSON{int64(100 + slices.Index(people(), name)), name, "User"}
}

type repositoryJSON struct {
	ID            int64    `json:"id"`
	Owner         userJSON `json:"owner"`
	DefaultBranch string   `json:"default_branch"`
	Private       bool     `json:"private"`
	Archived      bool     `json:"archived"`
	HasIssues     bool     `json:"has_issues"`
	Permissions   struct {
		Admin bool `json:"admin"`
		Push  bool `json:"push"`
	} `json:"permissions"`
}

type branchJSON struct {
	Name      string `json:"name"`
	Protected bool   `json:"protected"`
}

type permissionJSON struct {
	Permission string `json:"permission"`
}

type labelJSON struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

type issueJSON struct {
	Number  int         `json:"number"`
	URL     string      `json:"html_url"`
	Title   string      `json:"title"`
	Body    string      `json:"body"`
	State   string      `json:"state"`
	User    userJSON    `json:"user"`
	Labels  []labelJSON `json:"labels"`
	Created time.Time   `json:"created_at"`
}

// listedJSON is how the routes for issues show a post, pull requests too.
type listedJSON struct {
	issueJSON
	Pull *struct{} `json:"pull_request,omitempty"`
}

// postJSON is a pull request, or with no Head an issue.
type postJSON struct {
	issueJSON
	Head        *headJSON  `json:"head"`
	Draft       bool       `json:"draft"`
	Merged      *time.Time `json:"merged_at"`
	MergeCommit string     `json:"merge_commit_sha,omitzero"`
	Reviewers   []userJSON `json:"requested_reviewers"`
}

func (p *postJSON) listed() listedJSON {
	shown := listedJSON{issueJSON: p.issueJSON}
	if p.Head != nil {
		shown.Pull = &struct{}{}
	}
	return shown
}

func (p *postJSON) has(label string) bool {
	return slices.ContainsFunc(p.Labels, func(l labelJSON) bool { return l.Name == label })
}

type headJSON struct {
	Label string `json:"label"`
	Ref   string `json:"ref"`
	Repo  struct {
		ID int64 `json:"id"`
	} `json:"repo"`
}

type commentJSON struct {
	ID   int64    `json:"id"`
	Body string   `json:"body"`
	User userJSON `json:"user"`
	URL  string   `json:"html_url"`
}

// newComment has its address on the post's page, at an anchor that starts with kind.
func newComment(on *postJSON, kind string, id int64, body string, by userJSON) commentJSON {
	return commentJSON{id, body, by, fmt.Sprint(on.URL, "#", kind, id)}
}

type refusalJSON struct {
	Message string       `json:"message"`
	Errors  []detailJSON `json:"errors,omitempty"`
}

type detailJSON struct {
	Field   string `json:"field,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message,omitempty"`
}
