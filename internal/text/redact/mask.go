package redact

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mask keeps a value's shape and loses its content: "Zoë+Shop@mail.de" becomes
// something like "Xxé+Xxxx@xxkq.de". It depends on the value alone, so equal values
// stay equal wherever they stand, and a mask is its own mask.
func mask(value string) string {
	characters := split(value)
	plain := make([]rune, len(characters))
	for i, c := range characters {
		plain[i] = c.r
	}
	var result strings.Builder
	for i, r := range maskPlain(plain) {
		result.WriteString(characters[i].spell(r))
	}
	return result.String()
}

// form is a kind of value that is valid only with some of its characters: the pattern's groups, which stay.
type form struct {
	pattern *regexp.Regexp
	digit   rune
	// check mends the check digits.
	check func(original, masked []rune)
}

const phoneBreak = `[ \x{a0}()./-]*`

// The first form that matches counts. Numbers are filled with sevens: few phone numbers go on with a one.
var forms = []form{
	{regexp.MustCompile(`^[^@]+@[^@\s]+(\.[A-Za-z]{2,3})\s*$`), '1', nil},                 // an e-mail address
	{regexp.MustCompile(`^\w{8}-\w{4}-(\d)\w{3}-([89abAB])\w{3}-\w{12}$`), '1', nil},      // a UUID's version
	{regexp.MustCompile(`^\d{1,3}(?:\.\d{1,3}){3}$`), '1', nil},                           // an IP address
	{regexp.MustCompile(`^([A-Z]{2}\d\d)(?: ?[A-Z\d]){11,30}\s*$`), '7', keepMod97},       // an IBAN
	{regexp.MustCompile(`^\s*([2-6]\d)(?:[ +-]?\d){10,16}[ +-]?(\d)\s*$`), '7', keepLuhn}, // a card's brand
	// A phone number's country and network or area, as far as that leaves six digits to hide.
	{regexp.MustCompile(`^\s*((?:\+|00)(?:\d` + phoneBreak + `){1,5})(?:\d` + phoneBreak + `){6,12}$`), '7', nil},
	{regexp.MustCompile(`^\s*(\(?(?:\d` + phoneBreak + `){3})(?:\d` + phoneBreak + `){7,8}$`), '7', nil},
	{regexp.MustCompile(`^(0)?`), '1', nil}, // anything else, which may lose a leading zero as a number
}

// maskPlain takes up to two characters at the end from a hash, so that a reader can
// tell values apart. That is ten bits at most, far too few to find the value again.
// Case and punctuation do not reach the hash, since two spellings of one value are a common bug.
func maskPlain(value []rune) []rune {
	text := string(value)
	if date, ok := maskDate(text); ok {
		return []rune(date)
	}
	form, stays := formOf(text)
	letters := "xabcdefghijklmnopqrstuvwyz"
	if hexadecimal.MatchString(text) {
		letters = "fabcde"
	}
	masked := slices.Clone(value)
	var carriers []int // the characters that can carry the hash
	var folded []byte
	for i, r := range value {
		if isLetterOrDigit(r) {
			folded = utf8.AppendRune(folded, unicode.ToLower(r))
		}
		if stays[i] {
			continue
		}
		masked[i] = standIn(r, letters, 0)
		if r >= '0' && r <= '9' {
			masked[i] = form.digit
		}
		if r < utf8.RuneSelf && isLetterOrDigit(r) {
			carriers = append(carriers, i)
		}
	}
	hashed := carriers[len(carriers)-min(len(carriers)/4, 2):]
	for _, i := range hashed {
		masked[i] = value[i]
	}
	if sameFiller.Replace(string(masked)) == sameFiller.Replace(text) {
		return value
	}
	sum := sha256.Sum256(folded)
	for n, i := range hashed {
		masked[i] = standIn(value[i], letters, int(sum[n]))
	}
	if form.check != nil {
		form.check(value, masked)
	}
	return masked
}

// sameFiller lets a mask be recognised although its hash made it look hexadecimal, or no longer so.
var sameFiller = strings.NewReplacer("f", "x", "F", "X")

// formOf also says which of the value's runes stay.
func formOf(value string) (form, []bool) {
	var found form
	var match []int
	for _, found = range forms {
		match = found.pattern.FindStringSubmatchIndex(value)
		if match != nil {
			break
		}
	}
	var stays []bool
	for at := range value {
		inGroup := false
		for i := 2; i < len(match); i += 2 {
			inGroup = inGroup || (at >= match[i] && at < match[i+1])
		}
		stays = append(stays, inGroup)
	}
	return found, stays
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
