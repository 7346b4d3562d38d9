package sentry

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/source"
	standin "autofixd/internal/standin/sentry"
)

func newGlitchTip(t *testing.T) (*standin.Server, Settings) {
	server := standin.NewGlitchTip("acme", testToken)
	server.SetClock(func() time.Time { return midnight })
	server.AddProject("shop")
	settings := serve(t, server)
	settings.GlitchTip = true
	return server, settings
}

func TestGlitchTipListsWhatHappenedInTheWindow(t *testing.T) {
	server, settings := newGlitchTip(t)
	settings.Environment = "production"
	server.Add("shop", standin.Issue{Title: "new", Events: 2})
	server.Add("shop", standin.Issue{Title: "goes on", Events: 5, FirstSeen: midnight.Add(-10 * day), LastSeen: midnight.Add(-day / 2)})
	server.Add("shop", standin.Issue{Title: "on staging", Environment: "staging"})
	server.Add("blog", standin.Issue{Title: "of the blog"})
	server.Add("shop", standin.Issue{Event: []byte(`{"message":"our own","tags":{"reporter":"autofixd"}}`)})
	server.Resolve(server.Add("shop", standin.Issue{Title: "resolved"}).ID)
	for range 120 {
		server.Add("shop", standin.Issue{Title: "rare"})
	}
	for range 300 {
		server.Add("shop", standin.Issue{Title: "over", LastSeen: midnight.Add(-2 * day)})
	}

	listing := list(t, settings)
	var got []string
	for _, found := range listing.Errors {
		got = append(got, fmt.Sprint(found.Title, " ", found.Events, " ", found.New))
	}
	if want := []string{"goes on 50 false", "new 2 true", "rare 1 true"}; !slices.Equal(slices.Compact(got), want) || len(listing.Errors) != 122 || listing.Truncated {
		t.Errorf("got %d errors, truncated %t: %q, want %q", len(listing.Errors), listing.Truncated, got, want)
	}
	if got, want := listing.Errors[1].Permalink, settings.URL+"/acme/issues/1001"; got != want {
		t.Errorf("the link is %s, want %s", got, want)
	}
	if got := server.Requests(); got != 5 {
		t.Errorf("%d requests, want two to locate, one for our own reports and two pages", got)
	}
}

func TestGlitchTipFindsAnErrorByAnyName(t *testing.T) {
	server, settings := newGlitchTip(t)
	added := server.Add("shop", standin.Issue{LastSeen: midnight.Add(-9 * day), Event: []byte(`{"event_id":"ab","message":"boom","release":"1.2"}`)})
	for range 120 {
		server.Add("shop", standin.Issue{})
	}
	client := New(settings)
	for _, name := range []string{added.ID, "shop-1", settings.URL + "/acme/issues/" + added.ID} {
		ref, _ := ParseRef(name)
		if found, err := client.Error(t.Context(), ref); err != nil || found.ID != added.ID {
			t.Errorf("%s is %q: %v", name, found.ID, err)
		}
	}
	if _, err := client.Error(t.Context(), source.Ref{ID: "SHOP-ZZ"}); !errors.Is(err, source.ErrNotFound) {
		t.Errorf("an unknown short id gives %v", err)
	}
	if latest, err := client.Latest(t.Context(), added.ID); err != nil || latest == nil || latest.Release != "1.2" {
		t.Errorf("the event is %+v: %v", latest, err)
	}
}

func TestGlitchTipsMistakesNameTheirRemedy(t *testing.T) {
	server, settings := newGlitchTip(t)
	unnamed := settings
	unnamed.GlitchTip = false
	_, err := New(unnamed).Errors(t.Context(), lastDay)
	wantProblem(t, err, job.Refused, "set sentry.kind to glitchtip")
	server.SetScopes("org:read", "event:read")
	_, err = New(settings).Errors(t.Context(), lastDay)
	wantProblem(t, err, job.Refused, "lacks the scope project:read")
}
