package redact

import (
	"regexp"
	"strings"
)

// scope is the inside of a pair of brackets.
type scope struct {
	bracket byte
	start   int
	// meaning comes from the name before the bracket.
	meaning meaning
	// undecided fields are judged at the end, by their neighbours. A "name" is a person's
	// beside an e-mail address, and a "value" is a phone number beside "field: phone".
	undecided []field
	// hasAccount is weaker than hasPerson: a database has a name and a password too.
	hasPerson, hasAccount bool
	subject               meaning
}

func (s *scope) holdsItems() bool {
	return s.meaning > person || (s.meaning == person && s.bracket == '[')
}

var (
	// trait describes a value and is no part of it.
	trait = ending(`type|kind|valid|version|status|message|msg|errors?|count|length|min|max|format|` +
		`country(?:_code)?|` +
		`expires?(?:_at|_in)?|max_age|path|provider|method|scopes?`)
	namesValue = regexp.MustCompile(
		`^(?i:value|input|input_value|rejected_?value|value_before_type_cast|string|\w*number)$`)
	namesSubject = regexp.MustCompile(`^(?i:name|key|field|path|loc|param|property(?:_?path)?|attribute|column)$`)
	subjectName  = regexp.MustCompile(
		`^\s*(?:[\[(]\s*(?:\\*["']?\w+\\*["']?,\s*)*?)?:?\\*["']?([\w.-]+)\\*["']?,?\s*[\])]|` +
			`^:?\\*["']?([\w.-]+)`)
)

// meaningOf adds what the brackets say of a field to what its own name says.
func (s *scope) meaningOf(f field) meaning {
	own := f.ownMeaning()
	switch {
	case own != ordinary || s.meaning == ordinary:
		return own
	case s.meaning == person:
		if strings.EqualFold(f.name, "name") || strings.EqualFold(f.name, "id") {
			return personal
		}
		return ordinary
	case s.meaning == mailbox || s.meaning == phone: // these may also be a message and a device
		if !namesValue.MatchString(f.name) {
			return ordinary
		}
	case trait.MatchString(snakeCase(f.name)):
		return ordinary
	}
	return s.meaning
}

func (s *scope) note(f field) {
	switch {
	case f.style == aside:
	case f.meaning == mailbox, f.meaning == birth, f.meaning == phone:
		s.hasPerson = true
	case f.meaning == personal, f.meaning == password, strings.EqualFold(f.name, "age"):
		s.hasAccount = true
	case f.meaning == ordinary:
		if strings.EqualFold(f.name, "name") || namesValue.MatchString(f.name) {
			s.undecided = append(s.undecided, f)
		}
		if !namesSubject.MatchString(f.name) {
			return
		}
		if match := subjectName.FindStringSubmatch(ahead(f.text, f.start)); match != nil {
			s.subject = max(s.subject, meaningOf(match[1]+match[2]))
		}
	}
}

// personType is a type's name around the bracket that follows it: User(, UserDto{, #<User, Customer Object (.
var personType = regexp.MustCompile(`(?:\b|[a-z])(?i:` + people + `|` + roles + `|address)` +
	`(?:D[Tt][Oo]|Entity|Model|Record|Data|Info|Details|Form|Request|Response|Create|Update|In|Out)?` +
	`(?:(?:@[0-9a-f]+| | Object\s+|\)#\d+ \(\d+\) |::__set_state\(array)?[({\[]$|(?::0x\w+)? $)`)

var objectsType = regexp.MustCompile(`^(?:struct |data )?\S+ `)

func (s *scope) ofPerson(text string) bool {
	if s.bracket == '<' {
		return s.hasPerson || personType.MatchString(objectsType.FindString(ahead(text, s.start)))
	}
	return s.hasPerson || (s.bracket != 0 && personType.MatchString(text[max(s.start-2*contextSize, 0):s.start]))
}

func (r *reader) open(inside int, meaning meaning) {
	r.scopes = append(r.scopes, scope{bracket: r.text[inside-1], start: inside, meaning: meaning})
	if meaning == person {
		r.found = append(r.found, findInTuple(r.text, inside-1)...)
	}
}

// close looks a little way past brackets that were opened in a string and never closed.
func (r *reader) close(i int) {
	const mostUnclosed = 3
	if r.text[i] == '>' && (r.scope().bracket != '<' || r.text[i-1] == '=') {
		return
	}
	bracket := "([{<"[strings.IndexByte(")]}>", r.text[i])]
	for depth := len(r.scopes) - 1; depth > 0 && depth >= len(r.scopes)-mostUnclosed; depth-- {
		if r.scopes[depth].bracket == bracket {
			r.closeTo(depth)
			return
		}
	}
}

var capitalized = regexp.MustCompile(`^(?:\s*string\(\d+\) )?\\*["']?\p{Lu}\p{Ll}`)

func (r *reader) closeTo(depth int) {
	for _, s := range r.scopes[depth:] {
		ofPerson := len(s.undecided) > 0 && s.ofPerson(r.text)
		for _, f := range s.undecided {
			switch {
			case !strings.EqualFold(f.name, "name"):
				f.meaning = s.subject
			case ofPerson, s.hasAccount && capitalized.MatchString(ahead(f.text, f.start)):
				f.meaning = personal
			}
			if f.meaning != ordinary {
				f.text = f.text[:min(f.start+longestMessage, len(f.text))] // read again, so briefly
				found, _ := f.value()
				r.found = append(r.found, found...)
			}
		}
	}
	r.scopes = r.scopes[:depth]
}
