package redact

import (
	"regexp"
	"strings"
)

// rows hold values with no names at all: a database's, or a query's.
var rows = []*regexp.Regexp{
	regexp.MustCompile(`Failing row contains \((.*)`),
	regexp.MustCompile(`duplicate key value is \((.*?)(?m:\)\.|$)`),
	regexp.MustCompile(`\[parameters: [\[(](.*)`),
	regexp.MustCompile(`\) (?:VALUES|values) ?\(((?:[^()\n]|\), ?\()*)`),
}

var (
	// tuple is Python's, or a struct as Go's %v prints it.
	tuple = regexp.MustCompile(`^(?:\{[^{}\n"=]*\}|\([^()\n=,]*,[^()\n=]*\))`)
	// displayName stands before an address in a mail's header.
	displayName = regexp.MustCompile(`(\p{Lu}[\pL'.-]*(?: \p{Lu}[\pL'.-]*){0,2})\\*"? <$`)
	// inRow is a moment, which stays, or a date, a name, a phone number or a hash.
	inRow = regexp.MustCompile(`\d{4}-\d\d-\d\d[ T]\d\d:[\d:.+]*|\w+[:(]|(\d{4}-\d\d-\d\d|` +
		`(?:\p{Lu}'|\p{Lu}\p{Ll}|\p{Lo})[\pL\pM'’-]*(?: \p{Lu}[\pL\pM'’-]*)*|` +
		`\b0\d(?:[ -]?\d){6,}|\w*\$\w+\$[\w$./+=]{20,})`)
)

func findRows(text string) []span {
	var spans []span
	for _, row := range rows {
		for _, match := range row.FindAllStringSubmatchIndex(text, -1) {
			spans = append(spans, findInRow(text, span{match[2], match[3]})...)
		}
	}
	return spans
}

// findContacts finds e-mail addresses and phone numbers, and the names beside them.
func findContacts(text string) []span {
	contacts := append(findEmails(text), findPhones(text)...)
	spans := contacts
	for _, contact := range contacts {
		from := max(contact.start-longestMessage/2, 0)
		lead := text[from:contact.start]
		if strings.HasSuffix(lead, "<") {
			if match := displayName.FindStringSubmatchIndex(lead); match != nil {
				spans = append(spans, parts(text, span{from + match[2], from + match[3]}, personal)...)
			}
		}
		bracket := strings.LastIndexAny(lead, "{(")
		if bracket < 0 {
			continue
		}
		if !strings.ContainsAny(lead[bracket:], "})") {
			spans = append(spans, findInTuple(text, from+bracket)...)
		}
	}
	return spans
}

// findInTuple reads the brackets at start as a row, if they hold values alone.
func findInTuple(text string, start int) []span {
	row := tuple.FindString(text[start:min(start+longestMessage, len(text))])
	if hasField.MatchString(row) || isMessage(row, personal) {
		return nil
	}
	return findInRow(text, span{start, start + len(row)})
}

var hasField = regexp.MustCompile(`[A-Za-z]['"]?:`)

func findInRow(text string, row span) []span {
	var spans []span
	for _, match := range inRow.FindAllStringSubmatchIndex(row.of(text), -1) {
		if match[2] < 0 {
			continue
		}
		found := span{row.start + match[2], row.start + match[3]}
		if startsWord(text, found.start) && !harmless(found.of(text)) {
			spans = append(spans, found)
		}
	}
	return spans
}
