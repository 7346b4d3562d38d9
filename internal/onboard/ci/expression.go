package ci

import (
	"regexp"
	"strings"
)

// value is the result of an expression. Much of a pipeline's context is not known from its files.
type value struct {
	text  string
	known bool
}

func known(text string) value { return value{text, true} }

func truth(holds bool) value {
	if holds {
		return known("true")
	}
	return known("false")
}

func (v value) isFalse() bool { return v.known && (v.text == "" || v.text == "false") }
func (v value) isTrue() bool  { return v.known && !v.isFalse() }

var token = regexp.MustCompile(
	`'(?:[^']|'')*'|"[^"]*"|/(?:[^/\\]|\\.)*/i?|&&|\|\||[=!][=~]|[<>]=?|[\w${}.*\-\[\]]+|\S`)

// evaluate reads the conditions of both GitHub and GitLab, which differ only in how they spell a name.
func evaluate(text string, lookup func(name string) value) value {
	p := parser{token.FindAllString(text, -1), lookup}
	result := p.either()
	if len(p.tokens) > 0 {
		return value{}
	}
	return result
}

type parser struct {
	tokens []string
	lookup func(name string) value
}

func (p *parser) take(wanted string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != wanted {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) either() value {
	left := p.both()
	for p.take("||") {
		right := p.both()
		if left.isFalse() {
			left = right
		}
	}
	return left
}

func (p *parser) both() value {
	left := p.comparison()
	for p.take("&&") {
		right := p.comparison()
		if left.isTrue() || !left.known && right.isFalse() {
			left = right
		}
	}
	return left
}

func (p *parser) comparison() value {
	left := p.operand()
	for _, operator := range []string{"==", "!=", "=~", "!~"} {
		if !p.take(operator) {
			continue
		}
		right := p.operand()
		if !left.known || !right.known {
			return value{}
		}
		holds := strings.EqualFold(left.text, right.text)
		if operator[1] == '~' {
			holds = matches(right.text, left.text)
		}
		return truth(holds == (operator[0] == '='))
	}
	return left
}

func (p *parser) operand() value {
	switch {
	case len(p.tokens) == 0:
		return value{}
	case p.take("!"):
		inner := p.operand()
		return value{truth(inner.isFalse()).text, inner.known}
	case p.take("("):
		defer p.take(")")
		return p.either()
	}
	word := p.tokens[0]
	p.tokens = p.tokens[1:]
	switch {
	case len(word) > 1 && (word[0] == '\'' || word[0] == '"'):
		return known(strings.ReplaceAll(word[1:len(word)-1], "''", "'"))
	case word == "null":
		return known("")
	case word == "true" || word == "false" || word[0] == '/' || word[0] >= '0' && word[0] <= '9':
		return known(word)
	case p.take("("):
		return p.call(word)
	}
	return p.lookup(word)
}

func (p *parser) call(function string) value {
	var arguments []value
	for len(p.tokens) > 0 && !p.take(")") {
		arguments = append(arguments, p.either())
		p.take(",")
	}
	var test func(text, part string) bool
	switch strings.ToLower(function) {
	case "always", "success":
		return truth(true)
	case "failure", "cancelled":
		return truth(false)
	case "contains":
		test = strings.Contains
	case "startswith":
		test = strings.HasPrefix
	case "endswith":
		test = strings.HasSuffix
	}
	if test == nil || len(arguments) != 2 || !arguments[0].known || !arguments[1].known {
		return value{}
	}
	return truth(test(arguments[0].text, arguments[1].text))
}

// matches takes a pattern in slashes.
func matches(pattern, text string) bool {
	pattern, anyCase := strings.CutSuffix(pattern, "/i")
	pattern = strings.TrimSuffix(strings.TrimPrefix(pattern, "/"), "/")
	if anyCase {
		pattern = "(?i)" + pattern
	}
	matched, _ := regexp.MatchString(pattern, text)
	return matched
}
