package sentry

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	standin "autofixd/internal/standin/sentry"
)

func keyAt(settings Settings, id string) marker.Key {
	return marker.Key(strings.TrimPrefix(settings.URL, "http://") + "/acme/" + id)
}

func TestANoteWithAnUnclearOutcomeIsLeftOnce(t *testing.T) {
	for name, c := range map[string]struct {
		glitchTip, lands bool
	}{"Sentry took it": {false, true}, "Sentry lost it": {false, false}, "GlitchTip took it": {true, true}, "GlitchTip lost it": {true, false}} {
		t.Run(name, func(t *testing.T) {
			server := newStandin()
			if c.glitchTip {
				server = standin.NewGlitchTip("acme", testToken)
			}
			server.SetScopes("org:read", "project:read", "event:read", "event:write")
			id := server.Add("shop", standin.Issue{}).ID
			var posts atomic.Int32
			settings := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.Method != http.MethodPost || posts.Add(1) > 1 {
					server.ServeHTTP(w, r)
					return
				}
				if c.lands {
					server.ServeHTTP(httptest.NewRecorder(), r)
				}
				w.WriteHeader(http.StatusGatewayTimeout)
			}))
			settings.GlitchTip = c.glitchTip
			client := New(settings)
			if err := client.Note(t.Context(), keyAt(settings, id), "see !12"); (err == nil) != c.lands || posts.Load() != 1 {
				t.Fatalf("after %d posts: %v", posts.Load(), err)
			}
			for _, words := range []string{"see !12", "see !12", "see !1"} {
				if err := client.Note(t.Context(), keyAt(settings, id), words); err != nil {
					t.Fatal(err)
				}
			}
			if got := server.Notes(id); !slices.Equal(got, []string{"see !12", "see !1"}) {
				t.Errorf("the notes are %q", got)
			}
		})
	}
}

func TestSentrysRefusalOfARepeatedNoteIsSuccess(t *testing.T) {
	server := newStandin()
	server.SetScopes("org:read", "event:read", "event:write")
	id := server.Add("shop", standin.Issue{}).ID
	settings := serve(t, override(server, "/notes/", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			replyWith(http.StatusOK, "[]")(w, r)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	for range 2 {
		if err := New(settings).Note(t.Context(), keyAt(settings, id), "see !1"); err != nil || len(server.Notes(id)) != 1 {
			t.Fatalf("the notes are %q: %v", server.Notes(id), err)
		}
	}
}

func TestOnlyTheProjectsOwnErrorsGetANote(t *testing.T) {
	server := newStandin()
	own, other := server.Add("shop", standin.Issue{}).ID, server.Add("blog", standin.Issue{}).ID
	settings := serve(t, server)
	client := New(settings)
	// The token cannot write, so any try is an error.
	for _, key := range []marker.Key{keyAt(settings, other), keyAt(settings, "77"), "fix/" + keyAt(settings, own), marker.Key("sentry.io/acme/" + own), "case/abc"} {
		if err := client.Note(t.Context(), key, "see !1"); err != nil {
			t.Errorf("%s: %v", key, err)
		}
	}
	wantProblem(t, client.Note(t.Context(), keyAt(settings, own), "see !1"), job.Refused, "SHOP_TOKEN may not write notes", "event:write")
}
