package terminal_test

import (
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"autofixd/internal/job"
	"autofixd/internal/terminal"
)

var kinds = []job.EventKind{
	job.EventStep, job.EventNote, job.EventWarning, job.EventPrompt, job.EventReasoning, job.EventMessage,
	job.EventCommand, job.EventOutput, job.EventEdit, job.EventUsage, job.EventSummary,
}

func TestOnlyOurColoursReachTheTerminalAndOnlyWhenAsked(t *testing.T) {
	const hostile = "\x1b[2J\x1b[31m\x1b]0;title\a\r\b\x9b\u009b\u202e\n00:00:00 forged"
	ours := regexp.MustCompile(`(?s)^(\S+ )\x1b\[\d+m(.*)\x1b\[[\d;]+m\n$`)
	acts := func(r rune) bool { return r != '\n' && (!unicode.IsPrint(r) || r == unicode.ReplacementChar) }
	for _, kind := range append(kinds, hostile) {
		var plain, coloured strings.Builder
		event := job.Event{Kind: kind, Project: hostile, Task: hostile, Text: hostile}
		terminal.Printer{Out: &plain, Location: time.UTC}.Full(event)
		terminal.Printer{Out: &coloured, Location: time.UTC, Colour: true}.Full(event)
		if got := plain.String(); strings.ContainsFunc(got, acts) || strings.Contains(got, "\n00:") || !strings.Contains(got, `\x1b[2J`) {
			t.Errorf("%q printed %q", kind, got)
		}
		if got := coloured.String(); !ours.MatchString(got) || ours.ReplaceAllString(got, "$1$2\n") != plain.String() {
			t.Errorf("%q printed %q in colour", kind, got)
		}
	}
}

func TestLiveShowsStepsAndALineForEachDeed(t *testing.T) {
	var out strings.Builder
	printer := terminal.Printer{Out: &out, Location: time.FixedZone("", 2*60*60)}
	for _, kind := range kinds {
		printer.Live(job.Event{Kind: kind, Project: "shop", Task: "SHOP-1", Text: string(kind) + "\nmore\n"})
	}
	const want = `02:00:00 shop SHOP-1: step
           more
02:00:00   note more
02:00:00   warning: warning
           more
02:00:00   $ command more
02:00:00   edit more
`
	if out.String() != want || terminal.IsTerminal(&out) {
		t.Errorf("printed\n%s", &out)
	}
}
