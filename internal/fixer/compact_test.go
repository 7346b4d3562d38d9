package fixer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"autofixd/internal/job"
	"autofixd/internal/run/progress"
	"autofixd/internal/standin/model"
)

func isCompaction(request model.Request) bool { return request.Compaction }

// noisy prints about 3,000 tokens.
func noisy(n int) model.Reply { return model.Shell(fmt.Sprintf("yes line%d | head -c 11000", n)) }

func TestCompactionGivesTheTaskAndTheChangesAgain(t *testing.T) {
	b := scripted(t, model.WriteFile("cart.txt", "x"), noisy(1), model.Say("Fixed."), noisy(2))
	b.settings.CompactAt = 6000
	conversation := b.open()
	b.prompt(conversation, task)
	if slices.ContainsFunc(b.server.Requests(), isCompaction) {
		t.Fatal("compacted below the mark")
	}
	if ending := b.prompt(conversation, "Lint fails."); ending != (job.Ending{Account: "Done.", Turns: 5}) {
		t.Errorf("got %+v", ending)
	}

	last := b.lastRequest()
	if !last.Compacted || last.CacheKey != b.server.Requests()[0].CacheKey || strings.Contains(string(last.Body), `line1\n`) {
		t.Fatalf("not compacted: %.2000s", last.Body)
	}
	wantPhrases(t, last.Users[0], task, "cart.txt", "Lint fails.")
	wantPhrases(t, last.Outputs[0].Stdout, "line2")
}

func TestLargeTaskIsNotCompactedOnEveryTurn(t *testing.T) {
	b := scripted(t, model.Shell("echo 1"), noisy(2), model.Shell("echo 3"), model.Shell("echo 4"), model.Shell("echo 5"))
	b.settings.CompactAt = 4000
	b.prompt(b.open(), strings.Repeat("word", 5000))
	requests := b.server.Requests()
	if len(requests) != 7 || !requests[2].Compaction {
		t.Errorf("%d requests, with the first compaction at %d", len(requests), slices.IndexFunc(requests, isCompaction))
	}
}

func TestCompactionThatOverflowsIsALimit(t *testing.T) {
	b := scripted(t, noisy(1))
	b.settings.CompactAt = 1000
	b.server.OnCompact = model.Sequence(model.ContextFull())
	wantLimit(t, b.fix(), job.ContextLimit, 1)
}

func TestFixGoesOnWhenCompactionFails(t *testing.T) {
	for _, status := range []int{400, 403, 404, 500} {
		b := scripted(t, noisy(1), model.Shell("echo 2"), model.Shell("echo 3"))
		b.settings.CompactAt = 2000
		b.server.OnCompact = model.Sequence(model.HTTPError(status, `{"error":"Not today."}`))
		if ending := b.fix(); ending != (job.Ending{Account: "Done.", Turns: 4}) {
			t.Errorf("HTTP %d: got %+v", status, ending)
		}
		wantPhrases(t, string(b.lastRequest().Body), `line1\n`)
		warnings := 0
		for _, event := range b.events {
			if event.Kind == progress.Warning && strings.Contains(event.Text, "goes on at its full size") {
				warnings++
			}
		}
		if warnings != 1 {
			t.Errorf("HTTP %d: %d compactions failed, want one until the conversation has grown again", status, warnings)
		}
	}
}
