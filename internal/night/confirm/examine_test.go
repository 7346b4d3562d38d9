package confirm

import (
	"testing"

	"autofixd/internal/job"
)

func TestWhatIsSaidOfAMergedFix(t *testing.T) {
	event := []job.Sighting{{}}
	for name, row := range map[string]struct {
		seen   sightings
		said   job.Finding
		waited bool
		want   job.Finding
	}{
		"quiet, but too soon":          {sightings{}, "", false, ""},
		"quiet for long enough":        {sightings{}, "", true, job.Gone},
		"an older release still fails": {sightings{recent: true}, "", true, ""},
		"still quiet":                  {sightings{}, job.Gone, true, ""},
		"back":                         {sightings{back: event, unknown: event}, job.Gone, false, job.CameBack},
		"quiet after it came back":     {sightings{}, job.CameBack, true, ""},
		"an unknown release":           {sightings{recent: true, unknown: event}, "", false, job.UnknownRelease},
		"one after it was gone":        {sightings{recent: true, unknown: event}, job.Gone, true, job.UnknownReturn},
		"deleted, but too soon":        {sightings{deleted: true}, "", false, ""},
		"deleted":                      {sightings{deleted: true}, "", true, job.Deleted},
	} {
		if got := row.seen.finding(job.Resolution{Findings: []job.Finding{row.said}}, row.waited); got != row.want {
			t.Errorf("%s: got %q, want %q", name, got, row.want)
		}
	}
}
