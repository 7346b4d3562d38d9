package gitlab

import (
	"fmt"
	"net/http"
	"time"
)

type userJSON struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
	State    string `json:"state"`
}

type accountJSON struct {
	userJSON
	Bot         bool   `json:"bot"`
	Email       string `json:"email,omitempty"`
	CommitEmail string `json:"commit_email,omitempty"`
}

type memberJSON struct {
	userJSON
	AccessLevel Role `json:"access_level"`
}

type tokenJSON struct {
	ID        int64    `json:"id"`
	UserID    int64    `json:"user_id"`
	Active    bool     `json:"active"`
	Scopes    []string `json:"scopes"`
	ExpiresAt *string  `json:"expires_at"`
}

type namespaceJSON struct {
	ID   int64  `json:"id"`
	Kind string `json:"kind"`
}

type projectJSON struct {
	ID            int64         `json:"id"`
	Path          string        `json:"path_with_namespace"`
	DefaultBranch string        `json:"default_branch"`
	Visibility    string        `json:"visibility"`
	Archived      bool          `json:"archived"`
	WebURL        string        `json:"web_url"`
	RepoURL       string        `json:"http_url_to_repo"`
	Namespace     namespaceJSON `json:"namespace"`
	Issues        string        `json:"issues_access_level"`
	MergeRequests string        `json:"merge_requests_access_level"`
}

type postJSON struct {
	ID          int64     `json:"id"`
	IID         int       `json:"iid"`
	ProjectID   int64     `json:"project_id"`
	Title       string    `json:"title"`
	Description string    `json:"description"`
	State       string    `json:"state"`
	Author      userJSON  `json:"author"`
	Labels      []string  `json:"labels"`
	CreatedAt   time.Time `json:"created_at"`
	WebURL      string    `json:"web_url"`
}

type mergeRequestJSON struct {
	postJSON
	merging
	SourceBranch    string     `json:"source_branch"`
	TargetBranch    string     `json:"target_branch"`
	SourceProjectID int64      `json:"source_project_id"`
	TargetProjectID int64      `json:"target_project_id"`
	Draft           bool       `json:"draft"`
	Reviewers       []userJSON `json:"reviewers"`
	Assignees       []userJSON `json:"assignees"`
	RemoveBranch    bool       `json:"force_remove_source_branch"`
}

type noteJSON struct {
	ID        int64     `json:"id"`
	Body      string    `json:"body"`
	Author    userJSON  `json:"author"`
	System    bool      `json:"system"`
	CreatedAt time.Time `json:"created_at"`
}

func (u *user) basic() userJSON { return userJSON{u.id, u.username, "active"} }

func (u *user) account() accountJSON { return accountJSON{userJSON: u.basic(), Bot: u.bot} }

// own has the address, which only the account itself is told.
func (u *user) own() accountJSON {
	return accountJSON{u.basic(), u.bot, u.username + "@private.example.invalid", u.email()}
}

func origin(r *http.Request) string {
	if r.TLS != nil {
		return "https://" + r.Host
	}
	return "http://" + r.Host
}

func (p *project) webURL(r *http.Request) string { return origin(r) + "/" + p.path }

func (s *Server) showPost(r *http.Request, p *project, kind string, post Post) postJSON {
	return postJSON{
		ID: post.id, IID: post.Number, ProjectID: p.id, Title: post.Title, Description: post.Description,
		State: post.State, Author: s.userNamed(post.Author).basic(), Labels: append([]string{}, post.Labels...),
		CreatedAt: post.Created.UTC().Truncate(time.Millisecond),
		WebURL:    fmt.Sprintf("%s/-/%s/%d", p.webURL(r), kind, post.Number),
	}
}

func (s *Server) showMergeRequest(r *http.Request, p *project, m *MergeRequest) mergeRequestJSON {
	shown := mergeRequestJSON{
		postJSON:     s.showPost(r, p, "merge_requests", m.Post),
		merging:      m.merging,
		SourceBranch: m.Branch, TargetBranch: m.Base, SourceProjectID: p.id, TargetProjectID: p.id,
		Draft: m.Draft, Reviewers: s.showUsers(m.Reviewers), Assignees: s.showUsers(m.Assignees),
		RemoveBranch: m.removeBranch,
	}
	if m.FromFork {
		shown.SourceProjectID = m.id // an id that no project here has
	}
	return shown
}

func (s *Server) showUsers(usernames []string) []userJSON {
	shown := []userJSON{}
	for _, username := range usernames {
		shown = append(shown, s.userNamed(username).basic())
	}
	return shown
}

func (s *Server) showNote(note Note) noteJSON {
	return noteJSON{
		ID: note.id, Body: note.Body, Author: s.userNamed(note.Author).basic(),
		CreatedAt: note.Created.UTC().Truncate(time.Millisecond),
	}
}
