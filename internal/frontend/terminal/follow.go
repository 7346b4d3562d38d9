package terminal

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"autofixd/internal/run/progress"
)

// The lines that Follow shows of one event, and the characters of each.
const (
	outputLines  = 16
	commandLines = 30
	editLines    = 200
	followWidth  = 400
)

// Follow shows a fix as it happens: what the model thinks, says, runs and edits,
// and what each turn costs.
func (p Printer) Follow(event progress.Event) {
	switch event.Kind {
	case progress.Prompt, progress.Read, progress.Diff, progress.Summary:
	case progress.Reasoning:
		p.write(event, lines(thought, "  "+event.Text))
	case progress.Message:
		// An answer under a schema, such as the review's, is put into words by the note after it.
		if !json.Valid([]byte(event.Text)) {
			p.write(event, lines(plain, "  "+event.Text))
		}
	case progress.Output:
		p.write(event, shorten(lines(faint, "  "+event.Text), outputLines))
	case progress.Command:
		p.write(event, shorten(render(event), commandLines))
	case progress.Edit:
		p.write(event, shorten(render(event), editLines))
	case progress.Usage:
		text := event.Text
		if usage := event.Usage; usage != nil && usage.InputTokens > 0 {
			text += fmt.Sprintf("; %d%% from the cache", 100*usage.CachedTokens/usage.InputTokens)
		}
		p.write(event, lines(cost, "  "+text))
	default:
		p.Full(event)
	}
}

// shorten keeps the start and the end: a command says how it went last.
func shorten(all []line, most int) []line {
	if left := len(all) - most; left > 1 {
		all = slices.Concat(all[:most/2], lines(faint, fmt.Sprintf("[... %d lines left out ...]", left)),
			all[len(all)-most/2:])
	}
	for i, each := range all {
		if text := []rune(each.text); len(text) > followWidth {
			all[i].text = strings.TrimRight(string(text[:followWidth]), " ") + "…"
		}
	}
	return all
}
