package redact

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mask keeps a value's shape and loses its content: "Zoë+Shop@mail.de" becomes
// something like "Xxé+Xxxx@xxxx.kq". Up to two characters at the end come from a
// hash, so that a reader can tell values apart. That is ten bits at most, far
// too few to find the value again. Case does not reach the hash, since two
// spellings of one address are a common bug.
func mask(value string) string {
	characters := split(value)
	var plain []int // the characters that can carry the hash
	var folded []byte
	for i, c := range characters {
		folded = utf8.AppendRune(folded, unicode.ToLower(c.r))
		if c.r < utf8.RuneSelf && isLetterOrDigit(c.r) {
			plain = append(plain, i)
		}
	}
	hashed := plain[len(plain)-min(len(plain)/4, 2):]
	sum := sha256.Sum256(folded)
	letters := "xabcdefghijklmnopqrstuvwyz"
	if hexadecimal.MatchString(value) {
		letters = "fabcde"
	}
	var result strings.Builder
	masked := true
	for i, c := range characters {
		if len(hashed) > 0 && hashed[0] == i {
			result.WriteString(c.spell(standIn(c.r, letters, int(sum[len(hashed)]))))
			hashed = hashed[1:]
			continue
		}
		masked = masked && (c.r == standIn(c.r, "x", 0) || c.r == standIn(c.r, "f", 0))
		result.WriteString(c.spell(standIn(c.r, letters, 0)))
	}
	if masked {
		return value
	}
	return result.String()
}

// hexadecimal values stay so, which keeps a UUID or an IPv6 address valid.
var hexadecimal = regexp.MustCompile(`^[a-fA-F:-]*\d[0-9a-fA-F:-]*$`)

// standIn picks a character of r's class and, where there is one, of its width in UTF-8.
func standIn(r rune, letters string, pick int) rune {
	switch wide := utf8.RuneLen(r) - 2; {
	case r >= '0' && r <= '9':
		return '1' + rune(pick%9) // a leading zero would spoil a number or an address
	case r >= 'a' && r <= 'z':
		return rune(letters[pick%len(letters)])
	case r >= 'A' && r <= 'Z':
		return unicode.ToUpper(rune(letters[pick%len(letters)]))
	case unicode.IsUpper(r):
		return []rune("ÉẊ𝐗")[wide]
	case unicode.IsLower(r):
		return []rune("éẋ𝐱")[wide]
	case unicode.IsLetter(r):
		return []rune("ǂ文𠀀")[wide]
	case unicode.IsDigit(r):
		return []rune("١１𝟏")[wide]
	case unicode.IsMark(r):
		return []rune("\u0301\u20d7\U0001d167")[wide]
	}
	return r
}

// character is a rune and how it was written: plainly, or escaped as in a URL or JSON.
type character struct {
	r       rune
	written string
}

// The first form is an address's "@" or "+" that was encoded twice.
var escape = regexp.MustCompile(
	`^(?:%25(?:40|2[Bb])|%[0-7][0-9A-Fa-f]|%[C-Fc-f][0-9A-Fa-f](?:%[89ABab][0-9A-Fa-f])+|\\u[0-9A-Fa-f]{4}|\\[\\bfnrt])`)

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
