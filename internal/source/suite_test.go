package source_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/night"
	"autofixd/internal/source"
	"autofixd/internal/source/bugsink"
	"autofixd/internal/source/sentry"
	realbugsink "autofixd/internal/standin/bugsink"
	standin "autofixd/internal/standin/sentry"
	"autofixd/internal/testenv/expect"
	"autofixd/internal/testenv/must"
	"autofixd/internal/text/redact"
)

// server is what the suite does to a source, beside reading it.
type server struct {
	token string
	// listsByEnvironment is false for a stand-in, which keeps one time for each error.
	listsByEnvironment bool
	open               func(project, environment, token string) night.Tracker
	// send gives a project an event of the error with that number.
	send            func(project string, number int, event string)
	resolve, remove func(id string)
	notes           func(id string) string
}

func standIn(t *testing.T, glitchTip bool) server {
	const token = "a-token"
	s := standin.New("acme", token)
	if glitchTip {
		s = standin.NewGlitchTip("acme", token)
	}
	s.SetScopes("org:read", "project:read", "event:read", "event:write")
	web := httptest.NewServer(s)
	t.Cleanup(web.Close)
	return server{
		token: token, resolve: s.Resolve, remove: s.Delete,
		notes: func(id string) string { return fmt.Sprint(s.Notes(id)) },
		open: func(project, environment, token string) night.Tracker {
			return sentry.New(sentry.Settings{URL: web.URL, Org: "acme", Project: project, Environment: environment,
				Token: redact.NewSecret("TOKEN", token), GlitchTip: glitchTip})
		},
		send: func(project string, number int, event string) {
			s.Add(project, standin.Issue{ID: fmt.Sprint(number), Event: json.RawMessage(event), LastSeen: time.Now()})
		},
	}
}

func realBugsink(t *testing.T) server {
	s := realbugsink.Start(t)
	return server{
		token: realbugsink.Token, listsByEnvironment: true,
		open: func(project, environment, token string) night.Tracker {
			return bugsink.New(bugsink.Settings{
				URL: s.URL + "/", Project: project, Environment: environment, Token: redact.NewSecret("TOKEN", token),
			})
		},
		send: func(project string, _ int, event string) {
			s.Send(map[string]int{"shop": 1, "other": 2}[project], event)
		},
		resolve: func(id string) { s.Do(http.MethodPost, "/issues/"+id+"/resolve/") },
		remove:  func(id string) { s.Do(http.MethodDelete, "/issues/"+id+"/") },
		notes:   func(id string) string { return s.Do(http.MethodGet, "/issue-history/?issue="+id) },
	}
}

func TestEverySource(t *testing.T) {
	for name, start := range map[string]func(*testing.T) server{
		"Sentry's stand-in":    func(t *testing.T) server { return standIn(t, false) },
		"GlitchTip's stand-in": func(t *testing.T) server { return standIn(t, true) },
		"a real Bugsink":       realBugsink,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &suite{T: t, server: start(t)}
			s.client = s.open("shop", "production", s.token)
			s.listsWhatIsOpen()
			s.findsOneError()
			s.seesItComeBack()
			s.leavesANoteOnce()
			s.namesWrongSettings()
		})
	}
}

type suite struct {
	*testing.T
	server
	client night.Tracker
	sent   int
	first  job.TrackedError
}

func (s *suite) happen(project string, number int, environment, release string) {
	s.sent++
	s.send(project, number, fmt.Sprintf(`{"event_id":"%032x","platform":"python","timestamp":%q,"environment":%q,"release":%q,
		"exception":{"values":[{"type":"Error%d","value":"it broke","stacktrace":{"frames":[{"filename":"app.py","lineno":%d}]}}]}}`,
		s.sent, time.Now().Format(time.RFC3339Nano), environment, release, number, s.sent))
}

func (s *suite) list(client night.Tracker, since time.Duration) map[string]job.TrackedError {
	listing, err := client.Errors(s.Context(), job.Window{Start: time.Now().Add(since), End: time.Now().Add(2 * time.Hour)})
	expect.NoError(s, err)
	byType := map[string]job.TrackedError{}
	for _, one := range listing.Errors {
		byType[strings.TrimSuffix(one.Title, ": it broke")] = one
	}
	return byType
}

