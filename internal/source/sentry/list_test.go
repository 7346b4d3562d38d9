package sentry

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/source"
	standin "autofixd/internal/standin/sentry"
)

func titles(listing source.Listing) string {
	var all []string
	for _, found := range listing.Errors {
		all = append(all, found.Title)
	}
	return strings.Join(all, " ")
}

func TestErrorsGivesEveryField(t *testing.T) {
	server := newStandin()
	first, last := midnight.Add(-30*day), midnight.Add(-time.Hour)
	server.Add("shop", standin.Issue{ID: "77", ShortID: "SHOP-4K", Title: "KeyError: 'sku'", Culprit: "cart.add",
		Level: "fatal", Events: 25, Users: 3, FirstSeen: first, LastSeen: last})
	settings := serve(t, server)
	want := job.TrackedError{
		Key: marker.Key(strings.TrimPrefix(settings.URL, "http://") + "/acme/77"), ID: "77", ShortID: "SHOP-4K",
		Title: "KeyError: 'sku'", Culprit: "cart.add", Level: job.LevelFatal, Permalink: settings.URL + "/organizations/acme/issues/77/",
		Events: 25, Users: 3, FirstSeen: first, LastSeen: last,
	}
	if got := list(t, settings); len(got.Errors) != 1 || got.Errors[0] != want || got.Truncated {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestErrorsNarrows(t *testing.T) {
	server := newStandin()
	server.Add("shop", standin.Issue{Title: "plain", Events: 3})
	server.Add("shop", standin.Issue{Title: "warning", Level: "warning", Events: 2})
	server.Add("shop", standin.Issue{Title: "staging", Environment: "staging"})
	server.Add("shop", standin.Issue{Title: "old", LastSeen: midnight.Add(-2 * day)})
	server.Add("shop", standin.Issue{Title: "slow", Category: "performance"})
	server.Add("shop", standin.Issue{Title: "own", Event: []byte(`{"message":"panic","tags":{"reporter":"autofixd"}}`)})
	server.Add("blog", standin.Issue{Title: "elsewhere"})
	server.Resolve(server.Add("shop", standin.Issue{Title: "resolved"}).ID)
	settings := serve(t, server)
	for _, c := range []struct{ environment, query, want string }{
		{"", "", "plain warning staging"},
		{"production", "", "plain warning"},
		{"production", "level:[error,fatal]", "plain"},
		{"", "reporter:autofixd", ""},
	} {
		settings.Environment, settings.Query = c.environment, c.query
		if got := titles(list(t, settings)); got != c.want {
			t.Errorf("environment %q, query %q: got %q, want %q", c.environment, c.query, got, c.want)
		}
	}
}

func TestNewAndRising(t *testing.T) {
	old := midnight.Add(-20 * day)
	for name, c := range map[string]struct {
		issue       standin.Issue
		new, rising bool
	}{
		"new":                {standin.Issue{Events: 500}, true, false},
		"from yesterday":     {standin.Issue{Events: 500, Usual: 1, FirstSeen: midnight.Add(-25 * time.Hour)}, false, false},
		"steady":             {standin.Issue{Events: 500, FirstSeen: old}, false, false},
		"doubled":            {standin.Issue{Events: 200, Usual: 100, FirstSeen: old}, false, false},
		"tripled":            {standin.Issue{Events: 300, Usual: 100, FirstSeen: old}, false, true},
		"young and steady":   {standin.Issue{Events: 500, FirstSeen: midnight.Add(-3 * day)}, false, false},
		"too few to say":     {standin.Issue{Events: 9, Usual: 1, FirstSeen: old}, false, false},
		"said to be growing": {standin.Issue{Events: 2, Rising: true, FirstSeen: old}, false, true},
	} {
		server := newStandin()
		server.Add("shop", c.issue)
		if got := list(t, serve(t, server)).Errors[0]; got.New != c.new || got.Rising != c.rising {
			t.Errorf("%s: new %t and rising %t, want %t and %t", name, got.New, got.Rising, c.new, c.rising)
		}
	}
}

func TestLongWindowIsNoJump(t *testing.T) {
	server := newStandin()
	server.Add("shop", standin.Issue{Events: 400, Usual: 100, FirstSeen: midnight.Add(-20 * day)})
	got, err := New(serve(t, server)).Errors(t.Context(), job.Window{Start: midnight.Add(-4 * day), End: midnight})
	if err != nil || got.Errors[0].Rising {
		t.Errorf("four usual days gave %+v, %v", got, err)
	}
}

func TestErrorsReadsFiveThousand(t *testing.T) {
	server := newStandin()
	for i := range 5001 {
		server.Add("shop", standin.Issue{Events: i + 1})
	}
	got := list(t, serve(t, server))
	if len(got.Errors) != 5001 || got.Truncated || got.Errors[0].Events != 5001 {
		t.Errorf("got %d errors, truncated %t", len(got.Errors), got.Truncated)
	}
	if want := 2 + 51; server.Requests() != want {
		t.Errorf("made %d requests, want %d", server.Requests(), want)
	}
}

func TestOddPaging(t *testing.T) {
	for name, c := range map[string]struct {
		// page gives the first id, the number of issues and the next page.
		page      func(n int) (first, count, next int)
		want      int
		truncated bool
	}{
		"overlapping pages": {func(n int) (int, int, int) { return n * 2, 3, (n + 1) % 3 }, 7, false},
		"an empty page":     {func(n int) (int, int, int) { return 1, n, (n + 1) % 3 }, 2, false},
		"a repeated cursor": {func(n int) (int, int, int) { return n, 1, 1 }, 2, true},
		"endless and empty": {func(n int) (int, int, int) { return 0, 0, n + 1 }, 0, true},
		"endless and full":  {func(n int) (int, int, int) { return n * 300, 300, n + 1 }, MaxErrors, true},
	} {
		got := list(t, serve(t, override(newStandin(), "/issues/", func(w http.ResponseWriter, r *http.Request) {
			n, _ := strconv.Atoi(r.URL.Query().Get("cursor"))
			first, count, next := c.page(n)
			w.Header().Set("Link", fmt.Sprintf(`<http://%s/not/to/be/followed/>; rel="next"; results="%t"; cursor="%d"`, r.Host, next != 0, next))
			issues := make([]string, count)
			for i := range issues {
				issues[i] = fmt.Sprintf(`{"id":"%d"}`, first+i)
			}
			fmt.Fprintf(w, "[%s]", strings.Join(issues, ","))
		})))
		if len(got.Errors) != c.want || got.Truncated != c.truncated {
			t.Errorf("%s: %d errors, truncated %t; want %d, %t", name, len(got.Errors), got.Truncated, c.want, c.truncated)
		}
	}
}

func TestServersValuesAreChecked(t *testing.T) {
	settings := serve(t, override(newStandin(), "/issues/", replyWith(200, `[
		{"id":"1 --> x"}, null,
		{"id":2,"shortId":"../main","permalink":"javascript:alert(1)","level":"**loud**","title":"two\nlines","count":"9","filtered":{"count":"4","userCount":2}},
		{"id":"3","shortId":"SHOP-3\n","permalink":"https://example.com/) [x](y","stats":7},
		{"id":"4","shortId":"SHOP-4","permalink":"Not implemented"}]`)))
	var warnings int
	ctx := progress.WithRecorder(t.Context(), func(progress.Event) { warnings++ })
	got, err := New(settings).Errors(ctx, lastDay)
	if err != nil || len(got.Errors) != 3 || warnings != 2 {
		t.Fatalf("got %+v, %v and %d warnings", got, err, warnings)
	}
	for i, shortID := range []string{"2", "3", "SHOP-4"} {
		found := got.Errors[i]
		if found.ShortID != shortID || found.Level != job.LevelError || found.Permalink != settings.URL+"/organizations/acme/issues/"+found.ID+"/" {
			t.Errorf("got %+v", found)
		}
	}
	if found := got.Errors[0]; found.Title != "two lines" || found.Events != 4 || found.Users != 2 {
		t.Errorf("got %+v, want one line and the counts that match the query", found)
	}
}
