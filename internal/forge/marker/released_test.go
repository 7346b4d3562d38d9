package marker

import (
	"slices"
	"testing"
)

// These strings stand on users' forges. Rows may be added, and none may change.
func TestReleasedMarkers(t *testing.T) {
	for released, key := range map[string]Key{
		"<!-- autofixd:sentry.io/acme/7 -->":           Error("sentry.io", "acme", "7"),
		"<!-- autofixd:127.0.0.1:9000/acme/7 -->":      Error("127.0.0.1:9000", "acme", "7"),
		"<!-- autofixd:fix/sentry.io/acme/7 -->":       Fix.Key("sentry.io/acme/7"),
		"<!-- autofixd:case/abc234 -->":                Case.Key("abc234"),
		"<!-- autofixd:cause/7ef62d9a46269111 -->":     Cause.Key("7ef62d9a46269111"),
		"<!-- autofixd:report/abcd2345 -->":            Report.Key("abcd2345"),
		"<!-- autofixd:project/shop -->":               Project.Key("shop"),
		"<!-- autofixd:ready/89abcdef -->":             Ready.Key("89abcdef"),
		"<!-- autofixd:verdict/508b4001.7fd3bbb4 -->":  Verdict.Key("508b4001.7fd3bbb4"),
		"<!-- autofixd:evidence/a4fa8af1.6f99b87c -->": Evidence.Key("a4fa8af1.6f99b87c"),
		"<!-- autofixd:revision/89abcdef -->":          Revision.Key("89abcdef"),
		"<!-- autofixd:comment/review-12 -->":          Comment.Key("review-12"),
		"<!-- autofixd:pipeline/89abcdef -->":          Pipeline.Key("89abcdef"),
		"<!-- autofixd:conflict/89abcdef -->":          Conflict.Key("89abcdef"),
		"<!-- autofixd:edit/1 -->":                     Edit.Key("1"),
		"<!-- autofixd:merged/4/came_back -->":         Finding(4, "came_back"),
		"<!-- autofixd:answer/abcd2345/4/1 -->":        Answer("abcd2345", 4, 1),
		"<!-- autofixd:withdrawn -->":                  Withdrawn,
		"<!-- autofixd:reopened -->":                   Reopened,
		"<!-- autofixd:closing -->":                    Closing,
		"<!-- autofixd:limit/auto-merge -->":           LimitAutoMerge,
		"<!-- autofixd:limit/revisions -->":            LimitRevisions,
		"<!-- autofixd:limit/money -->":                LimitMoney,
	} {
		if got := Lines(key); got != released {
			t.Errorf("%s is now written as %s", released, got)
		}
		if got := Keys("Words.\r\n\r\n" + released + " \r\nMore."); !slices.Equal(got, []Key{key}) {
			t.Errorf("%s is now read as %q", released, got)
		}
	}
}

func TestReleasedTrailers(t *testing.T) {
	const (
		fix      = "Sentry-Issue: SHOP-1\nAutofixd-Error: sentry.io/acme/7\n"
		reported = "Autofixd-Error: report/abcd2345\n"
		revision = "Autofixd-Base: 89abcdef\nAutofixd-Answers: comment/3\nAutofixd-Answers: pipeline/01234567\n"
		staging  = "Autofixd-Staging: 1111 2222 3333"
	)
	answers, parents := []Key{"comment/3", "pipeline/01234567"}, []string{"2222", "3333"}
	for released, got := range map[string]string{
		fix: ErrorTrailers("sentry.io/acme/7", "SHOP-1"), reported: ErrorTrailers("report/abcd2345", ""),
		revision: RevisionTrailers("89abcdef", answers), staging: StagingTrailer("1111", parents),
	} {
		if got != released {
			t.Errorf("%q is now written as %q", released, got)
		}
	}
	message := "Subject\n\n" + fix + revision
	if base, read := ReadRevision(message); base != "89abcdef" || !slices.Equal(read, answers) {
		t.Errorf("the revision is read as %q, %q", base, read)
	}
	if !Fixes(message, "sentry.io/acme/7") || Fixes(message, "sentry.io/acme/70") || Fixes(reported, "report/abcd2345") {
		t.Error("only a whole trailer below the subject names an error")
	}
	if !IsStaging("Subject\n\n"+staging, "1111", parents) || IsStaging("Subject\n\n"+staging, "4444", parents) {
		t.Error("only a trailer that fits its commit marks it as ours")
	}
}
