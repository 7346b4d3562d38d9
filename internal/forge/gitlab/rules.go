package gitlab

import (
	"context"
	"regexp"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"autofixd/internal/forge"
	"autofixd/internal/job"
)

// PushRules implements forge.Ruled. It needs a ListOwn before it.
func (f *Forge) PushRules(ctx context.Context, branch string) ([]forge.Rule, error) {
	f.busy.Lock()
	defer f.busy.Unlock()
	set, err := read(ctx, f, "read the push rules",
		func(o api.RequestOptionFunc) (*api.ProjectPushRules, *api.Response, error) {
			return f.client.Projects.GetProjectPushRules(f.project.ID, o)
		})
	if job.KindOf(err) == job.Transient {
		return nil, err
	}
	var rules []forge.Rule
	if err == nil {
		rules = f.rulesIn(*set)
	}
	protected, err := f.protectedBranches(ctx, branch)
	if job.KindOf(err) == job.Transient {
		return nil, err
	}
	return append(rules, protected...), nil
}

func (f *Forge) rulesIn(set api.ProjectPushRules) (rules []forge.Rule) {
	add := func(on bool, rule forge.Rule) {
		if on {
			rules = append(rules, rule)
		}
	}
	// In a message, GitLab lets ^ and $ match at each line.
	add(set.CommitMessageRegex != "", forge.Rule{Part: job.PushMessage, Pattern: "(?m)" + set.CommitMessageRegex})
	add(set.CommitMessageNegativeRegex != "",
		forge.Rule{Part: job.PushMessage, Pattern: "(?m)" + set.CommitMessageNegativeRegex, Negate: true})
	add(set.BranchNameRegex != "", forge.Rule{Part: job.PushBranch, Pattern: set.BranchNameRegex})
	add(set.AuthorEmailRegex != "", forge.Rule{Part: job.PushEmail, Pattern: set.AuthorEmailRegex})
	// Which other addresses GitLab knows cannot be asked.
	add(set.MemberCheck || set.CommitCommitterCheck,
		forge.Rule{Part: job.PushEmail, Pattern: forge.Exactly(job.NobodysEmail), Negate: true})
	add(set.CommitCommitterNameCheck, forge.Rule{Part: job.PushName, Pattern: forge.Exactly(f.user.Name)})
	add(set.RejectUnsignedCommits, forge.Rule{Part: job.PushSignature})
	add(set.RejectNonDCOCommits, forge.Rule{Part: job.PushSignOff})
	return rules
}

// protectedBranches bars a name that the token may not push. Where several
// protections match a name the mildest wins, so none counts once any lets the token in.
func (f *Forge) protectedBranches(ctx context.Context, branch string) (rules []forge.Rule, _ error) {
	all, err := list[api.ProtectedBranch](ctx, f, "read the protected branches", "protected_branches",
		&api.ListOptions{PerPage: pageSize})
	if err != nil {
		return nil, err
	}
	role, err := f.role(ctx, f.user.ID)
	for _, protected := range all {
		pattern := strings.ReplaceAll(forge.Exactly(protected.Name), `\*`, ".*")
		if matches, _ := regexp.MatchString(pattern, branch); !matches {
			continue
		}
		if slices.ContainsFunc(protected.PushAccessLevels, func(allowed *api.BranchAccessDescription) bool {
			return allowed == nil || allowed.UserID == f.user.ID || allowed.GroupID != 0 ||
				allowed.AccessLevel > api.NoPermissions && allowed.AccessLevel <= role
		}) {
			return nil, err
		}
		rules = append(rules, forge.Rule{Part: job.PushBranch, Pattern: pattern, Negate: true})
	}
	return rules, err
}
