package redact

import (
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// character is a rune and how it was written: plainly, or escaped as in a URL or JSON.
type character struct {
	r       rune
	written string
}

// The first form is an address's "@" or "+" that was encoded twice.
var escape = regexp.MustCompile(
	`^(?:%25(?:40|2[Bb])|%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f])+|\\u[0-9A-Fa-f]{4}|` +
		`\\[\\bfnrt])`)

func split(value string) []character {
	var characters []character
	for value != "" {
		r, size := utf8.DecodeRuneInString(value)
		if r == '%' || r == '\\' {
			if written := escape.FindString(after(value, 0)); written != "" {
				r, size = unescape(written), len(written)
			}
		}
		characters = append(characters, character{r, value[:size]})
		value = value[size:]
	}
	return characters
}

// unescape gives utf8.RuneError, which is no letter and so is kept, for a broken escape.
func unescape(written string) rune {
	text, _ := url.PathUnescape(written)
	if written[0] == '\\' {
		text, _ = strconv.Unquote(`"` + written + `"`)
	}
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

// spell writes r in the way that c was written.
func (c character) spell(r rune) string {
	switch {
	case r == c.r:
		return c.written
	case c.written[0] == '\\':
		return fmt.Sprintf(`\u%04x`, r)
	case c.written[0] == '%':
		return "%" + strings.ReplaceAll(fmt.Sprintf("% X", string(r)), " ", "%")
	}
	return string(r)
}