func (s *suite) listsWhatIsOpen() {
	for number := 1; number <= 4; number++ {
		s.happen("shop", number, "production", "shop@1.0.0")
	}
	s.happen("shop", 5, "staging", "shop@1.0.0")
	s.happen("other", 6, "production", "other@1.0.0")
	s.resolve(s.list(s.client, -day)["Error4"].ID)

	listed := s.list(s.client, -day)
	s.first = listed["Error1"]
	expect.Equal(s, "open in production", len(listed), 3)
	expect.Equal(s, "open anywhere", len(s.list(s.open("shop", "", s.token), -day)), 4)
	expect.Equal(s, "in a later window", len(s.list(s.client, time.Hour)), 0)
	expect.Equal(s, "the first", fmt.Sprint(s.first.ShortID, s.first.Events, s.first.New), "SHOP-11 true")
	expect.Equal(s, "the id in its key", marker.Keys(marker.Lines(s.first.Key))[0].ErrorID(), s.first.ID)
}

const day = 24 * time.Hour

func (s *suite) findsOneError() {
	for _, name := range []string{"shop-1", s.first.ID, s.first.Permalink} {
		found, err := s.client.Error(s.Context(), must.Get(sentry.ParseRef(name)))
		expect.NoError(s, err)
		expect.Equal(s, name, found.Key, s.first.Key)
	}
	other := s.list(s.open("other", "", s.token), -day)["Error6"]
	for id, want := range map[string]error{"SHOP-99": source.ErrNotFound, other.ID: source.ErrOtherProject} {
		if _, err := s.client.Error(s.Context(), source.Ref{ID: id}); !errors.Is(err, want) {
			s.Errorf("%s: got %v, want %v", id, err, want)
		}
	}
	latest := must.Get(s.client.Latest(s.Context(), s.first.ID))
	expect.Text(s, latest.Trace()+latest.Release, "Error1: it broke", "app.py:1", "shop@1.0.0")
}

func (s *suite) seesItComeBack() {
	time.Sleep(time.Second) // a server may keep whole seconds
	merged := time.Now()
	time.Sleep(time.Second)
	expect.Equal(s, "sightings of a quiet error", len(must.Get(s.client.Sightings(s.Context(), s.first.Key, merged))), 0)
	s.happen("shop", 3, "staging", "shop@1.0.0")
	if s.listsByEnvironment {
		expect.Equal(s, "seen since, in production", len(s.list(s.client, time.Until(merged))), 0)
	}
	s.happen("shop", 1, "production", `shop "two"@1.1.0+0123abc`)
	sightings := must.Get(s.client.Sightings(s.Context(), s.first.Key, merged))
	expect.Equal(s, "sightings", len(sightings), 1)
	expect.Text(s, fmt.Sprint(sightings[0].Revisions), " 0123abc ", "v1.1.0")
	expect.Text(s, must.Get(s.client.Sighted(s.Context(), sightings[0])).Trace(), fmt.Sprint("app.py:", s.sent))

	gone := s.list(s.client, -day)["Error2"]
	s.remove(gone.ID)
	if _, err := s.client.Sightings(s.Context(), gone.Key, merged); !errors.Is(err, source.ErrDeleted) {
		s.Errorf("for a deleted error: %v", err)
	}
	expect.NoError(s, s.client.Note(s.Context(), gone.Key, "too late"))
}

func (s *suite) leavesANoteOnce() {
	for range 2 {
		expect.NoError(s, s.client.Note(s.Context(), s.first.Key, "a fix is proposed"))
	}
	expect.NoError(s, s.client.Note(s.Context(), marker.Error("elsewhere", "acme", s.first.ID), "a fix is proposed elsewhere"))
	expect.Equal(s, "notes", strings.Count(s.notes(s.first.ID), "a fix is proposed"), 1)
}

func (s *suite) namesWrongSettings() {
	_, err := s.open("shoe", "", s.token).Errors(s.Context(), job.Window{})
	expect.Problem(s, err, job.Refused, `no project "shoe"`, "shop")
	wrong := strings.Repeat("a", 40)
	_, err = s.open("shop", "", wrong).Errors(s.Context(), job.Window{})
	expect.Problem(s, err, job.Refused, "TOKEN")
	expect.NoText(s, err.Error(), wrong)
}
