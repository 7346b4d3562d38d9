package escape

import (
	"regexp"
	"strings"

	"autofixd/internal/text/clip"
)

// Limits, in bytes of the text before it is escaped.
const (
	lineLimit  = 4 << 10
	blockLimit = 32 << 10
)

// backtickLimit keeps our delimiters short: Markdown parsers stop counting at
// 80 backticks for a span and at 255 for a fence.
const backtickLimit = 32

var (
	backticks = regexp.MustCompile("`+")
	lineBreak = regexp.MustCompile(`\s*\n\s*`)
	address   = regexp.MustCompile(`(?i)(?:[a-z][a-z0-9+.-]*://|www\.)(?:\S*[^\s.,:;!?)'"])?`)
	// The first form is matched only to be kept: snake_case is not emphasis.
	punctuation = regexp.MustCompile("[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+|&#?[A-Za-z0-9]+;|!$|[\\\\`*_~$|<\\[\\]]")
	blockStart  = regexp.MustCompile(`^(?:[#>+=:/^-]|\d+[.)](?:\s|$))`)
	unsafeInURL = regexp.MustCompile(`[^A-Za-z0-9/:?#@&=+,.%_~!*-]`)
)

// Line returns text as one line of Markdown that keeps its code spans and is
// safe in a paragraph, a list item or a table cell.
func Line(text string) string {
	return defuse(inline(strings.TrimSpace(oneLine(text)), cellSpan))
}

// Code returns text as a code span, safe in a table cell. No text gives no span.
func Code(text string) string { return defuse(cellSpan(oneLine(text))) }

// Link returns a link to an http or https address. Any other address is shown
// beside the label, as is one whose label poses as a different address.
func Link(label, target string) string {
	text := Line(label)
	switch {
	case target == "":
		return text
	case !isWebAddress(target) || len(target) > lineLimit:
		return strings.TrimSpace(text + " (" + Code(target) + ")")
	case text == "" || label == target:
		return link(Code(target), target)
	case address.MatchString(label):
		return text + " (" + link(Code(target), target) + ")"
	}
	return link(text, target)
}

func link(label, target string) string {
	target = unsafeInURL.ReplaceAllStringFunc(target, percentEncoded)
	// Our own bracket could complete a [skip ci].
	return defuse("["+label) + "](" + target + ")"
}

// clean makes text short, visible and valid.
func clean(text string, limit int) string {
	run := strings.Repeat("`", backtickLimit)
	if len(text) > limit {
		text = clip.Middle(text, limit)
	}
	return strings.ReplaceAll(Terminal(text), run, run+gap)
}

func oneLine(text string) string {
	return lineBreak.ReplaceAllString(strings.Trim(clean(text, lineLimit), "\n"), " ")
}

// inline rewrites one line. Its code spans, and its addresses, go through code:
// there an address can be read and copied, but neither links nor refers.
func inline(line string, code func(string) string) string {
	var out strings.Builder
	add := func(markdown string) {
		if strings.HasPrefix(markdown, "`") && strings.HasSuffix(out.String(), "`") {
			out.WriteString(gap)
		}
		out.WriteString(markdown)
	}
	for line != "" {
		text, content, rest := cutSpan(line)
		done := 0
		for _, at := range address.FindAllStringIndex(text, -1) {
			add(literal(text[done:at[0]]))
			add(code(text[at[0]:at[1]]))
			done = at[1]
		}
		add(literal(text[done:]))
		add(code(content))
		line = rest
	}
	return escapeStart(out.String())
}

// cutSpan cuts line around its first code span, if it has one.
func cutSpan(line string) (before, content, after string) {
	for from := 0; ; {
		start, end := nextRun(line, from)
		if start == end {
			return line, "", ""
		}
		for next, last := nextRun(line, end); next != last; next, last = nextRun(line, last) {
			if last-next == end-start {
				content = line[end:next]
				if padded(content) {
					content = content[1 : len(content)-1]
				}
				return line[:start], content, line[last:]
			}
		}
		from = end
	}
}

// nextRun finds the next run of backticks; start equals end when there is none.
func nextRun(line string, from int) (start, end int) {
	offset := strings.IndexByte(line[from:], '`')
	if offset < 0 {
		return 0, 0
	}
	return from + offset, len(line) - len(strings.TrimLeft(line[from+offset:], "`"))
}

// padded reports whether Markdown takes a space off each end of a span's content.
func padded(content string) bool {
	return strings.HasPrefix(content, " ") && strings.HasSuffix(content, " ") && strings.Trim(content, " ") != ""
}

func literal(text string) string {
	return punctuation.ReplaceAllStringFunc(unlink(text), func(match string) string {
		switch {
		case match == "<":
			return "&lt;"
		case match[0] == '&':
			return "&amp;" + match[1:]
		case len(match) > 1:
			return match
		}
		return `\` + match
	})
}

// escapeStart keeps a line from opening a heading, quote, list or quick action.
func escapeStart(line string) string {
	if !blockStart.MatchString(line) {
		return line
	}
	digits := len(line) - len(strings.TrimLeft(line, "0123456789"))
	return line[:digits] + `\` + line[digits:]
}

func span(content string) string {
	if content == "" {
		return ""
	}
	if padded(content) || strings.HasPrefix(content, "`") || strings.HasSuffix(content, "`") {
		content = " " + content + " "
	}
	delimiter := strings.Repeat("`", longestRun(content)+1)
	return delimiter + content + delimiter
}

// cellSpan leaves pipes outside the code. Inside it a bare pipe would end a table
// cell, and an escaped one would show its backslash everywhere but in a table.
func cellSpan(content string) string {
	parts := strings.Split(content, "|")
	for i, part := range parts {
		parts[i] = span(part)
	}
	return strings.Join(parts, `\|`)
}

func longestRun(text string) int {
	longest := 0
	for _, run := range backticks.FindAllString(text, -1) {
		longest = max(longest, len(run))
	}
	return longest
}
