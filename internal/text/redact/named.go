package redact

import (
	"regexp"
	"strings"
)

// label is a name and what joins it to its value, in a query, a header, JSON
// (also inside a JSON string), XML or a language's way of printing a map.
var label = regexp.MustCompile(`(?:%5[Bb])?([A-Za-z][\w.-]*)(?:%5[Dd]|\\*["'])?\]?([ \t]*(?:=>|:=|[:=,>])[ \t]*)`)

// findNamed finds values by their names. It reads text, not JSON, since
// bodies are often cut short and variables are printed in any language.
func findNamed(text string) []span { return findFields(text, 0) }

// findInPerson is findNamed for a map that describes a person.
func findInPerson(text string) []span { return findFields(text, len(text)) }

func findFields(text string, personEnd int) []span {
	var spans []span
	done := 0
	for _, match := range label.FindAllStringSubmatchIndex(text, -1) {
		if match[0] < done {
			continue
		}
		field := field{
			text: text, name: text[match[2]:match[3]], joint: text[match[4]:match[5]], lead: before(text, match[0]),
			start: match[1],
		}
		field.meaning = field.classify(match[0] < personEnd)
		switch {
		case field.meaning == ordinary:
		case field.meaning == person && opensGroup(text[field.start:]):
			if field.start >= personEnd {
				_, personEnd = group(text, field.start)
			}
		default:
			var found []span
			found, done = field.value()
			spans = append(spans, found...)
		}
	}
	return spans
}

// field is a name in text whose value begins at start.
type field struct {
	text, name, joint string
	// lead is the text just before the name.
	lead    string
	start   int
	meaning meaning
}

var (
	opensTuple = regexp.MustCompile(`[\[(]b?\\*["']$`)
	opaque     = regexp.MustCompile(`^[\w%./-]{16}`)
)

func (f field) classify(inPerson bool) meaning {
	switch joint := strings.TrimSpace(f.joint); {
	case joint == "," && !opensTuple.MatchString(f.lead),
		joint == ">" && !strings.HasSuffix(f.lead, "<"),
		strings.HasSuffix(strings.ToLower(f.lead), "unexpected "), // a parser's token
		strings.HasSuffix(f.lead, "://"),
		f.name == "PWD":
		return ordinary
	case inPerson && (f.name == "name" || f.name == "id"):
		return personal
	case f.joint == "=" && (f.name == "key" || f.name == "code" || f.name == "sig") &&
		opaque.MatchString(after(f.text, f.start)) &&
		(f.lead == "" || strings.HasSuffix(f.lead, "?") || strings.HasSuffix(f.lead, "&")):
		return secret
	case f.joint == "=" && f.name == "pass" && (strings.HasSuffix(f.lead, "?") || strings.HasSuffix(f.lead, "&")):
		return password
	}
	return meaningOf(f.name)
}

var (
	bareValue  = regexp.MustCompile(`^(?:\$?\{+[\w. ]*\}+|[^\s"'\x60&,;<>()\[\]{}\\]*)`)
	restOfLine = regexp.MustCompile(`^(?:[^\r\n"'\x60\\<]|="[^\s"]*")*`)
	identifier = regexp.MustCompile(`^[A-Za-z_.]+$`)
	endsField  = regexp.MustCompile(`^[ \t]*(?:$|[\r\n,}]|\\[nr])`)
	typeOrWord = regexp.MustCompile(
		`^(?i:str|string|bytes|text|any|required|missing|empty|invalid|incorrect|wrong|expired|eof)$`)
)

// value returns the parts of the value to mask, and where it ends.
func (f field) value() ([]span, int) {
	rest := f.text[f.start:]
	if inside, end, ok := quoted(f.text, f.start); ok {
		return parts(f.text, inside, f.meaning), end
	}
	if opensGroup(rest) {
		return group(f.text, f.start)
	}
	value := bareValue.FindString(rest)
	line := f.joint == ">" || (strings.HasPrefix(f.joint, ":") && f.meaning == cookies) ||
		(f.meaning == authorization && scheme.MatchString(after(rest, 0)))
	if line {
		value = restOfLine.FindString(rest)
	}
	end := f.start + len(value)
	if !line && !f.isData(value, after(f.text, end)) {
		return nil, end
	}
	return parts(f.text, span{f.start, end}, f.meaning), end
}

// isData tells a bare value from prose ("invalid token: expired") and from
// code ("token=self.token", "password = read()").
func (f field) isData(value, next string) bool {
	lastPart := func(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }
	quotedName := strings.HasSuffix(f.lead, `"`) || strings.HasSuffix(f.lead, "'")
	switch {
	case strings.HasPrefix(value, "="), strings.HasPrefix(value, ":"), lastPart(value) == lastPart(f.name),
		strings.IndexAny(next, "([") == 0 && identifier.MatchString(value):
		return false
	case f.joint == "=", quotedName && strings.Trim(value, "0123456789") == "":
		return true
	case f.meaning == personal, f.meaning == person, strings.Contains(f.joint, "="), strings.Contains(f.joint, ","):
		return false
	case f.meaning == password && endsField.MatchString(next):
		return !typeOrWord.MatchString(value)
	}
	return len(value) >= 20 || (len(value) >= 6 && strings.ContainsAny(value, "0123456789"))
}
