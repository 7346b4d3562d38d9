package gitlab

import "slices"

// Saved is a project's issues and merge requests, in a form that can be kept as JSON.
// It lacks the repository, pipelines and LFS files.
type Saved struct {
	LastID        int64
	Users         []savedUser
	Issues        []savedIssue
	MergeRequests []savedMergeRequest
	Closes        map[string][]string
}

type savedUser struct {
	ID   int64
	Name string
	Role Role
	Bot  bool
}

// savedIDs are those of a post and its notes. Markers name them, so they must stay.
type savedIDs struct {
	ID      int64
	NoteIDs []int64
	Remarks []Remark
}

type savedIssue struct {
	Issue
	savedIDs
}

type savedMergeRequest struct {
	MergeRequest
	savedIDs
	RemoveBranch bool
	Merging      merging
}

// Save returns what Restore needs to give another server the same project.
func (s *Server) Save(path string) (saved Saved, err error) {
	err = s.inProject(path, func(p *project) error {
		saved = Saved{LastID: s.lastID, Closes: p.closes}
		for _, account := range s.users {
			saved.Users = append(saved.Users, savedUser{account.id, account.username, account.role, account.bot})
		}
		for _, issue := range p.issues {
			saved.Issues = append(saved.Issues, savedIssue{*issue, idsOf(issue.Post)})
		}
		for _, m := range p.mergeRequests {
			saved.MergeRequests = append(saved.MergeRequests,
				savedMergeRequest{*m, idsOf(m.Post), m.removeBranch, m.merging})
		}
		return nil
	})
	return saved, err
}

// Restore fills an empty project. The token then belongs to the first saved bot.
func (s *Server) Restore(path string, saved Saved) error {
	return s.inProject(path, func(p *project) error {
		s.lastID, s.users, p.closes = saved.LastID, nil, saved.Closes
		for _, account := range saved.Users {
			s.users = append(s.users, &user{account.ID, account.Name, account.Role, account.Bot})
		}
		s.bot = s.users[slices.IndexFunc(s.users, func(account *user) bool { return account.bot })]
		for _, each := range saved.Issues {
			each.giveTo(&each.Post)
			p.issues = append(p.issues, &each.Issue)
		}
		for _, each := range saved.MergeRequests {
			each.giveTo(&each.Post)
			each.removeBranch, each.merging = each.RemoveBranch, each.Merging
			p.mergeRequests = append(p.mergeRequests, &each.MergeRequest)
		}
		return nil
	})
}

func idsOf(post Post) savedIDs {
	ids := savedIDs{ID: post.id}
	for _, note := range post.Notes {
		ids.NoteIDs, ids.Remarks = append(ids.NoteIDs, note.id), append(ids.Remarks, note.remark)
	}
	return ids
}

func (ids savedIDs) giveTo(post *Post) {
	post.id = ids.ID
	for i := range post.Notes {
		post.Notes[i].id, post.Notes[i].remark = ids.NoteIDs[i], ids.Remarks[i]
	}
}
