package summarize_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
	"autofixd/internal/standin/gitlab"
	"autofixd/internal/summarize"
)

const mergedURL = "https://gitlab.test/acme/shop/-/merge_requests/4"

func notesOn(writer summarize.Writer, release string) string {
	event := job.Sighting{Key: "sentry.io/acme/7", URL: "https://acme.sentry.io/issues/7/", Time: time.Date(2030, 1, 9, 14, 5, 0, 0, time.UTC), Release: release}
	return strings.Join([]string{
		writer.Gone(mergedURL, "", 7*24*time.Hour), writer.Gone(mergedURL, "production", 36*time.Hour), writer.Deleted(mergedURL),
		writer.CameBack(mergedURL, []job.Sighting{event}, true), writer.UnknownRelease(mergedURL, event), writer.UnknownReturn(mergedURL, event),
	}, "\n\n---\n\n")
}

func TestWhatBecameOfAFixReadsAsItShould(t *testing.T) {
	golden(t, "aftermath-notes.md", notesOn(summarize.Writer{}, "shop@1.4.0"))
	if public := notesOn(summarize.Writer{Public: true}, "shop@1.4.0"); strings.Contains(public, "1.4.0") || strings.Contains(public, "2030") || strings.Contains(public, "production") {
		t.Errorf("a public issue is told\n%s", public)
	}

	project := job.ProjectReport{Name: "shop", Unwatched: errors.New("Sentry is failing (502)")}
	for _, finding := range []job.Finding{job.Gone, job.CameBack, job.UnknownRelease, job.UnknownReturn, job.Deleted} {
		project.Confirmations = append(project.Confirmations, job.Confirmation{
			Finding: finding, Title: "Price an empty cart at zero", MergeRequestURL: mergedURL, IssueURL: "https://gitlab.test/acme/shop/-/issues/3"})
	}
	report := job.RunReport{Run: 9, Started: time.Date(2030, 1, 10, 2, 0, 0, 0, time.UTC), FollowUp: true, Projects: []job.ProjectReport{project}}
	golden(t, "aftermath.txt", summarize.Morning(report))
	golden(t, "aftermath-chat.md", sketch(summarize.Chat{}.Morning(report)))
}

func TestAReleaseNameDoesNothingOnTheForge(t *testing.T) {
	harmless := gitlab.Read(notesOn(summarize.Writer{}, "1.0"))
	rapid.Check(t, func(t *rapid.T) {
		notes := notesOn(summarize.Writer{}, strings.Join(rapid.SliceOfN(rapid.SampledFrom(fragments), 0, 8).Draw(t, "release"), ""))
		if got := gitlab.Read(notes); !reflect.DeepEqual(got, harmless) || len(marker.Keys(notes)) > 0 {
			t.Fatalf("effects %+v and keys %v in\n%s", got, marker.Keys(notes), notes)
		}
	})
}
