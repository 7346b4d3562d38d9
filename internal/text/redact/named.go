package redact

import (
	"regexp"
	"strings"
)

// findNamed finds values by their names. It follows brackets and parses no language,
// since bodies are often cut short and values stand in the middle of prose.
func findNamed(text string) []span {
	r := newReader(text)
	return r.readFrom(0)
}

// findInValue finds what must go from a text that is all the value of one name.
func findInValue(text string, meaning meaning) []span {
	if meaning == ordinary || harmless(text) {
		return nil
	}
	if inside, ok := group(text, 0, true); ok {
		r := newReader(text)
		r.open(inside, meaning)
		return r.readFrom(inside)
	}
	value := span{0, len(text)}
	if inside, end, ok := quoted(text, 0); ok && end == len(text) {
		value = inside
	}
	return parts(text, value, meaning)
}

// reader passes once over a text.
type reader struct {
	text string
	// scopes are the open brackets, after one that stands for the line.
	scopes []scope
	found  []span
}

func newReader(text string) *reader { return &reader{text: text, scopes: []scope{{}}} }

func (r *reader) scope() *scope { return &r.scopes[len(r.scopes)-1] }

func (r *reader) readFrom(i int) []span {
	for i < len(r.text) {
		i = r.step(i)
	}
	r.closeTo(0)
	return r.found
}

var opensObject = regexp.MustCompile(`^<(?:[A-Z]|struct |data )`)

// step reads what stands at i, and returns where to go on.
func (r *reader) step(i int) int {
	switch c := r.text[i]; c {
	case ' ', ',':
		return i + 1
	case '\n':
		// What is inside brackets is indented, so these were cut short.
		if i+1 < len(r.text) && isNameByte(r.text[i+1]) {
			r.closeTo(0)
			r.scopes = append(r.scopes, scope{})
		}
		return i + 1
	case '(', '[', '{', '<':
		if c != '<' || opensObject.MatchString(after(r.text, i)) {
			r.open(i+1, r.scope().meaning)
		}
		return i + 1
	case ')', ']', '}', '>':
		r.close(i)
		return i + 1
	}
	end := i
	for end < len(r.text) && isNameByte(r.text[end]) {
		end++
	}
	if f, ok := fieldAt(r.text, span{i, end}); ok {
		return r.field(f)
	}
	if r.scope().holdsItems() {
		return max(r.item(i), end, i+1)
	}
	for _, escape := range []string{"%5B", "%5b", `\n`, `\t`} { // these would lend their letters to a name
		if strings.HasPrefix(r.text[i:], escape) {
			return i + len(escape)
		}
	}
	return max(end, i+1)
}

func isNameByte(c byte) bool {
	return c == '_' || c == '.' || c == '-' || (c < 0x80 && isLetterOrDigit(rune(c)))
}

func (r *reader) field(f field) int {
	if f.bracketed && r.scope().bracket == '[' && f.at-r.scope().start <= len(`\"`) {
		r.closeTo(len(r.scopes) - 1)
	}
	s := r.scope()
	f.within = s.bracket
	f.style = f.ownStyle()
	f.meaning = s.meaningOf(f)
	s.note(f)
	inside, isGroup := group(r.text, f.start, f.style == prose || f.style == code)
	switch {
	case isGroup && f.style != aside && (f.style != code || inside == f.start+1):
		if f.meaning == ordinary {
			f.meaning = meaningOfGroup(f.name)
		}
		r.open(inside, f.meaning)
		return inside
	case f.meaning != ordinary:
		found, end := f.value()
		r.found = append(r.found, found...)
		if s.meaning == birth && len(found) > 0 && s.bracket == '<' {
			s.meaning = ordinary // Ruby's date goes on with its calendar
		}
		return end
	case s.holdsItems():
		if _, end, ok := quoted(r.text, f.start); ok {
			return end
		}
		return recordValue(r.text, f.start).end
	}
	return f.start
}

var (
	endsKey = regexp.MustCompile(`^\]?\s*(?::|=>)`)
	// filling is what stands in a list and is no item: a joint, a sigil, a line break in a string.
	filling = regexp.MustCompile(`^(?:\\[nrt]|=>|[\s:=@;]|[A-Z][\w:]* @?\b)`)
)

// item reads a value without a name of its own, in brackets whose name marks it.
func (r *reader) item(i int) int {
	s := r.scope()
	value, end, isQuoted := quoted(r.text, i)
	if !isQuoted {
		if s.meaning == person {
			return i
		}
		if date, ok := dateAt(r.text, i); ok && s.meaning == birth {
			r.found, s.meaning = append(r.found, date), ordinary // the rest is the time of day
			return date.end
		}
		if inside, ok := group(r.text, i, false); ok {
			r.open(inside, s.meaning)
			return inside
		}
		if skipped := filling.FindString(after(r.text, i)); skipped != "" && (s.bracket == '<' || len(skipped) <= 2) {
			return i + len(skipped)
		}
		value = recordValue(r.text, i)
		value.end = i + len(strings.SplitN(value.of(r.text), ",", 2)[0])
		end = value.end
	}
	if f, ok := fieldAt(r.text, value); ok && isQuoted && f.joint != "," {
		return r.field(f)
	}
	if !endsKey.MatchString(after(r.text, end)) && !typeName.MatchString(value.of(r.text)) {
		r.found = append(r.found, parts(r.text, value, s.meaning)...)
	}
	return end
}
