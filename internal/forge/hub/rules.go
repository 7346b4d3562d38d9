package hub

import (
	"context"
	"fmt"
	"net/url"
	"regexp"

	"autofixd/internal/forge"
	"autofixd/internal/job"
)

// rule is one of a GitHub ruleset.
type rule struct {
	Type       string `json:"type"`
	Ruleset    int64  `json:"ruleset_id"`
	Parameters struct {
		Operator string `json:"operator"`
		Pattern  string `json:"pattern"`
		Negate   bool   `json:"negate"`
	} `json:"parameters"`
}

func (r rule) whole() bool { return r.Type != "" }

type ruleset struct {
	ID     int64  `json:"id"`
	Bypass string `json:"current_user_can_bypass"`
}

func (r ruleset) whole() bool { return r.ID != 0 }

// PushRules implements forge.Ruled.
func (f *Forge) PushRules(ctx context.Context, branch string) (rules []forge.Rule, _ error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	if _, ruled := f.dialect.(gitHub); !ruled {
		return nil, nil
	}
	path := &url.URL{Path: "/rules/branches/" + branch}
	listed, err := list[rule](ctx, f, f.get("read the rules", path.EscapedPath(), nil))
	if job.KindOf(err) == job.Transient {
		return nil, err
	}
	for _, one := range listed {
		if converted := one.convert(branch); converted.Part != "" && !f.bypasses(ctx, one.Ruleset) {
			rules = append(rules, converted)
		}
	}
	return rules, nil
}

// bypasses is false where GitHub does not tell.
func (f *Forge) bypasses(ctx context.Context, id int64) bool {
	found, err := read[ruleset](ctx, f, f.get("read a ruleset", fmt.Sprint("/rulesets/", id), nil))
	return err == nil && (found.Bypass == "always" || found.Bypass == "exempt")
}

// convert gives no part for a rule that has no say in a push of a new branch.
func (r rule) convert(branch string) forge.Rule {
	switch r.Type {
	case "required_signatures":
		return forge.Rule{Part: job.PushSignature}
	case "creation":
		return forge.Rule{Part: job.PushBranch, Pattern: forge.Exactly(branch), Negate: true}
	}
	text := regexp.QuoteMeta(r.Parameters.Pattern)
	return forge.Rule{
		Part: map[string]job.PushPart{
			"commit_message_pattern": job.PushMessage, "branch_name_pattern": job.PushBranch,
			"commit_author_email_pattern": job.PushEmail, "committer_email_pattern": job.PushEmail,
		}[r.Type],
		Pattern: map[string]string{
			"starts_with": "^" + text, "ends_with": text + "$", "contains": text, "regex": r.Parameters.Pattern,
		}[r.Parameters.Operator],
		Negate: r.Parameters.Negate,
	}
}
