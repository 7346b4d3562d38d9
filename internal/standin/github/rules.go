package github

import "autofixd/internal/standin/gitlab"

type ruleJSON struct {
	Type       string      `json:"type"`
	Ruleset    int         `json:"ruleset_id"`
	Parameters patternJSON `json:"parameters,omitzero"`
}

type patternJSON struct {
	Operator string `json:"operator"`
	Pattern  string `json:"pattern"`
}

// SetRules gives all branches one ruleset.
func (s *Server) SetRules(rules gitlab.PushRules) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.rules = nil
	if rules.Branch != "" {
		s.rules = append(s.rules, ruleJSON{"branch_name_pattern", 1, patternJSON{"regex", rules.Branch}})
	}
	if rules.Message != "" {
		s.rules = append(s.rules, ruleJSON{"commit_message_pattern", 1, patternJSON{"regex", rules.Message}})
	}
	if rules.Signed {
		s.rules = append(s.rules, ruleJSON{Type: "required_signatures", Ruleset: 1})
	}
	return s.git.SetPushRules(repoPath, rules)
}
