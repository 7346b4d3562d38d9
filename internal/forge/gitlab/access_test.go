package gitlab

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	standin "autofixd/internal/standin/gitlab"
)

func grant(role standin.Role, scope string, expires time.Time) func(*bench) {
	return func(b *bench) { b.SetAccess(standin.Access{Role: role, Scopes: []string{scope}, Expires: expires}) }
}

func TestSurveyNamesWhatWouldStopAFix(t *testing.T) {
	var never time.Time
	features := func(features standin.Features) func(*bench) {
		return func(b *bench) { b.must(b.SetFeatures(shop, features)) }
	}
	always := func(pathEnd string, fault http.HandlerFunc) func(*bench) {
		return func(b *bench) { b.disturb(1<<30, http.MethodGet, pathEnd, fault) }
	}
	for name, test := range map[string]struct {
		arrange     func(*bench)
		kind        job.ProblemKind
		want        string
		dryRunWorks bool
	}{
		"wrong token":        {func(b *bench) { b.RotateBot("other") }, job.Refused, "does not accept SHOP_TOKEN", false},
		"expired token":      {grant(standin.Developer, "api", time.Unix(1, 0)), job.Refused, "Token is expired", false},
		"token for git only": {grant(standin.Developer, "write_repository", never), job.Refused, "SHOP_TOKEN lacks the scope", false},
		"read-only token":    {grant(standin.Developer, "read_api", never), job.Refused, "SHOP_TOKEN is read-only", true},
		"low role":           {grant(standin.Reporter, "api", never), job.Refused, "too low", true},
		"no member":          {grant(standin.Stranger, "api", never), job.Refused, "has no project " + shop, false},
		"no such project":    {func(b *bench) { b.settings.Repo = b.web.URL + "/acme/shpo" }, job.Refused, "has no project acme/shpo", false},
		"archived":           {features(standin.Features{Archived: true}), job.Refused, "is archived", true},
		"no merge requests":  {features(standin.Features{MergeRequestsOff: true}), job.Refused, "merge requests are turned off", false},
		"hangs up":           {always("", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), job.Transient, "cannot reach GitLab", false},
		"a web page":         {always("", answer(200, "<html>Sign in")), job.Refused, "does not answer as GitLab", false},
		"another API":        {always("", answer(200, "{}")), job.Refused, "does not answer as GitLab", false},
		"redirect":           {always("/user", answer(302, "", "Location", "/api/v4/users/1002")), job.Refused, "redirects", false},
		"null for a list":    {always("/merge_requests", answer(200, "null")), job.Refused, "does not answer as GitLab", false},
		"null in a list":     {always("/merge_requests", answer(200, "[null]")), job.Refused, "does not answer as GitLab", false},
		"a listing fails":    {always("/merge_requests", answer(502, "<html>")), job.Transient, "HTTP 502: Bad Gateway", false},
		"a listing is gone":  {always("/issues", answer(404, "")), job.Lasting, "list issues", false},
		"endless pages":      {always("/issues", answer(200, "[]", "X-Next-Page", "2")), job.Lasting, "over 1000 pages", false},
		"a huge reply":       {always("/user", answer(200, strings.Repeat(" ", replyLimit+1))), job.Lasting, "over the limit", false},
		"a day's rate limit": {always("", answer(429, "", "Retry-After", "86400")), job.Transient, "rate limit", false},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			test.arrange(b)
			_, err := b.forge().ListOwn(t.Context(), nil)
			wantProblem(t, err, test.kind, test.want)
			b.settings.ReadOnly = true
			if _, err := b.forge().ListOwn(t.Context(), nil); (err == nil) != test.dryRunWorks {
				t.Errorf("a dry run got %v", err)
			}
		})
	}
}

func TestSurveyWarns(t *testing.T) {
	now := time.Date(2040, 3, 1, 0, 0, 0, 0, time.UTC)
	for _, test := range []struct {
		arrange func(*bench)
		want    []string
	}{
		{grant(standin.Developer, "api", now.AddDate(0, 0, 15)), nil},
		{grant(standin.Developer, "api", now.AddDate(0, 0, 13)), []string{"SHOP_TOKEN expires on 2040-03-14. Rotate it before then."}},
		{grant(standin.Maintainer, "api", time.Time{}), []string{"SHOP_TOKEN can probably merge in " + shop + "; the Developer role is all that autofixd needs"}},
		{func(b *bench) { b.disturb(1, http.MethodGet, "/self", answer(404, "")) }, nil},
	} {
		b := newBench(t)
		b.SetClock(func() time.Time { return now })
		test.arrange(b)
		var got []string
		record, err := b.forge().ListOwn(progress.WithRecorder(t.Context(), func(event progress.Event) { got = append(got, event.Text) }), nil)
		if b.must(err); record.Warning != "" {
			got = append(got, record.Warning)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
