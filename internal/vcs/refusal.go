package vcs

import (
	"fmt"
	"regexp"

	"autofixd/internal/job"
)

// rules tell from a server's words which part of a push it refuses. The first that matches counts.
var rules = []struct {
	words *regexp.Regexp
	part  job.PushPart
}{
	{regexp.MustCompile(`(?i)sign(?:ed)?.?off|\bDCO\b`), job.PushSignOff},
	{regexp.MustCompile(`(?i)signature|signed|unverified commit|\bgpg\b`), job.PushSignature},
	{regexp.MustCompile(`(?i)commit (?:message|subject|title)`), job.PushMessage},
	{regexp.MustCompile(`(?i)(?:author|committer|user) ?name`), job.PushName},
	{regexp.MustCompile(`(?i)e-?mail|(?:author|committer).* is not a member`), job.PushEmail},
	{regexp.MustCompile(`(?i)branch name|protected branch|branch .*is protected|creations? being restricted`), job.PushBranch},
}

// refused describes a push that the server has turned down. A refusal in unknown
// words may be about this one change, and so holds no other back.
func (o *httpOrigin) refused(branch, status, words string) error {
	cause := fmt.Sprintf("%s refused the branch %s (%s)", o.url, branch, o.quote(status+": "+words))
	switch {
	case status == "missing necessary objects":
		return &job.Problem{Cause: cause, Remedy: afterRewrite}
	case branch == o.staging:
		return &job.Problem{Cause: cause,
			Remedy: "Let the token's user push to " + branch + ", or set another staging branch in the config. " +
				"Check the repository's protected branches, its push rules and its hooks: it needs merge commits, " +
				"but no force push."}
	}
	for _, rule := range rules {
		if rule.words.MatchString(status + " " + words) {
			return rule.part.Refusal(cause)
		}
	}
	return &job.Problem{Cause: cause, Remedy: "Check the repository's protected branches, its push rules and its hooks. " +
		"branch_prefix, commit_style, trailers and author in the config can meet most of them."}
}
