package sentry

import (
	"errors"
	"fmt"
	"net/http"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/source"
	standin "autofixd/internal/standin/sentry"
)

func TestParseRef(t *testing.T) {
	for text, want := range map[string]source.Ref{
		" 6507376925\n": {ID: "6507376925"},
		"shop-api-4k":   {ID: "SHOP-API-4K"},
		"https://Acme.sentry.io/issues/12/?project=42#tags":             {ID: "12", Host: "sentry.io", Org: "acme"},
		"https://acme.sentry.io/issues/SHOP-4K/events/latest/":          {ID: "SHOP-4K", Host: "sentry.io", Org: "acme"},
		"https://de.sentry.io/issues/12":                                {ID: "12", Host: "sentry.io", Org: ""},
		"https://us.sentry.io/organizations/acme/issues/12/":            {ID: "12", Host: "sentry.io", Org: "acme"},
		"https://sentry.io/acme/shop/issues/12/":                        {ID: "12", Host: "sentry.io", Org: "acme"},
		"https://sentry.io/organizations/issues/issues/12/":             {ID: "12", Host: "sentry.io", Org: "issues"},
		"http://example.com:9000/sentry/organizations/acme/issues/12/":  {ID: "12", Host: "example.com:9000", Org: "acme"},
		"https://example.com/sentry/issues/12/events/0123456789abcdef/": {ID: "12", Host: "example.com", Org: ""},
	} {
		if got, err := ParseRef(text); got != want || err != nil {
			t.Errorf("ParseRef(%q) = %#v, %v, want %#v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "shop", "-1", "12/../13", "SHOP-4K now", "https://acme.sentry.io/issues/",
		"https://acme.sentry.io/share/issue/0123abcd/", "https://acme.sentry.io/issues/views/3/", "ftp://example.com/issues/12/"} {
		_, err := ParseRef(text)
		wantProblem(t, err, job.Misconfigured, "does not name a Sentry issue")
	}
}

func TestError(t *testing.T) {
	server := newStandin()
	server.Add("shop", standin.Issue{ID: "7", ShortID: "SHOP-4K", Events: 5, FirstSeen: midnight.Add(-60 * day), LastSeen: midnight.Add(-58 * day)})
	server.Resolve("7")
	server.Add("blog", standin.Issue{ID: "8"})
	settings := serve(t, server)
	client := New(settings)
	for text, want := range map[string]error{
		"7": nil, "shop-4k": nil, settings.URL + "/organizations/ACME/issues/7/": nil,
		settings.URL + "/organizations/" + standin.OrgID + "/issues/SHOP-4K/": nil,
		"9": source.ErrNotFound, "SHOP-9": source.ErrNotFound,
		"8": source.ErrOtherProject, "BLOG-1": source.ErrOtherProject,
		settings.URL + "/organizations/rival/issues/7/":    source.ErrOtherProject,
		"https://example.com/organizations/acme/issues/7/": source.ErrOtherProject,
	} {
		ref, _ := ParseRef(text)
		got, err := client.Error(t.Context(), ref)
		_, isProblem := errors.AsType[*job.Problem](err)
		if !errors.Is(err, want) || isProblem != (want != nil) || want == nil && (got.ID != "7" || got.Events != 15) {
			t.Errorf("%s: got %+v, %v, want %v", text, got, err, want)
		}
	}
	_, err := client.Error(t.Context(), source.Ref{ID: "../../projects"})
	wantProblem(t, err, job.Misconfigured)
}

func TestMergedErrorIsTheSurvivor(t *testing.T) {
	settings := serve(t, override(newStandin(), "/issues/7/", replyWith(200, `{"id":"3","shortId":"SHOP-3","project":{"id":"42"}}`)))
	if got, err := New(settings).Error(t.Context(), source.Ref{ID: "7"}); err != nil || got.ID != "3" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLatest(t *testing.T) {
	server := newStandin()
	server.Add("shop", standin.Issue{ID: "1", Event: []byte(`{"message":"live"}`)})
	server.Add("shop", standin.Issue{ID: "2", Event: []byte(`{"message":"own","environment":"staging","tags":{"reporter":"autofixd"}}`)})
	server.Add("shop", standin.Issue{ID: "3"})
	handler := override(override(server, "/4/events/latest/", replyWith(404, "<html>")), "/5/events/latest/", replyWith(200, "{}"))
	settings := serve(t, handler)
	settings.Environment = "production"
	client := New(settings)
	for id, want := range map[string]string{"1": "live", "2": "own"} {
		got, err := client.Latest(t.Context(), id)
		if err != nil || got == nil || got.Message != want || source.IsOwnReport(got) != (want == "own") {
			t.Errorf("%s: got %+v, %v", id, got, err)
		}
	}
	if got, err := client.Latest(t.Context(), "3"); got != nil || err != nil || source.IsOwnReport(got) {
		t.Errorf("an expired event gave %+v, %v", got, err)
	}
	for id, kind := range map[string]job.ProblemKind{"4": job.Refused, "5": job.Refused, "1/../2": job.Misconfigured} {
		_, err := client.Latest(t.Context(), id)
		wantProblem(t, err, kind)
	}
}

func TestLatestPrefersTheEnvironment(t *testing.T) {
	settings := serve(t, override(newStandin(), "/latest/", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"eventID":%q}`, "from "+r.URL.Query().Get("environment"))
	}))
	settings.Environment = "production"
	if got, err := New(settings).Latest(t.Context(), "1"); err != nil || got.ID != "from production" {
		t.Errorf("got %+v, %v", got, err)
	}
}
