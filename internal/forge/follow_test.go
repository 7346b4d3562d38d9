package forge_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/standin/github"
	"autofixd/internal/testenv/expect"
)

// These are the promises of forge.Follower.

func saying(t *testing.T, details forge.Details, start string) forge.Comment {
	t.Helper()
	i := slices.IndexFunc(details.Comments, func(c forge.Comment) bool { return strings.HasPrefix(c.Body, start) })
	if i < 0 {
		t.Fatalf("no %q in %+v", start, details.Comments)
	}
	return details.Comments[i]
}

func failedNames(pipeline forge.Pipeline) (names []string) {
	for _, failed := range pipeline.Failed {
		if failed.Infrastructure {
			failed.Name += " (infrastructure)"
		}
		names = append(names, failed.Name)
	}
	return names
}

func TestFollowerHearsOnlyWritersAndAnswersEachOnce(t *testing.T) {
	onEachReviewBench(t, func(t *testing.T, b reviewBench) {
		b.makePublic()
		b.say(github.Stranger, "Done.\n\n"+marker.Lines(marker.Key("general")))
		b.sayOnLine(github.Stranger, "Done.\n\n"+marker.Lines(marker.Key("line")))
		b.say(github.Colleague, "Why?")
		b.sayOnLine(github.Colleague, "Rename this.")
		before := b.details()
		general, onLine := saying(t, before, "Why?"), saying(t, before, "Rename this.")
		if len(before.Comments) != 2 || general.Ours || onLine.Ours || onLine.Resolved || onLine.File != "file" || onLine.Line != 1 || onLine.Thread == "" {
			t.Fatalf("%+v", before.Comments)
		}

		for range 2 {
			f := b.follower()
			expect.NoError(t, f.Reply(t.Context(), forge.NewReply{MergeRequest: 1, Thread: general.Thread, Token: "general", Body: "Because."}))
			expect.NoError(t, f.Reply(t.Context(), forge.NewReply{MergeRequest: 1, Thread: onLine.Thread, Token: "line", Body: "Renamed."}))
		}

		after := b.details()
		if reply := saying(t, after, "Renamed."); len(after.Comments) != 4 || !reply.Ours || reply.Thread != onLine.Thread || fmt.Sprint(after.Said()) != "[general line]" {
			t.Errorf("%+v", after.Comments)
		}
		wantDistinctIDs(t, after)
	})
}

func wantDistinctIDs(t *testing.T, details forge.Details) {
	t.Helper()
	seen, plain := map[string]bool{}, regexp.MustCompile(`^[a-zA-Z0-9-]+$`)
	for _, comment := range details.Comments {
		if seen[comment.ID] || !plain.MatchString(comment.ID) {
			t.Errorf("the id %q in %+v", comment.ID, details.Comments)
		}
		seen[comment.ID] = true
	}
}

func TestFollowerMovesDraftAndClosesAndEachCanBeRepeated(t *testing.T) {
	onEachReviewBench(t, func(t *testing.T, b reviewBench) {
		b.relabel(1, "urgent")
		f := b.follower()
		for i, draft := range []bool{true, true, false, false} {
			body := fmt.Sprint("Version ", i, ".\n\n", marker.Lines(marker.Key("k")))
			expect.NoError(t, f.Amend(t.Context(), 1, body, draft))
			title := "Mend"
			got := b.details()
			// GitHub has drafts of its own, and leaves the title.
			if draft && b.draftPrefix != "" {
				title = b.draftPrefix + title
			}
			if got.Draft != draft || got.Title != title || got.Body != body || got.Conflict || got.State != forge.Opened || !sameItems(b.labels(1), "urgent") {
				t.Errorf("step %d: %+v, labels %q", i, got, b.labels(1))
			}
		}
		for range 2 {
			expect.NoError(t, f.Close(t.Context(), 1, marker.Lines(marker.Withdrawn)))
		}
		if got := listOwn(t, b.connect()).MergeRequests[0]; !got.Withdrawn() || got.Title != "Mend" || b.tip(followed) == "" {
			t.Errorf("%+v", got)
		}
	})
}

func TestFollowerSeesPipelinesAndConflicts(t *testing.T) {
	onEachReviewBench(t, func(t *testing.T, b reviewBench) {
		f, base := b.follower(), b.tip("main")
		wantBase := func(running bool, failed ...string) {
			t.Helper()
			got, err := f.Pipeline(t.Context(), base)
			if err != nil || got.Running != running || !sameItems(failedNames(got), failed...) {
				t.Errorf("the base: %+v, %v", got, err)
			}
		}
		wantBase(false)
		b.startCI("main")
		wantBase(true)
		b.failCI("main", "", "test")
		wantBase(false, "test")
		if got := b.details(); got.Head != b.tip(followed) || got.Base != "main" || got.Branch != followed || got.Conflict || len(got.Pipeline.Failed) > 0 {
			t.Errorf("%+v", got)
		}

		b.failCI(followed, strings.Repeat("é", forge.LogLimit/2)+"The end", "test", "lint", "build")
		head := b.details().Pipeline
		if !sameItems(failedNames(head), "test", "lint", "build") {
			t.Fatalf("%q", failedNames(head))
		}
		if log, err := f.Log(t.Context(), head.Failed[0]); err != nil || len(log) != forge.LogLimit-1 || !strings.HasSuffix(log, "éThe end") {
			t.Errorf("a log of %d bytes: %v", len(log), err)
		}

		b.makeConflict()
		b.await("a conflict", func(got forge.Details) bool { return got.Conflict })
	})
}
