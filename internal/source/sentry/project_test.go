package sentry

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"autofixd/internal/forge/marker"
	standin "autofixd/internal/standin/sentry"
	"autofixd/internal/text/redact"
)

// inMemory answers for every host without opening a connection.
type inMemory struct {
	handler  http.Handler
	lastHost string
}

func (m *inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	m.lastHost = r.URL.Host
	recorder := httptest.NewRecorder()
	m.handler.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

func TestKeyAndRegion(t *testing.T) {
	const europe = "https://de.sentry.io"
	for _, c := range []struct {
		url, org, project, region string
		key                       marker.Key
		asked                     string
	}{
		{"https://sentry.io", "acme", "shop", europe, "sentry.io/acme/7", "de.sentry.io"},
		{"https://us.sentry.io/", "ACME", "Shop", "https://us.sentry.io", "sentry.io/acme/7", "us.sentry.io"},
		{"https://DE.Sentry.io:443/api/0/", standin.OrgID, "42", "", "sentry.io/acme/7", "DE.Sentry.io:443"},
		{"https://acme.sentry.io", "acme", "shop", europe, "sentry.io/acme/7", "de.sentry.io"},
		{"https://sentry.io", "acme", "shop", "https://sentry.io.example.com", "sentry.io/acme/7", "sentry.io"},
		{"https://Errors.example.com", "acme", "shop", europe, "errors.example.com/acme/7", "Errors.example.com"},
		{"https://notsentry.io", "acme", "shop", europe, "notsentry.io/acme/7", "notsentry.io"},
		{"http://[2001:db8::1]:9000", "acme", "shop", "", "2001:db8::1:9000/acme/7", "[2001:db8::1]:9000"},
		{"https://bücher.example", "acme", "shop", "", "b_cher.example/acme/7", "bücher.example"},
	} {
		server := newStandin()
		server.Add("shop", standin.Issue{ID: "7"})
		organization := replyWith(200, fmt.Sprintf(`{"id":"4500","slug":"acme","links":{"regionUrl":%q}}`, c.region))
		transport := &inMemory{handler: override(server, "/organizations/"+strings.ToLower(c.org)+"/", organization)}
		client := New(Settings{URL: c.url, Org: c.org, Project: c.project, Token: redact.NewSecret("T", testToken)})
		client.http.Transport = transport
		got, err := client.Errors(t.Context(), lastDay)
		if err != nil {
			t.Errorf("%s: %v", c.url, err)
		} else if got.Errors[0].Key != c.key || transport.lastHost != c.asked {
			t.Errorf("%s: key %s from %s, want %s from %s", c.url, got.Errors[0].Key, transport.lastHost, c.key, c.asked)
		}
	}
}

func TestServerUnderPathPrefix(t *testing.T) {
	server := newStandin()
	added := server.Add("shop", standin.Issue{})
	settings := serve(t, http.StripPrefix("/tools/sentry", server))
	settings.URL += "/tools/sentry/"
	ref, err := ParseRef(settings.URL + "organizations/acme/issues/" + added.ID + "/")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := New(settings).Error(t.Context(), ref); err != nil || got.Key != list(t, settings).Errors[0].Key {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestKeyOutlivesRenamedProject(t *testing.T) {
	server := newStandin()
	server.Add("shop", standin.Issue{})
	settings := serve(t, server)
	before := list(t, settings).Errors[0]
	server.RenameProject("shop", "tea-store")
	settings.Project = "tea-store"
	if after := list(t, settings).Errors[0]; after.Key != before.Key || before.ShortID != "SHOP-1" || after.ShortID != "TEA-STORE-1" {
		t.Errorf("before %+v, after %+v", before, after)
	}
}

func TestProjectOnLaterPageIsFoundOnce(t *testing.T) {
	server := newStandin()
	for i := range 150 {
		server.AddProject(fmt.Sprint("service-", i))
	}
	settings := serve(t, server)
	settings.Project = "service-149"
	client := New(settings)
	for range 2 {
		if _, err := client.Errors(t.Context(), lastDay); err != nil {
			t.Fatal(err)
		}
	}
	if want := 1 + 2 + 2; server.Requests() != want {
		t.Errorf("made %d requests, want %d", server.Requests(), want)
	}
}
