package redact

import (
	"fmt"
	"regexp"
	"strconv"
)

const (
	monthName = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?`
	dateBreak = `(?:[-/.]|%2[Ff]|, ?)`
	fullYear  = `(?:19\d\d|20\d\d|000[01]|9999)`
	// datePattern's groups are its numbers, each named for what it is. A day and a month may change places.
	datePattern = `(?P<year>` + fullYear + `)` + dateBreak + `(?:(?P<part>\d\d?)|` +
		`(?:time\.)?` + monthName + `)` + dateBreak +
		`(?P<part>\d\d?)(?: \(\((?P<julian>\d{7}))?|` +
		`(?P<part>[0-3]?\d)` + dateBreak + `(?P<part>[0-3]?\d)` + dateBreak + `(?P<year>` + fullYear + `|\d\d\b)|` +
		`(?P<part>\d\d?)(?:\.|st|nd|rd|th)?[ -]` + monthName + `,?[ -](?P<year>` + fullYear + `)|` +
		monthName + `  ?(?P<part>\d\d?)(?:st|nd|rd|th)?,? (?:[\d:]{8} [\w+:]+ )?(?P<year>` + fullYear + `)|` +
		`(?P<year>` + fullYear + `)(?P<part>0[1-9]|1[0-2])(?P<part>[0-3]\d)\b`
)

var (
	// opensDate passes over a weekday, or Ruby's "Date:".
	opensDate = regexp.MustCompile(`^(?:[A-Z][a-z]+[,:]? )??(` + datePattern + `)`)
	wholeDate = regexp.MustCompile(`^\s*(?:` + datePattern + `)\s*$`)
)

func dateAt(text string, start int) (span, bool) {
	match := opensDate.FindStringSubmatchIndex(ahead(text, start))
	if match == nil {
		return span{}, false
	}
	return span{start + match[2], start + match[3]}, true
}

// maskDate gives another date in the same notation, valid if this one is. The last
// days of a month keep their day and month, since bugs gather there.
func maskDate(date string) (string, bool) {
	match := wholeDate.FindStringSubmatchIndex(date)
	if match == nil {
		return "", false
	}
	type number struct {
		span
		kind  string
		value int
	}
	var numbers []number
	last := 0 // the highest of day and month
	for i, kind := range wholeDate.SubexpNames() {
		if kind == "" || match[2*i] < 0 {
			continue
		}
		at := span{match[2*i], match[2*i+1]}
		value, _ := strconv.Atoi(at.of(date))
		numbers = append(numbers, number{at, kind, value})
		if kind == "part" {
			last = max(last, value)
		}
		if kind == "year" && len(at.of(date)) == 4 && (value <= 1 || value == 9999) {
			return date, true // a zero value, or "never"
		}
	}
	masked := []byte(date)
	for _, n := range numbers {
		switch {
		case n.kind == "year":
			n.value = standInYear(n.value, last == 29)
		case n.kind == "julian":
			n.value = 1111111
		case last < 29:
			n.value = standInPart(n.value)
		}
		digits := fmt.Sprintf("%07d", n.value)
		copy(masked[n.start:], digits[len(digits)-(n.end-n.start):])
	}
	return string(masked), true
}

// standInYear keeps a year before 1970, where timestamps are negative, and a leap year where that matters.
func standInYear(year int, keepLeap bool) int {
	standIn := 1977
	if year >= 1900 && year < 1970 {
		standIn = 1957
	}
	if keepLeap && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		standIn--
	}
	return standIn
}

// standInPart keeps the count of digits, and whether the number could be a month. A stand-in is its own stand-in.
func standInPart(n int) int {
	switch {
	case n == 0:
		return 0
	case n < 10:
		return 6 + n%2
	case n <= 12:
		return 11
	}
	return 21 + n%3
}
