package vcs

import (
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/testenv/expect"
)

func TestOnlyARuleAboutEveryPushIsTakenForOne(t *testing.T) {
	for words, want := range map[string]job.PushPart{
		"Commit must be signed with a GPG key":                                  job.PushSignature,
		"branch autofix/EMAIL-1 is protected from unverified commit 0f3a":       job.PushSignature,
		"GH013: Commits must have verified signatures.":                         job.PushSignature,
		"Commit message must contain a DCO signoff":                             job.PushSignOff,
		"Commit message does not follow the pattern '^fix: '":                   job.PushMessage,
		"Author 'bot@shop.example' is not a member of team":                     job.PushEmail,
		"Committer's email 'a@b.example' does not follow the pattern":           job.PushEmail,
		"Not allowed to push to protected branch autofix/SIGNATURE-1":           job.PushBranch,
		"GH013: Push cannot contain secrets, path: tests/email/send_test.py:3":  "",
		"File name signature.pem was prohibited by the pattern":                 "",
		"File \"email.bin\" is larger than the allowed size of 1 MiB":           "",
		"The ticket is not assigned, see https://wiki.shop.example/signed/mail": "",
	} {
		expect.Equal(t, words, refusedPart(words), want)
	}
}

func TestABranchIsOursOnlyUnderTheNameThatWeGaveIt(t *testing.T) {
	ours := Divergence{Commits: []OwnCommit{{Message: "Mine"}, {Message: "Fix\n\nSentry-Issue: SHOP-1\nAutofixd-Error: k\n"}}}
	for branch, want := range map[string]bool{
		"bugfix/SHOP-1": true, "old-SHOP-1-2": true, "autofix/any": true, "team/total": false, "bugfix/SHOP-12": false,
	} {
		expect.Equal(t, branch, ours.MadeByUs(branch), want)
	}
}
