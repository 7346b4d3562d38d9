package terminal_test

import (
	"strings"
	"testing"

	"autofixd/internal/frontend/terminal"
	"autofixd/internal/job"
	"autofixd/internal/run/progress"
)

func TestFollowShowsTheWorkAndNoPrompt(t *testing.T) {
	got := printed(terminal.Printer.Follow, false,
		progress.Event{Kind: progress.Prompt, Text: "You fix one bug."},
		progress.Event{Kind: progress.Usage, Text: "grok: 800 tokens in (600 cached), 9 out, $0.01", Usage: &job.Usage{InputTokens: 800, CachedTokens: 600}},
		progress.Event{Kind: progress.Usage, Text: "grok: nothing", Usage: &job.Usage{}},
		progress.Event{Kind: progress.Reasoning, Text: "The cart is empty."},
		progress.Event{Kind: progress.Command, Text: "cat cart.js"},
		progress.Event{Kind: progress.Output, Text: "total()\n[exit 0]"},
		progress.Event{Kind: progress.Read, Text: "cart.js"},
		progress.Event{Kind: progress.Edit, Text: "Edited cart.js.\n@@ -1 +1 @@\n-a\n+b\n"},
		progress.Event{Kind: progress.Diff, Text: "diff --git"},
		progress.Event{Kind: progress.Message, Text: "Fixed.\n"},
		progress.Event{Kind: progress.Message, Text: `{"verdict": "fixes_cause"}`},
		progress.Event{Kind: progress.Message, Text: "{} is now a cart."},
	)
	const want = `00:00:00   grok: 800 tokens in (600 cached), 9 out, $0.01; 75% from the cache
00:00:00   grok: nothing
00:00:00   The cart is empty.
00:00:00   $ cat cart.js
00:00:00   total()
           [exit 0]
00:00:00   Edited cart.js.
           @@ -1 +1 @@
           -a
           +b
00:00:00   Fixed.
00:00:00   {} is now a cart.
`
	if got != want {
		t.Errorf("printed\n%s", got)
	}
}

func TestFollowShortensOutput(t *testing.T) {
	got := printed(terminal.Printer.Follow, false, progress.Event{Kind: progress.Output, Text: strings.Repeat("é", 5000) + strings.Repeat("\nok", 98) + "\n[exit 1]"})
	if len(got) > 1500 || !strings.Contains(got, "é…\n") || !strings.Contains(got, "84 lines left out") || !strings.HasSuffix(got, "[exit 1]\n") {
		t.Errorf("printed\n%s", got)
	}
}

func TestDiffsAreColouredByWhatEachLineIs(t *testing.T) {
	const patch = "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n same\n--- old comment\n+new\ndiff --git a/g b/g\n--- a/g\n"
	for _, kind := range []progress.Kind{progress.Edit, progress.Diff} {
		got := printed(terminal.Printer.Full, true, progress.Event{Kind: kind, Text: "title\n" + patch})
		for _, want := range []string{"[1m--- a/f", "[1m+++ b/f", "[36m@@", "[0m same", "[31m--- old comment", "[32m+new", "[1m--- a/g"} {
			if !strings.Contains(got, "\x1b"+want) {
				t.Errorf("%q is not in %q", want, got)
			}
		}
	}
}

func TestAQuestionHidesNothing(t *testing.T) {
	long := strings.Repeat("x", 5000)
	event := progress.Event{Kind: progress.Question, Text: "a\u200bb\u00a0c\u3164d\ufe0f\u202eé\t\r\n" + strings.Repeat("\n", 300) + long + "; rm f"}
	for _, view := range []func(terminal.Printer, progress.Event){terminal.Printer.Full, terminal.Printer.Live, terminal.Printer.Follow} {
		got := printed(view, false, event)
		if !strings.Contains(got, `| a\u200bb\u00a0c\u3164d\ufe0f\u202eé\t\r`+"\n") || !strings.Contains(got, "| "+long+"; rm f\n") ||
			strings.Count(got, "|") != 302 || !strings.HasSuffix(got, "to line 302)\n") {
			t.Errorf("printed %.300q", got)
		}
	}
}
