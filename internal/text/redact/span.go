package redact

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// span is a range of bytes to hide.
type span struct{ start, end int }

func (s span) of(text string) string { return text[s.start:s.end] }

// holding moves spans that were found in s's own text to their places in the whole.
func (s span) holding(inner []span) []span {
	return mapped(inner, func(found span) span { return span{s.start + found.start, s.start + found.end} })
}

// replace rewrites each span of text, taking spans that overlap as one.
func replace(text string, spans []span, rewrite func(string) string) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var result strings.Builder
	done := 0
	for i := 0; i < len(spans); {
		start, end := spans[i].start, spans[i].end
		for i++; i < len(spans) && spans[i].start < end; i++ {
			end = max(end, spans[i].end)
		}
		result.WriteString(text[done:start])
		result.WriteString(rewrite(text[start:end]))
		done = end
	}
	result.WriteString(text[done:])
	return result.String()
}

// occurrences finds each place where a part that is not empty stands in text.
func occurrences(text, part string) []span {
	var spans []span
	for from := 0; ; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return spans
		}
		spans = append(spans, span{from + i, from + i + len(part)})
		from += i + len(part)
	}
}

// before and after give a rule its context, little enough to keep the time linear.
const contextSize = 32

func before(text string, i int) string { return text[max(i-contextSize, 0):i] }
func after(text string, i int) string  { return text[i:min(i+contextSize, len(text))] }

// ahead is after for rules that must see past a type's name or an indent.
func ahead(text string, i int) string { return text[i:min(i+3*contextSize, len(text))] }

func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// joinsWord is false for scripts that put no space between words.
func joinsWord(r rune) bool { return unicode.IsDigit(r) || unicode.IsLower(r) || unicode.IsUpper(r) }

var endsInEscape = regexp.MustCompile(`(?:%[0-9A-Fa-f]{2}|\\[nrt]|\\u[0-9A-Fa-f]{4}|\x1b\[[\d;]*m)$`)

func startsWord(text string, i int) bool {
	last, _ := utf8.DecodeLastRuneInString(text[:i])
	return !joinsWord(last) || endsInEscape.MatchString(before(text, i))
}

func endsWord(text string, i int) bool {
	next, _ := utf8.DecodeRuneInString(text[i:])
	return !joinsWord(next)
}
