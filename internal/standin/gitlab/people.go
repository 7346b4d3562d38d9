package gitlab

import (
	"fmt"
	"slices"
)

// ghost is the user who inherits from deleted ones.
const ghost = "ghost"

// Person is someone other than the bot. What people write is never a hazard.
type Person struct {
	Username string
	Role     Role
}

func (s *Server) signIn(person Person) *user {
	account := s.userNamed(person.Username)
	account.role = person.Role
	return account
}

// AddUser gives a person an account.
func (s *Server) AddUser(person Person) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.signIn(person)
}

// RotateBot revokes the token and makes another, with the access that New gives.
// As on GitLab, the new token is a new user; the old one is no longer a member.
func (s *Server) RotateBot(token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bot != nil {
		s.bot.role = Stranger
	}
	s.bot = s.userNamed(fmt.Sprintf("group_%d_bot_%x", groupID, s.nextID()))
	s.bot.bot, s.bot.role = true, Developer
	s.token, s.access = token, Access{Role: Developer, Scopes: []string{"api", "write_repository"}}
}

// DeleteFormerBots deletes the users of revoked tokens, as GitLab does in time.
// What they wrote passes to the user "ghost".
func (s *Server) DeleteFormerBots() {
	s.mu.Lock()
	defer s.mu.Unlock()
	former := func(account *user) bool { return account.bot && account != s.bot }
	inherit := func(author *string) {
		if former(s.userNamed(*author)) {
			*author = ghost
		}
	}
	orphan := func(post *Post) {
		inherit(&post.Author)
		post.Notes = slices.Clone(post.Notes)
		for i := range post.Notes {
			inherit(&post.Notes[i].Author)
		}
	}
	for _, p := range s.projects {
		for _, issue := range p.issues {
			orphan(&issue.Post)
		}
		for _, request := range p.mergeRequests {
			orphan(&request.Post)
		}
	}
	s.users = slices.DeleteFunc(s.users, former)
}

// OpenIssue opens an issue as a person and returns its number. A stranger's
// labels are dropped.
func (s *Server) OpenIssue(
	path string, by Person, title, description string, labels ...string,
) (number int, err error) {
	err = s.inProject(path, func(p *project) error {
		number = s.addIssue(p, s.signIn(by), title, description, labels).Number
		return nil
	})
	return number, err
}

// OpenMergeRequest opens a merge request into main as a person and returns its
// number. Below the Developer role it comes from a fork.
func (s *Server) OpenMergeRequest(
	path string, by Person, branch, title, description string, labels ...string,
) (number int, err error) {
	err = s.inProject(path, func(p *project) error {
		if by.Role >= Developer && p.openFrom(branch) != nil {
			return fmt.Errorf("%s has an open merge request", branch)
		}
		number = s.addMergeRequest(p, s.signIn(by), branch, defaultBranch, title, description, labels).Number
		return nil
	})
	return number, err
}

// Comment adds a person's note to an issue.
func (s *Server) Comment(path string, issue int, by Person, body string) error {
	return s.inIssue(path, issue, func(i *Issue) { s.addNote(&i.Post, s.signIn(by), body) })
}

// CommentOnMergeRequest adds a person's note to a merge request.
func (s *Server) CommentOnMergeRequest(path string, number int, by Person, body string) error {
	return s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		s.addNote(&m.Post, s.signIn(by), body)
		return nil
	})
}

// CloseIssue closes an issue.
func (s *Server) CloseIssue(path string, issue int) error {
	return s.inIssue(path, issue, func(i *Issue) { i.State = Closed })
}

// RelabelIssue replaces an issue's labels.
func (s *Server) RelabelIssue(path string, issue int, labels ...string) error {
	return s.inIssue(path, issue, func(i *Issue) { i.Labels = slices.Clone(labels) })
}

// RelabelMergeRequest replaces a merge request's labels.
func (s *Server) RelabelMergeRequest(path string, number int, labels ...string) error {
	return s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		m.Labels = slices.Clone(labels)
		return nil
	})
}

// Assign replaces a merge request's reviewers and assignees, given by user name.
func (s *Server) Assign(path string, number int, reviewers, assignees []string) error {
	return s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		m.Reviewers, m.Assignees = slices.Clone(reviewers), slices.Clone(assignees)
		return nil
	})
}

// CloseMergeRequest closes an open merge request unmerged. Its branch stays.
func (s *Server) CloseMergeRequest(path string, number int) error {
	return s.inMergeRequest(path, number, func(_ *project, m *MergeRequest) error {
		if m.State != Opened {
			return fmt.Errorf("!%d is %s", number, m.State)
		}
		m.State = Closed
		return nil
	})
}

// Merge marks an open merge request ready and merges it, settling conflicts in
// its favour. Its issues close, and its branch goes if it asked for that.
func (s *Server) Merge(path string, number int) error {
	return s.inMergeRequest(path, number, func(p *project, m *MergeRequest) error {
		if m.State != Opened || m.FromFork {
			return fmt.Errorf("!%d is not open, or is from a fork", number)
		}
		m.lastHead = p.open().tip(m.Branch).String()
		if err := p.open().merge(m.Branch, m.Base, m.removeBranch, s.now()); err != nil {
			return fmt.Errorf("merging !%d: %w", number, err)
		}
		m.merging = merging{At: s.now().UTC(), Merge: p.open().tip(m.Base).String()}
		m.State, m.Draft, m.Title = Merged, false, draftTitle.ReplaceAllString(m.Title, "")
		for _, issue := range p.issues {
			if slices.Contains(m.Closes, fmt.Sprintf("#%d", issue.Number)) {
				issue.State = Closed
			}
		}
		return nil
	})
}

// Commit writes files, given by path, on a branch as a person, and returns the
// commit. A branch that does not exist starts from main, or from nothing.
func (s *Server) Commit(path, branch string, by Person, files map[string]string) (commit string, err error) {
	err = s.inProject(path, func(p *project) error {
		commit, err = p.open().commitFiles(branch, by.Username, files, s.now())
		return err
	})
	return commit, err
}

func (s *Server) inIssue(path string, number int, do func(*Issue)) error {
	return s.inProject(path, func(p *project) error {
		issue, err := numbered(p.issues, number)
		if err == nil {
			do(issue)
		}
		return err
	})
}

func (s *Server) inMergeRequest(path string, number int, do func(*project, *MergeRequest) error) error {
	return s.inProject(path, func(p *project) error {
		request, err := numbered(p.mergeRequests, number)
		if err != nil {
			return err
		}
		return do(p, request)
	})
}
