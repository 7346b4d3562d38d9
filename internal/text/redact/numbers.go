package redact

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	digitGroups = regexp.MustCompile(`\d{4}(?:[ +-]\d{4}){3}|\d{4}[ +-]\d{6}[ +-]\d{4,5}|\d{14,}`)
	cardNumber  = regexp.MustCompile(
		`^(?:(?:4\d|5[1-5]|2[2-7]|35|6\d)\d{14}|(?:4\d|62)\d{17}|3[47]\d{13}|3[068]\d{12})$`)
	// partOfNumber precedes the decimals of a number, or the middle of a UUID.
	partOfNumber = regexp.MustCompile(`(?:\d\.|[0-9a-f]{4}-)$`)
	separators   = strings.NewReplacer(" ", "", "+", "", "-", "")
)

func findCards(text string) []span {
	var spans []span
	for from := 0; ; {
		match := digitGroups.FindStringIndex(text[from:])
		if match == nil {
			return spans
		}
		start, end := from+match[0], from+match[1]
		digits := separators.Replace(text[start:end])
		from = end
		if cardNumber.MatchString(digits) && luhn([]rune(digits)) == 0 && startsWord(text, start) &&
			endsWord(text, end) &&
			!partOfNumber.MatchString(before(text, start)) {
			spans = append(spans, span{start, end})
		} else if len(digits) < end-start {
			from = start + 4 // the first group may be a year that stands before the card
		}
	}
}

// digitsOf lists the places of the digits.
func digitsOf(number []rune) []int {
	var places []int
	for i, r := range number {
		if r >= '0' && r <= '9' {
			places = append(places, i)
		}
	}
	return places
}

// luhn is 0 for a card's number whose check digit is right.
func luhn(number []rune) int {
	sum, places := 0, digitsOf(number)
	for i := range places {
		digit := int(number[places[len(places)-1-i]]-'0') << (i % 2)
		sum += digit/10 + digit%10
	}
	return sum % 10
}

// keepLuhn sets masked's check digit to be as right or as wrong as the original's.
func keepLuhn(original, masked []rune) {
	places := digitsOf(masked)
	check := &masked[places[len(places)-1]]
	*check = '0'
	*check += rune((luhn(original) - luhn(masked) + 10) % 10)
}

const ibanPattern = `[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?`

var iban = regexp.MustCompile(`\b` + ibanPattern + `\b`)

func findIBANs(text string) []span {
	const shortest = 15
	var spans []span
	for _, match := range iban.FindAllStringIndex(text, -1) {
		if match[1]-match[0] >= shortest && mod97([]rune(text[match[0]:match[1]])) == 1 {
			spans = append(spans, span{match[0], match[1]})
		}
	}
	return spans
}

// mod97 is 1 for an IBAN whose check digits are right.
func mod97(account []rune) int {
	rest := 0
	for i := range account {
		switch r := account[(i+4)%len(account)]; {
		case unicode.IsDigit(r):
			rest = (rest*10 + int(r-'0')) % 97
		case unicode.IsLetter(r):
			rest = (rest*100 + int(r-'A') + 10) % 97
		}
	}
	return rest
}

func keepMod97(original, masked []rune) {
	masked[2], masked[3] = '0', '2'
	check := 2 + (mod97(original)-mod97(masked)+97)%97
	masked[2], masked[3] = '0'+rune(check/10), '0'+rune(check%10)
}

var (
	// phoneNumber is an international number, or a North American one in its usual punctuation.
	phoneNumber = regexp.MustCompile(`\+[1-9](?:\d{9,}|\d*(?:(?:[ \x{a0}.-]|[ -]?\(\d+\)[ -]?|\) ?)\d+){0,6})|` +
		`(?:\([2-9]\d\d\) ?|[2-9]\d\d-)[2-9]\d\d-\d{4}`)
	// notPhone is a signed amount or coordinate, a time zone before a year, a timestamp or a date.
	notPhone = regexp.MustCompile(
		`^\+(?:1\d[03]0 |(?:\d{1,9}|\d+\.\d+|\d{1,3}(?:\.\d{3})+|1\d{9}|1\d{12}|\d{4}-\d\d-\d\d)$)`)
	dateAfter = regexp.MustCompile(` \d{4}-\d\d-\d\d`)
)

func findPhones(text string) []span {
	const fewest, most = 8, 15
	var spans []span
	for _, match := range phoneNumber.FindAllStringIndex(text, -1) {
		start, number := match[0], text[match[0]:match[1]]
		if date := dateAfter.FindStringIndex(number); date != nil && countDigits(number[:date[0]]) >= fewest {
			number = number[:date[0]]
		}
		for countDigits(number) > most && strings.Contains(number, " ") {
			number = number[:strings.LastIndex(number, " ")]
		}
		digits, end := countDigits(number), start+len(number)
		if digits >= fewest && digits <= most && !notPhone.MatchString(number) && startsWord(text, start) &&
			endsWord(text, end) && (number[0] == '+' || !strings.HasSuffix(text[:start], "-")) {
			spans = append(spans, span{start, end})
		}
	}
	return spans
}
