package forge

import (
	"context"
	"fmt"
	"regexp"

	"autofixd/internal/job"
)

// Ruled is a forge that may tell its push rules. Gitea tells them only to an admin.
type Ruled interface {
	// PushRules returns those for a new branch, or none where the plan or the token does not allow reading them.
	PushRules(ctx context.Context, branch string) ([]Rule, error)
}

// Rule is a demand on one part of a push.
type Rule struct {
	Part job.PushPart
	// Pattern is a regular expression that the part must match, or with Negate must not.
	// Without one, the part must be there.
	Pattern string
	Negate  bool
}

// Push is what the rules are held against.
type Push struct {
	Branch, Message string
	Author          job.Author
	Signed          bool
}

var signOff = regexp.MustCompile(`(?m)^Signed-off-by: .+$`)

// Check returns the problem of the first rule that the push would break. A pattern
// that Go cannot read is left to the forge.
func (p Push) Check(rules []Rule) error {
	for _, rule := range rules {
		value := p.part(rule.Part)
		if rule.Pattern == "" && value == "" {
			return rule.Part.Refusal(fmt.Sprintf("a push rule of the forge demands the %s", rule.Part))
		}
		pattern, err := regexp.Compile(rule.Pattern)
		if err != nil || pattern.MatchString(value) != rule.Negate {
			continue
		}
		must := map[bool]string{false: "must", true: "must not"}[rule.Negate]
		return rule.Part.Refusal(fmt.Sprintf("by a push rule of the forge the %s %s match `%s`, and it would be %.80q",
			rule.Part, must, rule.Pattern, value))
	}
	return nil
}

func (p Push) part(part job.PushPart) string {
	switch {
	case part == job.PushBranch:
		return p.Branch
	case part == job.PushMessage:
		return p.Message
	case part == job.PushEmail:
		return p.Author.Email
	case part == job.PushName:
		return p.Author.Name
	case part == job.PushSignOff:
		return signOff.FindString(p.Message)
	case p.Signed:
		return "a signature"
	}
	return ""
}

// Exactly is the pattern of one text.
func Exactly(text string) string { return "^" + regexp.QuoteMeta(text) + "$" }
