package sentry

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autofixd/internal/job"
	"autofixd/internal/source"
	standin "autofixd/internal/standin/sentry"
	"autofixd/internal/testenv"
)

// sent is the error 1001 as it happens some hours before midnight.
func sent(hoursAgo int, environment, release string) standin.Issue {
	return standin.Issue{ID: "1001", LastSeen: midnight.Add(-time.Duration(hoursAgo) * time.Hour),
		Event: fmt.Appendf(nil, `{"event_id":"%032x","message":"%[1]d hours ago","environment":%q,"release":%q}`, hoursAgo, environment, release)}
}

func sightingsOf(t *testing.T, settings Settings, after time.Time) ([]job.Sighting, error) {
	client := New(settings)
	project, err := client.locate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return client.Sightings(t.Context(), project.key("1001"), after)
}

// wantSightings takes "hours ago:release" for each sighting of the last day.
func wantSightings(t *testing.T, settings Settings, want string) []job.Sighting {
	t.Helper()
	sightings, err := sightingsOf(t, settings, lastDay.Start)
	var got []string
	for _, one := range sightings {
		if one.Elsewhere {
			one.Release += "(elsewhere)"
		}
		got = append(got, fmt.Sprintf("%.0f:%s", midnight.Sub(one.Time).Hours(), one.Release))
	}
	if err != nil || strings.Join(got, " ") != want {
		t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	return sightings
}

func TestSightingsAreTheNewestOfEachReleaseInTheEnvironment(t *testing.T) {
	server := newStandin()
	settings := serve(t, server)
	server.Add("shop", sent(30, "production", "0.9"))
	wantSightings(t, settings, "")

	told := sent(5, "production", "2.0")
	told.LastCommit, told.Ref = "c0ffee1", "refs/tags/two"
	for _, issue := range []standin.Issue{sent(6, "production", "1.0"), told, sent(4, "production", "1.0"), sent(3, "staging", "3.0")} {
		server.Add("shop", issue)
	}
	server.Resolve("1001")
	wantSightings(t, settings, "3:3.0 4:1.0 5:2.0")
	settings.Environment = "production"
	behind := wantSightings(t, settings, "4:1.0 5:2.0")[1]
	if got := fmt.Sprint(behind.Revisions); got != "[c0ffee1 refs/tags/two 2.0 v2.0]" {
		t.Errorf("the release is known as %s", got)
	}

	for eventID, want := range map[string]string{behind.EventID: "5 hours ago", strings.Repeat("f", 32): "4 hours ago", "": "4 hours ago"} {
		behind.EventID = eventID
		if event, err := New(settings).Sighted(t.Context(), behind); err != nil || event.Title != want {
			t.Errorf("the event %q: got %+v, %v; want %q", eventID, event, err, want)
		}
	}
}

func TestManyReleasesTakeFewRequests(t *testing.T) {
	server := newStandin()
	for hours := 20; hours > 0; hours-- {
		server.Add("shop", sent(hours, "production", fmt.Sprint("r", hours)))
	}
	wantSightings(t, serve(t, server), "1:r1 2:r2 3:r3 4:r4 5:r5 6:r6 7:r7 8:r8")
	// Two find the project, and one lists the events.
	if server.Requests() != 3+releasesRead {
		t.Errorf("%d requests", server.Requests())
	}
}

func TestAMissingEventIsNotTakenForSilence(t *testing.T) {
	server := newStandin()
	settings := serve(t, server)
	server.Add("shop", standin.Issue{ID: "1001", LastSeen: midnight.Add(-2 * day)})
	wantSightings(t, settings, "")
	server.Add("shop", standin.Issue{ID: "1001", LastSeen: midnight.Add(-9 * time.Hour)})
	wantSightings(t, settings, "9:")

	server.Add("shop", sent(8, "staging", "1.0"))
	settings.Environment = "production"
	wantSightings(t, settings, "")
	settings.Environment = "Staging"
	_, err := sightingsOf(t, settings, lastDay.Start)
	wantProblem(t, err, job.Refused, `never seen the environment "Staging"`)
	settings.Environment = ""

	_, err = sightingsOf(t, serve(t, override(server, "/latest/", replyWith(http.StatusBadGateway, ""))), lastDay.Start)
	wantProblem(t, err, job.Transient, "502")

	survivor := sent(2, "production", "2.0")
	survivor.ID = "1002"
	server.Add("shop", survivor)
	server.Merge("1001", "1002")
	wantSightings(t, settings, "2:2.0")
	server.Delete("1001")
	if _, err := sightingsOf(t, settings, lastDay.Start); !errors.Is(err, source.ErrDeleted) {
		t.Errorf("a deleted error gives %v", err)
	}
}

func TestGlitchTipShowsOnlyTheLatestSighting(t *testing.T) {
	server, settings := newGlitchTip(t)
	settings.Environment = "production"
	server.Add("shop", sent(6, "production", "1.0"))
	server.Add("shop", sent(5, "production", "shop@2.0"))
	if only := wantSightings(t, settings, "5:shop@2.0")[0]; only.EventID != "" || fmt.Sprint(only.Revisions) != "[shop@2.0 2.0 v2.0]" {
		t.Errorf("got %+v", only)
	}
	server.Add("shop", sent(4, "staging", "3.0"))
	wantSightings(t, settings, "4:(elsewhere)")
	server.Delete("1001")
	if _, err := sightingsOf(t, settings, lastDay.Start); !errors.Is(err, source.ErrDeleted) {
		t.Errorf("a deleted error gives %v", err)
	}
}

func TestWhatGitMayKnowAReleaseBy(t *testing.T) {
	for version, want := range map[text]string{
		"":                    "",
		"v1.2":                "v1.2 1.2",
		"@acme/shop@1.2+45":   "@acme/shop@1.2+45 1.2+45 v1.2+45 1.2 v1.2",
		"shop@ABC1234":        "shop@ABC1234 abc1234 ABC1234 vABC1234",
		"v1.0.1-3-g9de4abc":   "v1.0.1-3-g9de4abc 9de4abc 1.0.1-3-g9de4abc",
		"undefaced1234567-x1": "undefaced1234567-x1 vundefaced1234567-x1",
	} {
		if got := strings.Join(release{Version: version}.revisions(), " "); got != want {
			t.Errorf("%q: got %q, want %q", version, got, want)
		}
	}
}

func TestARecordedEventNamesItsCommit(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(testenv.Payloads(t, "sentry"), "api-events", "js-webpack-release.json"))
	if err != nil {
		t.Fatal(err)
	}
	server := newStandin()
	server.Add("shop", standin.Issue{Event: data})
	sightings, err := sightingsOf(t, serve(t, server), time.Time{})
	if err != nil || len(sightings) != 1 {
		t.Fatalf("got %+v, %v", sightings, err)
	}
	if one := sightings[0]; len(one.Release) != 40 || one.Revisions[0] != one.Release || one.Revisions[1] != "master" || one.EventID == "" || one.Time.Year() != 2020 {
		t.Errorf("got %+v", one)
	}
}
