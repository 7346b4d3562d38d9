package redact

import (
	"regexp"
	"strings"
)

var (
	scheme = regexp.MustCompile(
		`^(?i:bearer|basic|token|digest|negotiate|ntlm|bot|api-?key|oauth|aws4-hmac-sha256)(?: +|$)`)
	exampleAddress = regexp.MustCompile(`(?i)^[^\s@]+@(?:\S+\.)?example\.(?:com|org|net)$`)
	cookie         = regexp.MustCompile(`([^\s=;]+)=([^;]*)`)
	cookieTrait    = regexp.MustCompile(`^(?i:path|domain|expires|max-age|samesite)$`)
)

// parts narrows a named value to what must go: a scheme and cookies' names stay.
func parts(text string, value span, meaning meaning) []span {
	if meaning == authorization {
		value.start += len(scheme.FindString(text[value.start:value.end]))
	}
	written := text[value.start:value.end]
	if harmless(written) || exampleAddress.MatchString(written) {
		return nil
	}
	if meaning != cookies || !strings.Contains(strings.TrimRight(written, "="), "=") {
		return []span{value}
	}
	var spans []span
	for _, match := range cookie.FindAllStringSubmatchIndex(written, -1) {
		if !cookieTrait.MatchString(written[match[2]:match[3]]) && !harmless(written[match[4]:match[5]]) {
			spans = append(spans, span{value.start + match[4], value.start + match[5]})
		}
	}
	return spans
}

var openingQuote = regexp.MustCompile(`^[bu]?(\\*["'])`)

// quoted reads a string that starts at start. One that was cut short ends with its line.
func quoted(text string, start int) (inside span, end int, ok bool) {
	match := openingQuote.FindStringSubmatch(after(text, start))
	if match == nil {
		return span{}, 0, false
	}
	quote := match[1]
	inside.start = start + len(match[0])
	for end = inside.start; end < len(text) && text[end] != '\n'; end++ {
		if strings.HasPrefix(text[end:], quote) {
			return span{inside.start, end}, end + len(quote), true
		}
		if text[end] == '\\' && end+1 < len(text) {
			end++
		}
	}
	return span{inside.start, end}, end, true
}

var (
	groupOpening = regexp.MustCompile(`^[\[{]\s*(?:[\[{]\s*)*(?:[bu]?\\*["']|\d|\w+:)`)
	endsKey      = regexp.MustCompile(`^\s*(?::|=>)`)
	word         = regexp.MustCompile(`^[\pL\pN_.@+-]+`)
)

// opensGroup reports whether text starts with a list or map that holds data.
func opensGroup(text string) bool { return groupOpening.MatchString(after(text, 0)) }

// group reads the list or map at start, and returns its values but not its keys.
func group(text string, start int) (values []span, end int) {
	depth := 0
	for end = start; end < len(text); {
		inside, next, ok := quoted(text, end)
		if !ok {
			next = end + len(word.FindString(text[end:]))
			inside = span{end, next}
		}
		if next > end {
			if !endsKey.MatchString(after(text, next)) {
				values = append(values, parts(text, inside, secret)...)
			}
			end = next
			continue
		}
		switch text[end] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '\\':
			end++
		}
		if end++; depth == 0 {
			break
		}
	}
	return values, min(end, len(text))
}
