package gitlab

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"

	"github.com/go-git/go-git/v5/plumbing/object"
)

// PushRules are a project's. The stand-in takes any signature for a good one.
type PushRules struct {
	Message string `json:"commit_message_regex"`
	Branch  string `json:"branch_name_regex"`
	Signed  bool   `json:"reject_unsigned_commits"`
	// OnlyMembers admits only commits under the token's own address.
	OnlyMembers bool `json:"commit_committer_check"`
	// Hidden keeps them from the API, as a role below Maintainer may.
	Hidden bool `json:"-"`
}

// SetPushRules replaces a project's.
func (s *Server) SetPushRules(path string, rules PushRules) error {
	return s.inProject(path, func(p *project) error { p.rules = rules; return nil })
}

func (*Server) getPushRules(_ *http.Request, p *project) reply {
	switch {
	case p.rules.Hidden:
		return forbidden()
	case p.rules == PushRules{}:
		return typed(http.StatusOK, "application/json", []byte("null"))
	}
	return jsonReply(http.StatusOK, p.rules)
}

func (*Server) listProtected(r *http.Request, p *project) reply {
	type level struct {
		Role Role `json:"access_level"`
	}
	type protected struct {
		Name string  `json:"name"`
		Push []level `json:"push_access_levels"`
	}
	return paged(r, append([]string{defaultBranch}, p.protected...), nil, func(string) bool { return true },
		func(name string) protected { return protected{name, []level{{Maintainer}}} })
}

// checkRules refuses in GitLab's words.
func (s *Server) checkRules(rules PushRules, branch string, commit *object.Commit) error {
	switch {
	case !regexp.MustCompile(rules.Branch).MatchString(branch):
		return fmt.Errorf("branch name '%s' does not follow the pattern '%s'", branch, rules.Branch)
	case !regexp.MustCompile("(?m)" + rules.Message).MatchString(commit.Message):
		return fmt.Errorf("commit message does not follow the pattern '%s'", rules.Message)
	case rules.OnlyMembers && commit.Committer.Email != s.bot.email():
		return fmt.Errorf("you cannot push commits for '%s'. You can only push commits if the committer email "+
			"is one of your own verified emails", commit.Committer.Email)
	case rules.Signed && commit.PGPSignature == "":
		return errors.New("commit must be signed with a GPG key")
	}
	return nil
}

func (u *user) email() string { return u.username + "@noreply.example.invalid" }
