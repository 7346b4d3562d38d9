package gitlab

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/job"
)

var itWorks = forge.LabelledComment{MergeRequest: 1, Token: "report/1", Body: "It works.", Label: "works", Replaces: "broken"}

func (b *bench) note() error { return b.forge().CommentWithLabel(b.t.Context(), itWorks) }

func TestANoteIsWholeAfterAnyUnclearOutcome(t *testing.T) {
	for _, method := range []string{http.MethodPut, http.MethodPost} {
		for _, tookEffect := range []bool{false, true} {
			// With one try the caller repeats it, as after a crash.
			for _, tries := range []int{1, 3} {
				b := newBench(t)
				b.settings.Retry.Tries = tries
				b.must(b.openRequest())
				b.must(b.RelabelMergeRequest(shop, 1, "broken", "urgent"))
				b.disturb(1, method, "", func(w http.ResponseWriter, r *http.Request) {
					if tookEffect {
						b.ServeHTTP(httptest.NewRecorder(), r)
					}
					answer(502, "")(w, r)
				})
				if tries == 1 {
					wantProblem(t, b.note(), job.Transient, "merge request 1")
				}
				b.must(b.note())
				if got := b.MergeRequests(shop)[0]; len(got.Notes) != 1 || !slices.Equal(got.Labels, []string{"urgent", "works"}) {
					t.Errorf("%s, took effect %t, %d tries: %+v", method, tookEffect, tries, got)
				}
			}
		}
	}
}

func TestOnlyOurNoteCounts(t *testing.T) {
	b := newBench(t)
	wantProblem(t, b.note(), job.Lasting, "merge request 1")
	b.must(b.openRequest())
	b.must(b.CommentOnMergeRequest(shop, 1, stranger, marker.Lines(itWorks.Token)))
	b.must(b.note())
	b.RotateBot(secret)
	b.must(b.note())
	if notes := b.MergeRequests(shop)[0].Notes; len(notes) != 2 {
		t.Errorf("notes: %+v", notes)
	}
}
