package ci

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func branchFacts() Variables {
	return Variables{
		{"CI_PIPELINE_SOURCE", "push"}, {"CI_DEFAULT_BRANCH", "main"}, {"CI_COMMIT_BRANCH", branch},
		{"CI_COMMIT_REF_NAME", branch}, {"CI_COMMIT_MESSAGE", "Fix"},
	}
}

func mergeRequestFacts() Variables {
	return branchFacts().without("CI_COMMIT_BRANCH").With(Variables{
		{"CI_PIPELINE_SOURCE", "merge_request_event"}, {"CI_MERGE_REQUEST_ID", "1"}, {"CI_MERGE_REQUEST_IID", "1"},
		{"CI_OPEN_MERGE_REQUESTS", "1"}, {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", branch},
	}...)
}

// decidingRule reports whether a job runs by itself in the pipeline that facts describe, and by which rule.
func (p *pipeline) decidingRule(job *yaml.Node, facts Variables) (rule *yaml.Node, runs bool) {
	lookup := func(name string) value {
		name = strings.Trim(name, "${}")
		// These differ between projects. Any other variable that no file sets is empty.
		unknown := strings.HasPrefix(name, "CI_PROJECT_") || strings.HasPrefix(name, "CI_MERGE_REQUEST_TARGET_") &&
			facts.Get("CI_MERGE_REQUEST_ID") != ""
		return value{facts.Get(name), !unknown}
	}
	byItself := func(node *yaml.Node) bool {
		return !slices.Contains([]string{"never", "manual", "on_failure"}, scalar(first(node, "when")))
	}
	if !has(job, "rules") {
		only, except := first(job, "only"), first(job, "except")
		allowed := only.IsZero() || covers(only, facts, lookup, true)
		return job, byItself(job) && allowed && !covers(except, facts, lookup, false)
	}
	for _, rule := range p.list(first(job, "rules"), 0) {
		condition := scalar(first(rule, "if"))
		result := evaluate(condition, lookup)
		// A rule that cannot be told counts only in the job's favour.
		if condition == "" || result.isTrue() || !result.known && byItself(rule) {
			return rule, byItself(merged(job, rule))
		}
	}
	return job, false
}

// covers reads `only` and `except`. all says whether both its refs and its variables must hold, or either.
func covers(policy *yaml.Node, facts Variables, lookup func(string) value, all bool) bool {
	refs, conditions := append(flatten(policy), flatten(first(policy, "refs"))...), flatten(first(policy, "variables"))
	ours := []string{"branches", "pushes"}
	if facts.Get("CI_COMMIT_BRANCH") == "" {
		ours = []string{"merge_requests"}
	}
	byRef := slices.ContainsFunc(refs, func(ref string) bool {
		return slices.Contains(ours, ref) || strings.HasPrefix(ref, "/") && matches(ref, branch)
	})
	byVariable := slices.ContainsFunc(conditions, func(text string) bool { return evaluate(text, lookup).isTrue() })
	if all {
		return (byRef || len(refs) == 0) && (byVariable || len(conditions) == 0)
	}
	return byRef || byVariable
}
