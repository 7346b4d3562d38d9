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
	{regexp.MustCompile(`(?i)\bsign(?:ed)?.?off\b|\bDCO\b`), job.PushSignOff},
	{regexp.MustCompile(`(?i)\b(?:signatures?|(?:un)?signed|unverified commits?|gpg)\b`), job.PushSignature},
	{regexp.MustCompile(`(?i)\bcommit (?:message|subject|title)`), job.PushMessage},
	{regexp.MustCompile(`(?i)\b(?:author|committer|user) ?name\b`), job.PushName},
	{regexp.MustCompile(`(?i)\be-?mails?\b|(?:author|committer).* is not a member`), job.PushEmail},
	{regexp.MustCompile(`(?i)branch name|protected branch|branch .*is protected|creations? being restricted`),
		job.PushBranch},
}

var (
	// pathOrAddress is a name that the server repeats, whose words say nothing of its rule.
	pathOrAddress = regexp.MustCompile(`\S*(?:/|\w\.\w)\S*`)
	aboutContent  = regexp.MustCompile(`(?i)\b(?:secrets?|files?|paths?|size|LFS)\b`)
)

// refusedPart is empty for unknown words, and for a refusal of what the one change holds.
func refusedPart(words string) job.PushPart {
	words = pathOrAddress.ReplaceAllString(words, "")
	if aboutContent.MatchString(words) {
		return ""
	}
	for _, rule := range rules {
		if rule.words.MatchString(words) {
			return rule.part
		}
	}
	return ""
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
	if part := refusedPart(status + " " + words); part != "" {
		return part.Refusal(cause)
	}
	return &job.Problem{Cause: cause,
		Remedy: "Check the repository's protected branches, its push rules and its hooks. " +
			"branch_prefix, commit_style, trailers and author in the config can meet most of them."}
}
