package redact

import (
	"regexp"
	"strings"
)

// properWord is a word of a name or an address.
const properWord = `[\p{Lu}\p{Lo}\d](?:[\pL\pM\d]|[-'’./][\pL\d])*`

var (
	token      = regexp.MustCompile(`^(?:\$?\{+[\w. ]*\}+|(?:\pL'\pL|[^\s"'\x60&,;<>()\[\]{}\\])*)`)
	restOfLine = regexp.MustCompile(`^(?:\pL'\pL|[^\r\n"'\x60\\<>]|="[^\s"]*")*`)
	// printedItem is a value of PHP's print_r, whose lines a log may have joined.
	printedItem = regexp.MustCompile(`^(.*?)(?:\r?\n|\\n| +\[[\w:]+\] =>| \)|$)`)
	properName  = regexp.MustCompile(
		`^` + properWord + `(?:,? (?:(?:v[ao]n|de[lnr]?|d[aiu]|l[ae]|bin|al|of) )*` + properWord + `)*`)
	numberGroups = regexp.MustCompile(`^\+?\(?[A-Z]{0,4}\d\w*\)?(?:[ ./-]?\(?(?:[A-Z]{0,4}\d\w*|[A-Z]{4}\b)\)?)*`)
	identifier   = regexp.MustCompile(`^[A-Za-z_.]+$`)
	endsField    = regexp.MustCompile(`^\.?[ \t]*(?:$|[\r\n,;})"]|\\[nr])`)
	typeName     = regexp.MustCompile(`^(?i:` + typeNames + `)$`)
)

// bare finds a value that has no quotes around it. It is empty where prose or code follows the name.
func (f field) bare() span {
	rest := f.text[f.start:]
	first := token.FindString(rest)
	none, upTo := span{f.start, f.start}, func(value string) span { return span{f.start, f.start + len(value)} }
	date, isDate := dateAt(f.text, f.start)
	switch {
	case f.meaning == birth && isDate:
		return date
	case f.style == line && f.bracketed:
		return upTo(printedItem.FindStringSubmatch(rest)[1])
	case f.style == line, f.meaning == authorization && f.style != aside && scheme.MatchString(after(rest, 0)),
		f.meaning == cookies && f.style == prose && opensCookie.MatchString(ahead(rest, 0)):
		return upTo(restOfLine.FindString(rest))
	case len(first) > longestMessage: // no word of anyone's, and too long to read twice
		return upTo(first)
	case f.isCode(first):
		return none
	case f.style == record:
		return recordValue(f.text, f.start)
	case f.style == parameter && f.meaning == password && first != "":
		whole, _, _ := strings.Cut(recordValue(f.text, f.start).of(f.text), " ")
		return span{f.start, f.start + max(len(first), len(whole))}
	case f.style == parameter:
		return span{f.start, f.start + max(len(first), len(f.phrase()))}
	case f.quoted && first != "" && strings.Trim(first, "0123456789") == "":
		return upTo(first)
	case f.style == code, f.style == aside && f.meaning != phone && f.meaning != numbered:
		return none
	}
	return upTo(f.inProse(first))
}

// isCode recognises "token=self.token", "password=read()" and "token==other".
func (f field) isCode(first string) bool {
	lastPart := func(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }
	next := after(f.text, f.start+len(first))
	return strings.HasPrefix(first, "=") || strings.HasPrefix(first, ":") || lastPart(first) == lastPart(f.name) ||
		(strings.IndexAny(next, "([") == 0 && identifier.MatchString(first))
}

// phrase is a value of several words, by what the name leads one to expect: capitals or groups of digits.
func (f field) phrase() string {
	pattern := properName
	switch f.meaning {
	case phone, numbered:
		pattern = numberGroups
	case personal, person:
	default:
		return ""
	}
	value := recordValue(f.text[:min(f.start+longestMessage, len(f.text))], f.start)
	return pattern.FindString(value.of(f.text))
}

