package redact

import (
	"regexp"
	"strings"
)

var (
	scheme = regexp.MustCompile(
		`^(?i:bearer|basic|token|digest|negotiate|ntlm|bot|api-?key|oauth|aws4-hmac-sha256)(?: +|$)`)
	cookie      = regexp.MustCompile(`([^\s=;]+)=([^;]*)`)
	opensCookie = regexp.MustCompile(`^[^\s=;]+=[^=]`)
	cookieTrait = regexp.MustCompile(`^(?i:path|domain|expires|max-age|samesite)$`)
	quotation   = regexp.MustCompile(`(?:^|\s)(?:\\*["']|“)([^\s"'”\\][^"'”\\]*)(?:\\*["']|”)`)
)

// parts narrows a named value to what must go. A scheme, cookies' names, the time
// of day and an error's own words stay.
func parts(text string, value span, meaning meaning) []span {
	if meaning == authorization {
		value.start += len(scheme.FindString(value.of(text)))
	}
	written := value.of(text)
	var spans []span
	switch {
	case tellsNothing(written, meaning):
	case meaning == cookies && opensCookie.MatchString(written):
		for _, match := range cookie.FindAllStringSubmatchIndex(written, -1) {
			if !cookieTrait.MatchString(written[match[2]:match[3]]) && !harmless(written[match[4]:match[5]]) {
				spans = append(spans, span{value.start + match[4], value.start + match[5]})
			}
		}
	case isMessage(written, meaning):
		for _, match := range quotation.FindAllStringSubmatchIndex(written, -1) {
			if !tellsNothing(written[match[2]:match[3]], meaning) {
				spans = append(spans, span{value.start + match[2], value.start + match[3]})
			}
		}
	default:
		if date, ok := dateAt(text[:value.end], value.start); ok && meaning == birth {
			value = date
		}
		spans = append(spans, value)
	}
	return spans
}

// openingQuote may follow Python's mark of bytes, or the length that PHP prints.
var openingQuote = regexp.MustCompile(`^(?:[bu]|\s*string\(\d+\) )?(\\*["'\x60])`)

// quoted reads a string that starts at start. One that was cut short ends with its line.
func quoted(text string, start int) (inside span, end int, ok bool) {
	match := openingQuote.FindStringSubmatch(ahead(text, start))
	if match == nil {
		return span{}, 0, false
	}
	quote := match[1]
	inside.start = start + len(match[0])
	for end = inside.start; end < len(text) && text[end] != '\n'; end++ {
		if strings.HasPrefix(text[end:], quote) && !isApostrophe(text, end) {
			return span{inside.start, end}, end + len(quote), true
		}
		if text[end] == '\\' && end+1 < len(text) {
			end++
		}
	}
	return span{inside.start, end}, end, true
}

// isApostrophe is true within O'Neil, which Java and databases print unescaped between quotes.
func isApostrophe(text string, i int) bool {
	return text[i] == '\'' && !startsWord(text, i) && !endsWord(text, i+1)
}

// opening is the start of a list, a map or an object, up to its bracket.
var opening = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`\s*(?:array\(\d+\) \{|object\([\w\\]+\)#\d+ \(\d+\) \{|(?:[\w\\]+::__set_state\()?array ?\(|int\()`, // PHP
	`(?:Array|[\w\\]+ Object)\s+\(`,
	`&?(?:(?:map\[\w+\]|\[\d*\]\*?)+(?:interface \{\}|[\w.]+)\{|map\[)`, // Go
	`(?:\[Object: null prototype\]|[A-Z]\w*(?:\(\d+\))?) \{`,            // JavaScript
	`&?(?:(?:\w+\.)*[A-Z][\w$]*(?:@[0-9a-f]+)?|datetime\.\w+)[({\[]`,
	`&?[{\[]|#?<`,
}, "|") + `)`)

// holdsData follows a bracket that opens data, and not an aside such as "[SMTP]" or "(415)".
var holdsData = regexp.MustCompile(
	`^\s*(?:[\[{(]\s*)*(?:[bu]?\\*["'\x60]|[\w.:]+(?:[:=(]| [\w@]+[:=])|\d+(?:,|\]\s*=>))`)

// keptBrackets are a template's placeholder, or what stands for a value that is not shown.
var keptBrackets = regexp.MustCompile(
	`^(?:\{+ ?[\w.]+ ?\}|` + leftOut + `|<[a-z/]|<[\w.]+ object )`)

// group returns the place after the bracket, if a list, a map or an object starts at start.
// Where the text may be anything, only one that plainly holds data counts.
func group(text string, start int, doubtful bool) (inside int, ok bool) {
	next := ahead(text, start)
	found := opening.FindString(next)
	if strings.HasPrefix(next, "(") {
		found, doubtful = "(", true
	}
	inside = start + len(found)
	if found == "" || keptBrackets.MatchString(next) {
		return 0, false
	}
	typed := found == "{" || len(found) > len("&{") && (strings.ContainsAny(found, ". \n") ||
		strings.HasPrefix(found, "Optional"))
	return inside, !doubtful || typed || holdsData.MatchString(ahead(text, inside))
}
