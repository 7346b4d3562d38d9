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
	ours := regexp.MustCompile(`(?m)^(\S+ | +)\x1b\[\d+m(.*)\x1b\[[\d;]+m$`)
	acts := func(r rune) bool { return r != '\n' && (!unicode.IsPrint(r) || r == unicode.ReplacementChar) }
	for _, view := range []func(terminal.Printer, job.Event){terminal.Printer.Full, terminal.Printer.Live, terminal.Printer.Follow} {
		for _, kind := range append(kinds, job.EventRead, job.EventDiff, job.EventQuestion, job.EventDecision, hostile) {
			event := job.Event{Kind: kind, Project: hostile, Task: hostile, Text: hostile}
			plain, coloured := printed(view, false, event), printed(view, true, event)
			shown := plain != "" && kind != job.EventDecision
			if strings.ContainsFunc(plain, acts) || strings.Contains(plain, "\n00:") || strings.Contains(plain, `\x1b[2J`) != shown {
				t.Errorf("%q printed %q", kind, plain)
			}
			if (plain != "" && coloured == plain) || ours.ReplaceAllString(coloured, "$1$2") != plain {
				t.Errorf("%q printed %q in colour", kind, coloured)
			}
		}
	}
}

func printed(view func(terminal.Printer, job.Event), colour bool, events ...job.Event) string {
	var out strings.Builder
	for _, event := range events {
		view(terminal.Printer{Out: &out, Location: time.UTC, Colour: colour}, event)
	}
	return out.String()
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
02:00:00   edit
`
	if out.String() != want || terminal.IsTerminal(&out) {
		t.Errorf("printed\n%s", &out)
	}
}