var (
	opensLine = regexp.MustCompile(`(?:^|\n)[ \t-]*$`)
	// goesOn follows a sentence's subject, as in "Berg is too short", and not a word such as "Connection".
	goesOn      = regexp.MustCompile(`^(?: (?:is|was|has|does|not|already|and|at|in|for|from|with)\b| [^\pL]|[^ :]|$)`)
	moment      = regexp.MustCompile(`^(?:\d{4}[-/]\d\d[-/]\d\d(?:T|$)|[\d.]+m?s$)`)
	statusCode  = regexp.MustCompile(`^[45][0-5]\d$`)
	nameOrPlace = regexp.MustCompile(`^(?:[A-Za-z]+(?:[._][A-Za-z]+)+$|\.?/|\w+://)`)
)

// inProse tells "phone: 070 123" from "send to phone: 429 Too Many Requests".
func (f field) inProse(first string) string {
	next := after(f.text, f.start+len(first))
	phrase := f.phrase()
	afterPhrase := after(f.text, f.start+len(phrase))
	switch alone := endsField.MatchString(next); {
	case strings.HasSuffix(first, ":"), typeName.MatchString(first): // the next link in a chain of errors, or a type
	case moment.MatchString(first) && f.meaning != password:
	case f.meaning == phone, f.meaning == numbered:
		if len(phrase) > 3 || (len(phrase) == 3 && endsField.MatchString(afterPhrase)) {
			return phrase
		}
	case f.meaning == mailbox, f.meaning == birth:
		if strings.Contains(first, "@") || (alone && (f.refused || countDigits(first) > 3)) {
			return strings.TrimSuffix(first, ".")
		}
	case f.meaning == person:
		if strings.Contains(phrase, " ") && !hasDigit(phrase) && goesOn.MatchString(afterPhrase) {
			return phrase
		}
		if alone && (f.refused || strings.HasSuffix(f.lead(), ", ")) && f.within == 0 &&
			countDigits(first) < len(first) {
			return first
		}
	case f.meaning == personal, f.meaning == password:
		return f.wordsInProse(first, alone)
	case !nameOrPlace.MatchString(first) && (len(first) >= 20 || (len(first) >= 6 && hasDigit(first))):
		return first
	}
	return ""
}

func (f field) wordsInProse(first string, alone bool) string {
	if alone {
		isVariable := identifier.MatchString(first) && first[0] >= 'a' &&
			(f.within == '{' || (opensLine.MatchString(f.lead()) &&
				strings.HasPrefix(f.text[f.start+len(first):], ",")))
		if isVariable && f.meaning == personal {
			return ""
		}
		if phrase := f.phrase(); len(phrase) > len(first) {
			return phrase
		}
		return first
	}
	whole := recordValue(f.text, f.start)
	phrase := f.phrase()
	inList := strings.Contains(f.lead(), "\n") || strings.HasPrefix(f.text[whole.end:], "\n") // YAML, or headers
	switch {
	case f.meaning == password && (f.joint == ":" || (len(first) >= 6 && hasDigit(first))):
		return first
	case f.meaning == personal && hasDigit(first) && len(phrase) == len(first) && !statusCode.MatchString(first),
		f.meaning == password && inList && opensLine.MatchString(f.lead()):
		if !isMessage(whole.of(f.text), personal) {
			return whole.of(f.text)
		}
	case !opener.MatchString(first) && goesOn.MatchString(after(f.text, f.start+len(phrase))):
		return phrase
	}
	return ""
}

var nextField = regexp.MustCompile(`^(?:[,;&]\s*|\s+)[@:]?[A-Za-z_][\w.\[\]%]*[=:]`)

// recordValue reads up to the next field, or to the end of the record, the string or the line.
func recordValue(text string, start int) span {
	depth, end := 0, start
	for ; end < len(text); end++ {
		c := text[end]
		switch c {
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			depth--
		}
		if depth < 0 || c == '\n' || c == '"' || c == '\\' || (c == '\'' && !isApostrophe(text, end)) ||
			(strings.IndexByte(" ,;&", c) >= 0 && nextField.MatchString(ahead(text, end))) {
			break
		}
		if end-start >= longestMessage && !isNameByte(c) {
			break
		}
	}
	return span{start, start + len(strings.TrimRight(text[start:end], " ,;\r"))}
}
