package chat

import (
	"slices"
	"strings"
	"unicode/utf16"

	"autofixd/internal/text/escape"
	"autofixd/internal/text/phrase"
	"autofixd/internal/text/richtext"
)

const (
	ellipsis = "…"
	// shortestSpan is the length in characters below which spans are left out, not cut.
	shortestSpan = 40
)

// size counts UTF-16 units, which is never less than either service counts.
func size(text string) int {
	units := 0
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// fitLine cuts the longest spans, and then leaves out the last ones, until the
// line fits. Text is cut before it is escaped, so no markup is left open.
func fitLine(markup escape.Chat, spans []richtext.Span, limit int) string {
	spans = slices.Clone(spans)
	for width := limit; width >= shortestSpan; width = width * 7 / 8 {
		for i, span := range spans {
			if runes := []rune(span.Text); len(runes) > width && span.Text != span.URL {
				spans[i].Text = string(runes[:width-1]) + ellipsis
			}
		}
		if line := markup.Line(spans); size(line) <= limit {
			return line
		}
	}
	for {
		spans = spans[:len(spans)*7/8]
		if line := markup.Line(spans) + ellipsis; size(line) <= limit || len(spans) == 0 {
			return line
		}
	}
}

// fitBody returns the lines and the log of message within limit. The log gives
// way first, down to a quarter of the room.
func fitBody(markup escape.Chat, message richtext.Message, limit int) string {
	if strings.TrimSpace(message.Log) == "" {
		return fitLines(markup, message.Lines, limit)
	}
	lines := fitLines(markup, message.Lines, limit-size(fitLog(markup, message.Log, limit/4))-1)
	return strings.TrimPrefix(lines+"\n"+fitLog(markup, message.Log, limit-size(lines)-1), "\n")
}

func fitLog(markup escape.Chat, log string, limit int) string {
	runes := []rune(strings.TrimRight(log, "\r\n"))
	for keep := min(len(runes), limit); ; keep = keep * 15 / 16 {
		tail := string(runes[len(runes)-keep:])
		if keep < len(runes) {
			tail = ellipsis + tail
		}
		if block := markup.Block(tail); size(block) <= limit || keep == 0 {
			return block
		}
	}
}

func fitLines(markup escape.Chat, lines []richtext.Line, limit int) string {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = fitLine(markup, line.Spans, limit)
	}
	if whole := strings.Join(texts, "\n"); size(whole) <= limit {
		return whole
	}
	// One huge line must not push out all the others.
	total := -1
	for i, line := range lines {
		texts[i] = fitLine(markup, line.Spans, limit/3)
		total += size(texts[i]) + 1
	}
	gone := map[int]bool{}
	missed, note := 0, ""
	for _, i := range leavingOrder(lines) {
		if total+size(note) <= limit {
			break
		}
		gone[i] = true
		total -= size(texts[i]) + 1
		if texts[i] != "" {
			missed++
			note = ellipsis + " " + phrase.Count(missed, "line") + " left out\n"
		}
	}
	var out strings.Builder
	for i, text := range texts[:len(texts)-1] {
		if !gone[i] {
			out.WriteString(text + "\n")
		}
	}
	return out.String() + note + texts[len(texts)-1]
}

// leavingOrder lists every line but the last: details, then the rest, each from the end.
func leavingOrder(lines []richtext.Line) []int {
	var details, others []int
	for i := len(lines) - 2; i >= 0; i-- {
		if lines[i].Detail {
			details = append(details, i)
		} else {
			others = append(others, i)
		}
	}
	return append(details, others...)
}
