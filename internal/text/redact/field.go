package redact

import (
	"regexp"
	"strings"
)

// field is a name, at a place in text, whose value begins at start.
type field struct {
	text, name string
	at, start  int
	// joint is what joins the name to its value, with its blanks.
	joint             string
	quoted, bracketed bool
	// refused is true of "user not found:" and "unknown user:", after which comes the value.
	refused bool
	// within is the bracket around the field, or 0.
	within  byte
	meaning meaning
	style   style
}

// style is how a field is written, which says where a value without quotes ends and how sure it is to be one.
type style int

const (
	prose     style = iota // phone: 070 123
	aside                  // phone 070 123
	code                   // phone = number
	parameter              // phone=070123
	record                 // {Phone:070 123 Plan:gold}, [phone=070 123, plan=gold]
	line                   // [phone] => 070 123, <phone>070 123</phone>, <User: astrid>
)

// longestName keeps the work on each name small.
const longestName = 200

// joint follows a name in a query, a header, JSON (also inside a JSON string), XML, SQL or a printed value.
var joint = regexp.MustCompile(`^(\\*["'\x60])?(?::(?:"?[\w\\]+"?:)?(?:private|protected))?(\]|%5[Dd])?` +
	`([ \t]*(?:=>|:=|[:=,>])[ \t]*|;s:\d+:| (?i:i?like) )`)

// parentName is the first part of a form's "user[name]".
var parentName = regexp.MustCompile(`\w+\]?\[$|\w+(?:%5[Dd])?%5[Bb]$`)

var encodedBrackets = strings.NewReplacer("%5B", "[", "%5b", "[", "%5D", "]", "%5d", "]")

var opensAside = regexp.MustCompile(`^ (?:\\*["'][\pL\pN+(]|[+(]?\d)`)

var (
	verdictAfter = regexp.MustCompile(
		`^ (?:is |was )?(?:not (?:found|valid|allowed)|already (?:exists|taken|registered|in use)|` +
			`does not exist|invalid): `)
	verdictBefore = regexp.MustCompile(`(?i:unknown|no such|invalid|malformed|duplicate|bad) (?:e-?mail )?$`)
)

// fieldAt reads the joint after a name.
func fieldAt(text string, name span) (field, bool) {
	next := ahead(text, name.end)
	if name.end == name.start || name.end-name.start > longestName || next == "" {
		return field{}, false
	}
	f := field{text: text, name: name.of(text), at: name.start, start: name.end + 1, joint: " "}
	if opensAside.MatchString(next) {
		return f, f.ownMeaning() != ordinary
	}
	verdict := verdictAfter.FindString(next)
	if verdict != "" {
		f.joint, f.start, f.refused = ": ", name.end+len(verdict), true
		return f, true
	}
	match := joint.FindStringSubmatch(next)
	if match == nil {
		return field{}, false
	}
	f.quoted, f.bracketed, f.joint, f.start = match[1] != "", match[2] != "", match[3], name.end+len(match[0])
	if f.bracketed && !f.quoted {
		f.name = encodedBrackets.Replace(parentName.FindString(f.lead())) + f.name
	}
	switch strings.TrimSpace(f.joint) {
	case ",":
		return f, f.quoted && !f.bracketed && f.opensPair()
	case ">":
		return f, strings.HasSuffix(f.lead(), "<")
	case ":":
		f.refused = verdictBefore.MatchString(f.lead())
		return f, !strings.HasPrefix(text[f.start:], ":") && !strings.HasPrefix(text[f.start:], "//") &&
			!strings.HasSuffix(f.lead(), "://") && strings.Trim(f.name, "0123456789.-") != ""
	}
	return f, true
}

// lead is the text just before the name.
func (f field) lead() string { return before(f.text, f.at) }

var (
	opensTuple  = regexp.MustCompile(`[\[(]\s*b?\\*["']$`)
	inTupleList = regexp.MustCompile(`(?:\[\s*[\[(]|\),\s*\(|\],\s*\[)\s*b?\\*["']$`)
	endsTuple   = regexp.MustCompile(`^\s*[\])]`)
	lowerName   = regexp.MustCompile(`^-?[a-z][A-Za-z_]*$`)
)

// opensPair tells ("phone", "070 123") from a list of names such as ["phone", "plan"].
func (f field) opensPair() bool {
	if !opensTuple.MatchString(f.lead()) {
		return false
	}
	text := f.text[:min(f.start+longestMessage, len(f.text))]
	value, end, ok := quoted(text, f.start)
	if !ok {
		return false
	}
	return (end == len(text) || endsTuple.MatchString(after(text, end))) &&
		(inTupleList.MatchString(f.lead()) || !lowerName.MatchString(value.of(text)))
}

var opensElement = regexp.MustCompile(`[,(\[{]\s*@?$`)

func (f field) ownStyle() style {
	joint, bracket := strings.TrimSpace(f.joint), f.within
	switch {
	case joint == "":
		return aside
	case joint == ">", joint == "=>" && f.bracketed, f.joint == ": " && strings.HasSuffix(f.lead(), "<"):
		return line
	case f.joint == ":" && !f.quoted && (bracket == '{' || (bracket == '[' && !strings.HasSuffix(f.lead(), "["))),
		f.joint == ":" && strings.HasSuffix(f.lead(), "map["),
		f.joint == "=" && bracket != 0 && opensElement.MatchString(f.lead()):
		return record
	case f.joint == "=":
		return parameter
	case joint == ":", joint == "=>" && (f.quoted || strings.HasSuffix(f.lead(), ":")):
		return prose
	}
	return code
}

var (
	opaque        = regexp.MustCompile(`^[\w%./-]{16}`)
	databaseLogin = regexp.MustCompile(`(?:Access denied|word authentication failed) for $`)
	// lastWord ends a name of several words, such as "date of birth".
	lastWord    = regexp.MustCompile(`^(?i:number|name|code|birth|date|key|address)$`)
	wordsBefore = regexp.MustCompile(`(?:[A-Za-z]+ ){1,2}$`)
)

func (f field) ownMeaning() meaning {
	lead := f.lead()
	inQuery := f.joint == "=" && (strings.HasSuffix(lead, "?") || strings.HasSuffix(lead, "&"))
	switch {
	case f.name == "PWD", strings.HasSuffix(lead, "nexpected "), // a parser's token
		f.joint == " " && f.name == "user" && databaseLogin.MatchString(lead):
		return ordinary
	case (f.name == "key" || f.name == "code" || f.name == "sig") && (inQuery || (lead == "" && f.joint == "=")) &&
		opaque.MatchString(after(f.text, f.start)):
		return secret
	case inQuery && f.name == "pass":
		return password
	case !strings.Contains(f.joint, "=") && lastWord.MatchString(f.name):
		return meaningOf(wordsBefore.FindString(lead) + f.name)
	}
	return meaningOf(f.name)
}

var quotedKey = regexp.MustCompile(`^\\*["'](?:[\w-]{11,}\d|[\w-]*\d[\w-]{7})`)

// value returns the parts of the value to mask, and where to read on.
func (f field) value() ([]span, int) {
	if f.style == aside && f.meaning.isSecret() && f.meaning != password &&
		!quotedKey.MatchString(ahead(f.text, f.start)) {
		return nil, f.start // the name of a cookie, or a parser's token
	}
	value, end, isQuoted := quoted(f.text, f.start)
	if !isQuoted {
		value = f.bare()
		end = value.end
	}
	found := parts(f.text, value, f.meaning)
	if len(found) == 0 && end-f.start <= longestMessage {
		return nil, f.start // a message may name other values
	}
	return found, end
}
