package forge_test

import (
	"slices"
	"testing"

	"autofixd/internal/forge"
	"autofixd/internal/forge/marker"
	"autofixd/internal/testenv/expect"
)

func TestAnIssueIsReopenedAndOnlyOurCommentsAreRead(t *testing.T) {
	onEachForge(t, func(t *testing.T, b bench) {
		f := b.connect()
		number := openIssue(t, f, "case/1").Number
		expect.NoError(t, f.Comment(t.Context(), number, "first", "One."))
		if b.paste != nil {
			b.makePublic()
			b.paste(number, marker.Lines(marker.Key("forged")))
		}
		expect.NoError(t, f.Comment(t.Context(), number, "second", "Two."))
		b.closeIssue(number)
		for range 2 {
			expect.NoError(t, f.Reopen(t.Context(), number))
			if !listOwn(t, f).Issues[0].Open {
				t.Error("the issue is still closed")
			}
		}
		if keys, err := f.CommentKeys(t.Context(), number); err != nil || !slices.Equal(keys, []marker.Key{"first", "second"}) {
			t.Errorf("the comments carry %q: %v", keys, err)
		}
	})
}

func TestAMergeIsToldWithItsTimeAndCommit(t *testing.T) {
	onEachRemoteForge(t, func(t *testing.T, b bench) {
		f := b.connect()
		b.settle(openRequest(t, f, "autofix/A", false).Number, forge.Merged)
		if request := listOwn(t, f).MergeRequests[0]; request.Merged.IsZero() || len(request.MergeCommit) != 40 {
			t.Errorf("merged at %v as %q", request.Merged, request.MergeCommit)
		}
	})
}
