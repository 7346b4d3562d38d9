package terminal_test

import (
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	"autofixd/internal/frontend/terminal"
	"autofixd/internal/run/progress"
)

var kinds = []progress.Kind{
	progress.Step, progress.Info, progress.Warning, progress.Prompt, progress.Reasoning, progress.Message,
	progress.Command, progress.Output, progress.Edit, progress.Usage, progress.Summary,
}

func TestOnlyOurColoursReachTheTerminalAndOnlyWhenAsked(t *testing.T) {
	const hostile = "\x1b[2J\x1b[31m\x1b]0;title\a\r\b\x9b\u009b\u202e\n00:00:00 forged"
	ours := regexp.MustCompile(`(?m)^(\S+ | +)\x1b\[\d+m(.*)\x1b\[[\d;]+m$`)
	acts := func(r rune) bool { return r != '\n' && (!unicode.IsPrint(r) || r == unicode.ReplacementChar) }
	for _, view := range []func(terminal.Printer, progress.Event){terminal.Printer.Full, terminal.Printer.Live, terminal.Printer.Follow} {
		for _, kind := range append(kinds, progress.Read, progress.Diff, progress.Question, progress.Answer, hostile) {
			event := progress.Event{Kind: kind, Project: hostile, Task: hostile, Text: hostile}
			plain, coloured := printed(view, false, event), printed(view, true, event)
			shown := plain != "" && kind != progress.Answer
			if strings.ContainsFunc(plain, acts) || strings.Contains(plain, "\n00:") || strings.Contains(plain, `\x1b[2J`) != shown {
				t.Errorf("%q printed %q", kind, plain)
			}
			if (plain != "" && coloured == plain) || ours.ReplaceAllString(coloured, "$1$2") != plain {
				t.Errorf("%q printed %q in colour", kind, coloured)
			}
		}
	}
}

func printed(view func(terminal.Printer, progress.Event), colour bool, events ...progress.Event) string {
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
		printer.Live(progress.Event{Kind: kind, Project: "shop", Task: "SHOP-1", Text: string(kind) + "\nmore\n"})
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
