package hub

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
)

// shape is something that the API sends. whole tells it from null, and from the
// JSON of another service, either of which would pass for "nothing of ours here".
type shape interface{ whole() bool }

type user struct {
	ID    int64  `json:"id"`
	Login string `json:"login"`
}

func (u user) whole() bool { return u.ID != 0 && u.Login != "" }

// account is the token's own. GitHub tells only an address that is public.
type account struct {
	user
	Email string `json:"email"`
}

type repository struct {
	ID            int64  `json:"id"`
	Owner         user   `json:"owner"`
	DefaultBranch string `json:"default_branch"`
	Private       bool   `json:"private"`
	Archived      bool   `json:"archived"`
	HasIssues     bool   `json:"has_issues"`
	// HasPulls is missing where they cannot be turned off.
	HasPulls    *bool `json:"has_pull_requests"`
	Permissions struct {
		Admin    bool `json:"admin"`
		Maintain bool `json:"maintain"`
		Push     bool `json:"push"`
	} `json:"permissions"`
	// Only Gitea has these three.
	Empty           bool      `json:"empty"`
	Mirror          bool      `json:"mirror"`
	ExternalTracker *struct{} `json:"external_tracker"`
}

func (r repository) whole() bool { return r.ID != 0 }

func (r repository) role() string {
	switch {
	case r.Permissions.Admin:
		return "admin"
	case r.Permissions.Maintain:
		return "maintain"
	case r.Permissions.Push:
		return "write"
	}
	return "read"
}

type branch struct {
	Name      string `json:"name"`
	Protected bool   `json:"protected"`
	// Only Gitea has these two.
	UserCanMerge bool `json:"user_can_merge"`
	Approvals    int  `json:"required_approvals"`
}

func (b branch) whole() bool { return b.Name != "" }

type label struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
}

func (l label) whole() bool { return l.ID != 0 }

func (l label) named(name string) bool { return strings.EqualFold(l.Name, name) }

// labelRef is a label's id, or where that is zero its name.
type labelRef label

func (l labelRef) MarshalJSON() ([]byte, error) {
	if l.ID != 0 {
		return json.Marshal(l.ID)
	}
	return json.Marshal(l.Name)
}

func (l labelRef) inPath() string {
	if l.ID != 0 {
		return strconv.FormatInt(l.ID, 10)
	}
	return url.PathEscape(l.Name)
}

// post is an issue, or a pull request as the listing of issues shows it.
type post struct {
	Number  int       `json:"number"`
	URL     string    `json:"html_url"`
	Title   string    `json:"title"`
	Body    string    `json:"body"`
	State   string    `json:"state"`
	Author  user      `json:"user"`
	Labels  []label   `json:"labels"`
	Created time.Time `json:"created_at"`
	Pull    *struct{} `json:"pull_request"`
}

func (p post) whole() bool { return p.Number != 0 }

func (p post) has(name string) bool {
	return slices.ContainsFunc(p.Labels, func(l label) bool { return l.named(name) })
}

func (p post) issue() forge.Issue {
	return forge.Issue{
		Number: p.Number, URL: p.URL, Title: p.Title, Open: p.State != "closed", Keys: marker.Keys(p.Body),
		Created: p.Created.UTC(),
	}
}

type pull struct {
	post
	Draft       bool       `json:"draft"`
	Merged      *time.Time `json:"merged_at"`
	MergeCommit string     `json:"merge_commit_sha"`
	Reviewers   []user     `json:"requested_reviewers"`
	Assignees   []user     `json:"assignees"`
	Head        struct {
		Ref   string `json:"ref"`
		SHA   string `json:"sha"`
		Label string `json:"label"`
		Repo  struct {
			ID int64 `json:"id"`
		} `json:"repo"`
	} `json:"head"`
}

func (f *Forge) mergeRequest(p pull) forge.MergeRequest {
	request := forge.MergeRequest{
		Number: p.Number, URL: p.URL, Title: p.Title, Branch: f.dialect.sourceOf(p), State: forge.Opened,
		Keys: marker.Keys(p.Body), Created: p.Created.UTC(),
		Draft: p.Draft || strings.HasPrefix(p.Title, forge.DraftPrefix) || strings.HasPrefix(p.Title, workInProgress),
	}
	switch {
	case p.Merged != nil:
		request.State, request.Merged, request.MergeCommit = forge.Merged, p.Merged.UTC(), p.MergeCommit
	case p.State == "closed":
		request.State = forge.Closed
	}
	people := p.Reviewers
	if len(people) == 0 {
		people = p.Assignees
	}
	for _, person := range people {
		if person.Login != "" {
			request.Reviewers = append(request.Reviewers, person.Login)
		}
	}
	return request
}

type comment struct {
	ID     int64  `json:"id"`
	Body   string `json:"body"`
	Author user   `json:"user"`
}

func (c comment) whole() bool { return c.ID != 0 }

// The bodies of requests.
type (
	issueForm struct {
		Title  string     `json:"title"`
		Body   string     `json:"body"`
		Labels []labelRef `json:"labels"`
	}
	pullForm struct {
		Title string `json:"title"`
		Body  string `json:"body"`
		Head  string `json:"head"`
		Base  string `json:"base"`
		Draft bool   `json:"draft,omitempty"`
	}
	commentForm struct {
		Body string `json:"body"`
	}
	labelsForm struct {
		Labels []labelRef `json:"labels"`
	}
	reviewersForm struct {
		Reviewers []string `json:"reviewers"`
	}
)
